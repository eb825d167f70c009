package main

import (
	"go/ast"
	"go/token"
	"go/types"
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

// droppedResult lowers a statement that calls one of the library's judges, and drops its answer. It is nil for any other.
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
		return &Discard{Span: l.span(statement), Value: pureCall(l.span(c), nil, kind)}
	}
	if isJudge(to) && !l.isUnderTest(to.owner) && !l.reportsByItself(c) {
		if kind != "error" {
			kind = "bool"
		}
		return l.discard(statement, c, kind)
	}
	return nil
}

// blankResult lowers `_ = got == want` and `_ = reflect.DeepEqual(got, want)`. Go rejects a bare comparison, so this
// is how one is dropped. It is nil for anything else, such as a test that a type is comparable.
func (l *lowering) blankResult(s *ast.AssignStmt) node {
	if len(s.Lhs) != 1 || !isNamed(s.Lhs[0], "_") || l.frame.isProbe || l.doc.isOwnLanguage() {
		return nil
	}
	switch e := ast.Unparen(s.Rhs[0]).(type) {
	case *ast.BinaryExpr:
		if (e.Op == token.EQL || e.Op == token.NEQ) && l.kind(e.X) != "" && l.info.Types[e].Value == nil {
			return &Discard{Span: l.span(s), Value: l.expression(e)}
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
	return &Discard{Span: l.span(statement), Value: pureCall(l.span(c), l.operands(c, to), kind)}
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

// droppedCall says that the result of a helper or a closure is dropped, and what it is.
func (l *lowering) droppedCall(c *ast.CallExpr, lowered node) node {
	called, isCall := lowered.(*Call)
	if !isCall || called.Callee == nil || l.frame.isProbe {
		return lowered
	}
	kind := l.kind(c)
	if isError(l.typeOf(c)) {
		kind = "error"
	}
	if kind == "bool" || kind == "error" {
		l.offerCheck(c, c, kind, false)
	} else if !is[*types.Signature](l.typeOf(c)) {
		return lowered
	}
	return &Discard{Span: l.span(c), Value: l.noted(c, call(l.span(c), called.Callee, called.Arguments, kind))}
}

func (l *lowering) isPure(to target) bool {
	name := to.qualified()
	isPure := isJudge(to) || to.receiver == nil && purePackages[to.owner] || strings.HasPrefix(name, "fmt.Sprint")
	return isPure && name != "errors.As" && !l.isUnderTest(to.owner)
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
