package main

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A test is sent as a ListedTest of ir/frontend.py.
type test struct {
	ID          string `json:"id"`
	Span        span   `json:"span"`
	NameSpan    span   `json:"name_span"`
	Body        span   `json:"body"`
	Exempt      string `json:"exempt,omitempty"`
	declaration *declaration
}

func (d *document) listTests() {
	for _, top := range d.source.tree.Decls {
		function, ok := top.(*ast.FuncDecl)
		if !ok || function.Body == nil || !isTestFunction(function) && !d.isSuiteTest(function) {
			continue
		}
		found := d.source.declarations[functionName(function)]
		if found.function != function {
			continue
		}
		listed := &test{
			ID: found.name, Span: d.source.between(found.extent()), NameSpan: d.source.span(function.Name),
			Body: d.source.span(function.Body), Exempt: d.exemption(function), declaration: found,
		}
		d.tests, d.testsByID[listed.ID] = append(d.tests, listed), listed
	}
}

// isTestFunction follows `go test`: `Testify` is no test, and `TestMain` is one only if it takes a `*testing.T`.
func isTestFunction(function *ast.FuncDecl) bool {
	rest, prefixed := strings.CutPrefix(function.Name.Name, "Test")
	next, _ := utf8.DecodeRuneInString(rest)
	signature := function.Type
	if !prefixed || unicode.IsLower(next) || function.Recv != nil || signature.TypeParams != nil {
		return false
	}
	if signature.Params.NumFields() != 1 || signature.Results.NumFields() != 0 {
		return false
	}
	pointer, ok := signature.Params.List[0].Type.(*ast.StarExpr)
	return ok && lastName(pointer) == "T"
}

// testify runs every method whose name starts with `Test`, whatever follows.
func (d *document) isSuiteTest(function *ast.FuncDecl) bool {
	if function.Recv == nil || !strings.HasPrefix(function.Name.Name, "Test") || function.Type.Params.NumFields() != 0 {
		return false
	}
	receiver := d.pkg().types.Scope().Lookup(receiverName(function))
	return receiver != nil && isSuite(receiver.Type())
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

// A test that ends the process cannot be one that `go test` runs for itself.
func (d *document) exemption(function *ast.FuncDecl) string {
	calls := func(name string) bool {
		return containsCall(function.Body, func(c *ast.CallExpr) bool { return types.ExprString(c.Fun) == name })
	}
	if strings.Contains(d.source.text(function.Body), "os.Exit(") && calls("os.Exit") && calls("os.Getenv") {
		return "It is a helper process, which another test starts."
	}
	if isRaceName.MatchString(function.Name.Name) && contains(function.Body, startsGoroutine) {
		return "It is there for the race detector, or to provoke a deadlock."
	}
	if list := function.Body.List; len(list) > 0 && !slices.ContainsFunc(list, isForRunTime) {
		return "The compiler checks it."
	}
	return ""
}

var isRaceName = regexp.MustCompile(`(Race|Deadlock)s?([^a-z]|$)`)

func startsGoroutine(n ast.Node) bool {
	_, isGo := n.(*ast.GoStmt)
	return isGo || isNamed(n, "Go")
}

// isForRunTime is false of `var _ io.Reader = Tape{}`.
func isForRunTime(s ast.Stmt) bool {
	declaration, ok := s.(*ast.DeclStmt)
	return !ok || slices.ContainsFunc(declaration.Decl.(*ast.GenDecl).Specs, func(spec ast.Spec) bool {
		value, ok := spec.(*ast.ValueSpec)
		return !ok || value.Type == nil || !isNamed(value.Names[0], "_")
	})
}
