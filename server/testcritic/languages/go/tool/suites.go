package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// What finds a test, where `go test` does not. A library is named by its import path.
const (
	testifySuite = testifyPath + "suite"
	gocheck      = "gopkg.in/check.v1"
	reflection   = "reflection"
)

// The methods that each calls around a test.
var hookNames = map[string][]string{
	testifySuite: {"SetupSuite", "SetupTest", "BeforeTest", "SetupSubTest", "TearDownSubTest", "AfterTest", "TearDownTest", "TearDownSuite"},
	gocheck:      {"SetUpSuite", "SetUpTest", "TearDownTest", "TearDownSuite"},
	reflection:   {"Setup", "Teardown"},
}

func isHookName(name string) bool {
	return slices.Contains(slices.Concat(hookNames[testifySuite], hookNames[gocheck], hookNames[reflection]), name)
}

// finderOf gives what would run a method if its name started with `Test`, or "".
func (d *document) finderOf(method *ast.FuncDecl) string {
	if method.Recv == nil {
		return ""
	}
	parameters := method.Type.Params
	if parameters.NumFields() == 1 && method.Type.Results.NumFields() == 0 {
		handle, isPointer := parameters.List[0].Type.(*ast.StarExpr)
		if isPointer && lastName(handle) == "C" && d.source.isFrom(gocheck, handle.X) {
			return gocheck
		}
		if takesHandle(method.Type) && d.isFoundByReflection(receiverName(method)) {
			return reflection
		}
	}
	// A project's own runner for such suites may pass arguments.
	if parameters.NumFields() == 0 || d.looksLikeTest(method) {
		if receiver := d.pkg().types.Scope().Lookup(receiverName(method)); receiver != nil && isSuite(receiver.Type()) {
			return testifySuite
		}
	}
	return ""
}

// A base suite from another module cannot be read, so its name has to do.
func isSuite(t types.Type) bool { return embedsSuite(t, map[types.Type]bool{}) }

func embedsSuite(t types.Type, seen map[types.Type]bool) bool {
	fields, ok := pointee(t).Underlying().(*types.Struct)
	if !ok || seen[fields] {
		return false
	}
	seen[fields] = true
	for i := range fields.NumFields() {
		field := fields.Field(i)
		if field.Embedded() && (strings.HasSuffix(field.Name(), "Suite") || embedsSuite(field.Type(), seen)) {
			return true
		}
	}
	return false
}

func (d *document) hasTests(suite *types.Named) bool {
	return slices.ContainsFunc(d.tests, func(t *test) bool { return receiverName(t.declaration.function) == suite.Obj().Name() })
}

// isFoundByReflection is true of a type with a `Test…` method that takes a handle, and that nothing names.
func (d *document) isFoundByReflection(suite string) bool {
	return d.remembered("reflection "+suite, func() bool {
		return slices.ContainsFunc(d.source.tree.Decls, func(top ast.Decl) bool {
			method, ok := top.(*ast.FuncDecl)
			return ok && receiverName(method) == suite && takesHandle(method.Type) && d.isUnnamedTestMethod(method)
		})
	})
}

// A fake's `TestConnection(ctx) error` is no test.
func (d *document) isUnnamedTestMethod(method *ast.FuncDecl) bool {
	name := method.Name.Name
	return method.Body != nil && strings.HasPrefix(name, "Test") && method.Type.Results.NumFields() == 0 && !d.isSelected(name)
}

// isSelected reports whether any test file of the folder has `value.name`. A package's function of that name is another.
func (d *document) isSelected(name string) bool {
	return d.anyTestFile(name, func(s *source) bool {
		return contains(s.tree, func(n ast.Node) bool {
			selector, ok := n.(*ast.SelectorExpr)
			return ok && selector.Sel.Name == name && !slices.ContainsFunc(s.tree.Imports, func(spec *ast.ImportSpec) bool {
				return isNamed(selector.X, localName(spec))
			})
		})
	})
}

func (d *document) hooksOf(listed *test) (hooks []located) {
	for _, hook := range listed.around.hooks {
		hooks = append(hooks, located{hook, d.pkg()})
	}
	if suite := d.pkg().types.Scope().Lookup(receiverName(listed.declaration.function)); suite != nil {
		for _, name := range hookNames[listed.finder] {
			if method := methodOf(suite.Type(), nil, name); method != nil {
				if found, ok := d.locate(method); ok && found.function != nil && found.function.Body != nil {
					hooks = append(hooks, found)
				}
			}
		}
	}
	return hooks
}

func (l *lowering) hooks() (lowered []node) {
	for _, hook := range l.doc.hooksOf(l.doc.testsByID[l.name]) {
		lowered = append(lowered, &Implicit{Body: []node{other(l.reference(l.function.Name, hook))}})
	}
	return lowered
}

// isOnSuite reports whether e is the receiver of a suite's method, or comes of calls on it, as `s.Require()` does.
func (l *lowering) isOnSuite(e ast.Expr) bool {
	for {
		c, isCall := e.(*ast.CallExpr)
		if !isCall {
			return e != nil && l.local(e) != nil && isSuite(l.typeOf(e))
		}
		selector, ok := c.Fun.(*ast.SelectorExpr)
		if !ok {
			return false
		}
		e = selector.X
	}
}
