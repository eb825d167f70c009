package main

import (
	"go/ast"
	"go/types"
	"strings"
)

const testifyPath = "github.com/stretchr/testify/"

// Other modules are not read, so these outlines stand in for testify. They give a type to the values that carry
// assertions; each assertion is then known by its name.
var testifyOutlines = map[string]string{
	"assert": assertionsOutline + `type CollectT struct{}
		func (*CollectT) Errorf(string, ...any)
		func (*CollectT) FailNow()`,
	"require": assertionsOutline,
	"suite": `import ("testing"; "github.com/stretchr/testify/assert"; "github.com/stretchr/testify/require")
		type Suite struct{ *assert.Assertions }
		func (*Suite) T() *testing.T
		func (*Suite) Assert() *assert.Assertions
		func (*Suite) Require() *require.Assertions
		func (*Suite) Run(string, func()) bool`,
	"mock": `type TestingT interface{ Errorf(string, ...any); FailNow() }
		type Mock struct{}
		func (*Mock) On(string, ...any) *Call
		func (*Mock) Called(...any) Arguments
		func (*Mock) MethodCalled(string, ...any) Arguments
		type Call struct{}
		func (*Call) On(string, ...any) *Call
		func (*Call) Return(...any) *Call
		func (*Call) Run(func(Arguments)) *Call
		func (*Call) Times(int) *Call
		func (*Call) Once() *Call
		func (*Call) Twice() *Call
		func (*Call) Maybe() *Call
		type Arguments []any
		func (Arguments) Error(int) error`,
}

const assertionsOutline = `type TestingT interface{ Errorf(string, ...any) }
	type Assertions struct{}
	func New(TestingT) *Assertions
	func (*Assertions) Fail(string, ...any) bool
`

// testifyPart is "assert", "require", "suite" or "mock" for those packages, also in a fork, and otherwise "".
func testifyPart(importPath string) string {
	_, part, _ := strings.Cut(importPath, "/testify/")
	if testifyOutlines[part] == "" {
		return ""
	}
	return part
}

// testifyOwner finds the package of a method that the outlines leave out, from one that they have.
func testifyOwner(receiver types.Type, name string) string {
	known := "On"
	if assertionNames[name] {
		known = "Fail"
	}
	method := methodOf(receiver, nil, known)
	if method != nil && method.Pkg() != nil && testifyPart(method.Pkg().Path()) != "" {
		return method.Pkg().Path()
	}
	return ""
}

// testifyCall lowers the parts of testify that are no assertions.
func (l *lowering) testifyCall(c *ast.CallExpr, to target) node {
	part, at := testifyPart(to.owner), l.span(c)
	switch {
	case part == "":
		return nil
	case part == "suite" && to.name == "Run" && to.receiver == nil:
		return check(at, other(l.expressions(c.Args)...))
	case strings.HasPrefix(to.name, "ObjectsAreEqual") && len(c.Args) == 2:
		return l.deepEqual(c.Args[0], c.Args[1])
	case to.name == "New" || part == "suite" || part == "mock":
		return call(at, nil, l.expressions(to.operands(c)), "")
	}
	return nil
}
