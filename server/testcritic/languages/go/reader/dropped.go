package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

var (
	// They judge their arguments, and report only through their result.
	judges = set("errors.Is", "slices.Contains", "slices.ContainsFunc", "slices.EqualFunc", "slices.IsSorted",
		"maps.EqualFunc", "sort.IsSorted", "sort.IntsAreSorted", "sort.StringsAreSorted", "sort.SliceIsSorted",
		"strings.ContainsAny", "strings.ContainsRune", "regexp.Regexp.MatchString", "regexp.Regexp.Match",
		"time.Time.Before", "time.Time.After", "time.Time.IsZero", "os.IsNotExist", "os.IsExist", "math.IsNaN",
		"encoding/json.Valid", "unicode/utf8.Valid", "unicode/utf8.ValidString", cmpDiff,
		"github.com/stretchr/testify/assert.ObjectsAreEqual", "github.com/stretchr/testify/assert.ObjectsAreEqualValues",
		"testing/quick.Check", "testing/quick.CheckEqual", "testing/iotest.TestReader", "testing/fstest.TestFS",
		"testing/slogtest.TestHandler")
	// Their functions change nothing.
	purePackages = set("strings", "bytes", "errors", "math", "strconv", "unicode", "unicode/utf8")
)

var judgeName = regexp.MustCompile(`^(?i:check|verify|validate|assert|expect|is|has|equal|same|match)e?s?([A-Z_\d]|$)`)

// droppedResult lowers a statement that calls a function for nothing but its result. It is nil for any other.
func (l *lowering) droppedResult(statement ast.Node, c *ast.CallExpr) node {
	to := l.target(c.Fun)
	if l.frame.isProbe || l.isDeclaredCheck(c, to) {
		return nil
	}
	kind := l.kind(c)
	if isError(l.typeOf(c)) || buildsError[to.qualified()] {
		kind = "error"
	}
	if l.isHandleMethod(to) && to.name == "Failed" {
		l.offerFail(statement, to)
		return dropped(l.span(statement), call(l.span(c), nil, nil, kind))
	}
	if isJudge(to) && !l.isUnderTest(to.owner) && !l.reportsByItself(c) {
		if kind != "error" {
			kind = "bool"
		}
		return l.discard(statement, c, kind)
	}
	if kind == "str" && strings.HasPrefix(strings.ToLower(to.name), "diff") {
		kind = "bool"
	}
	if (kind == "bool" || kind == "error") && l.onlyJudges(c, to) {
		return l.discard(statement, c, kind)
	}
	return nil
}

// blankResult lowers `_ = got == want` and `_ = reflect.DeepEqual(got, want)`. Go rejects a bare comparison, so this
// is how one is dropped. It is nil for anything else, such as a test that a type is comparable.
func (l *lowering) blankResult(s *ast.AssignStmt) node {
	if len(s.Lhs) != 1 || !isNamed(s.Lhs[0], "_") || l.frame.isProbe || l.doc.testsCompiler() {
		return nil
	}
	switch e := ast.Unparen(s.Rhs[0]).(type) {
	case *ast.BinaryExpr:
		if (e.Op == token.EQL || e.Op == token.NEQ) && l.kind(e.X) != "" && l.info.Types[e].Value == nil {
			return node{"Discard", l.span(s), l.expression(e)}
		}
	case *ast.CallExpr:
		if isJudge(l.target(e.Fun)) && !buildsError[l.target(e.Fun).qualified()] {
			return l.droppedResult(s, e)
		}
	}
	return nil
}

func isJudge(to target) bool {
	name := to.qualified()
	return judges[name] || equalities[name] || substrings[name] || buildsError[name]
}

func (l *lowering) discard(statement ast.Node, c *ast.CallExpr, kind string) node {
	to := l.target(c.Fun)
	if buildsError[to.qualified()] {
		l.offerFailure(statement, c, 0)
	} else {
		l.offerCheck(statement, c, kind, to.qualified() == cmpDiff || l.kind(c) == "str")
	}
	return dropped(l.span(statement), call(l.span(c), nil, l.operands(c, to), kind))
}

// reportsByItself is true of `quick.Check(property, nil)` where the property can fail the test.
func (l *lowering) reportsByItself(c *ast.CallExpr) bool {
	return slices.ContainsFunc(c.Args, func(argument ast.Expr) bool {
		if !is[*types.Signature](l.typeOf(argument)) {
			return false
		}
		return l.callMayFail(argument, map[ast.Node]bool{})
	})
}

// onlyReturnsChecks reports whether a helper's checks are all in the function that it returns.
func (l *lowering) onlyReturnsChecks(to target) bool {
	results := signatureOf(to.function).Results()
	if results.Len() != 1 || !is[*types.Signature](results.At(0).Type()) {
		return false
	}
	helper := l.doc.testFunction(to.function)
	if helper == nil || len(helper.function.Body.List) == 0 {
		return false
	}
	list := helper.function.Body.List
	last, ok := list[len(list)-1].(*ast.ReturnStmt)
	if !ok || len(last.Results) != 1 {
		return false
	}
	returned, ok := last.Results[0].(*ast.FuncLit)
	return ok && containsCall(returned, helper.mayFail) && !helper.mayFailOutside(returned)
}

// onlyJudges reports whether a call goes to a function of the tests that has no way to report but its result.
func (l *lowering) onlyJudges(c *ast.CallExpr, to target) bool {
	if literal, ok := l.origin(c.Fun).(*ast.FuncLit); ok {
		return l.isJudgeFunction(literal, lastName(c.Fun))
	}
	helper := l.doc.testFunction(to.function)
	return helper != nil && helper.isJudgeFunction(helper.function, to.name)
}

// A function that calls other code may be there for what that code does, unless its name says otherwise.
func (l *lowering) isJudgeFunction(function ast.Node, name string) bool {
	judgesSomething := contains(function, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			return n.Op.Precedence() == token.EQL.Precedence()
		case *ast.CallExpr:
			return isJudge(l.target(n.Fun))
		}
		return false
	})
	if !judgesSomething || l.reachesFailure(function, map[ast.Node]bool{}) || l.writesOutside(function) {
		return false
	}
	return judgeName.MatchString(name) || !containsCall(function, l.mayHaveEffect)
}

func (l *lowering) mayHaveEffect(c *ast.CallExpr) bool {
	if callee := l.info.Types[c.Fun]; callee.IsType() || callee.IsBuiltin() {
		return isNamed(c.Fun, "copy") || isNamed(c.Fun, "delete") || isNamed(c.Fun, "clear") || isNamed(c.Fun, "close")
	}
	to := l.target(c.Fun)
	isPure := isJudge(to) || to.receiver == nil && purePackages[to.owner] || strings.HasPrefix(to.qualified(), "fmt.Sprint")
	isPure = isPure || l.isHandleMethod(to) && to.name == "Helper"
	return !isPure && to.qualified() != ".error.Error" || l.isUnderTest(to.owner)
}

// writesOutside reports whether a function assigns to anything but its own variables, or uses a channel.
func (l *lowering) writesOutside(function ast.Node) bool {
	isOutside := func(target ast.Expr) bool {
		if index, ok := target.(*ast.IndexExpr); ok && l.local(index.X) != nil && l.local(index.X).value != nil {
			target = index.X
		}
		id, ok := target.(*ast.Ident)
		return !ok || id.Name != "_" && (l.object(id) == nil || !encloses(function, l.object(id).Pos()))
	}
	return contains(function, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				if isOutside(target) {
					return true
				}
			}
		case *ast.IncDecStmt:
			return isOutside(n.X)
		case *ast.GoStmt:
			return true
		case ast.Expr:
			return is[*types.Chan](l.typeOf(n))
		}
		return false
	})
}
