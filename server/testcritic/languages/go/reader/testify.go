package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
)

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

func (p *pkg) testifyStub(importPath string) *types.Package {
	part, stubs := testifyPart(importPath), p.workspace.stubs
	if part != "" && stubs[part] == nil {
		tree, _ := parser.ParseFile(positions, "", "package "+part+"\n"+testifyOutlines[part], 0)
		stub := *p
		stub.types, stub.inner = types.NewPackage("github.com/stretchr/testify/"+part, part), nil
		stub.run([]*ast.File{tree}, nil)
		stubs[part] = stub.types
	}
	return stubs[part]
}

// testifyOwner finds the package of a method that the outlines leave out, from one that they have.
func testifyOwner(receiver types.Type, name string) string {
	known := "On"
	if isAssertionName(name) {
		known = "Fail"
	}
	method := methodOf(receiver, nil, known)
	if method != nil && method.Pkg() != nil && testifyPart(method.Pkg().Path()) != "" {
		return method.Pkg().Path()
	}
	return ""
}

func (l *lowering) dotImportedTestify() string {
	for _, spec := range l.source.tree.Imports {
		path := strings.Trim(spec.Path.Value, `"`)
		if spec.Name != nil && spec.Name.Name == "." && testifyPart(path) != "" {
			return path
		}
	}
	return ""
}

var assertionNames = set(strings.Fields(`Condition Contains DirExists ElementsMatch Empty Equal EqualError
	EqualExportedValues EqualValues Error ErrorAs ErrorContains ErrorIs Eventually EventuallyWithT Exactly Fail FailNow
	False FileExists Greater GreaterOrEqual HTTPBodyContains HTTPBodyNotContains HTTPError HTTPRedirect HTTPStatusCode
	HTTPSuccess Implements InDelta InDeltaMapValues InDeltaSlice InEpsilon InEpsilonSlice IsDecreasing IsIncreasing
	IsNonDecreasing IsNonIncreasing IsNotType IsType JSONEq Len Less LessOrEqual Negative Never Nil NoDirExists NoError
	NoFileExists NotContains NotElementsMatch NotEmpty NotEqual NotEqualValues NotErrorAs NotErrorIs NotImplements NotNil
	NotPanics NotRegexp NotSame NotSubset NotZero Panics PanicsWithError PanicsWithValue Positive Regexp Same Subset
	True WithinDuration WithinRange YAMLEq Zero`)...)

func isAssertionName(name string) bool { return assertionNames[strings.TrimSuffix(name, "f")] }

func (l *lowering) testifyCall(c *ast.CallExpr, to target) node {
	part, at := testifyPart(to.owner), l.span(c)
	switch {
	case part == "":
		return nil
	case part == "suite" && to.name == "Run" && to.receiver == nil:
		return check(at, other(l.expressions(c.Args)...), false, nil)
	case strings.HasPrefix(to.name, "ObjectsAreEqual") && len(c.Args) == 2:
		return l.deepEqual(c.Args[0], c.Args[1])
	case to.name == "New" || part == "suite" || part == "mock":
		return call(at, nil, l.expressions(to.operands(c)), "")
	case !isAssertionName(to.name) && !l.givesHandle(c, target{}):
		return nil
	}
	if l.doc.testsTestify() {
		return check(at, other(l.expressions(c.Args)...), false, nil)
	}
	name := strings.TrimSuffix(to.name, "f")
	return l.assertion(c, name, afterHandle(c, to), part == "require" || name == "FailNow")
}

// afterHandle gives an assertion's arguments without `t`.
func afterHandle(c *ast.CallExpr, to target) []ast.Expr {
	if to.receiver == nil && len(c.Args) > 0 {
		return c.Args[1:]
	}
	return c.Args
}

// restatesNotNil is true of `if p == nil` right after `require.NotNil(t, p)`. It is written for linters, which do not
// know that `require` ends the test.
func (l *lowering) restatesNotNil(first, second ast.Stmt) bool {
	c := callOf(first)
	guard, isIf := second.(*ast.IfStmt)
	if c == nil || !isIf || !strings.HasPrefix(lastName(c.Fun), "NotNil") {
		return false
	}
	arguments, v := afterHandle(c, l.target(c.Fun)), l.local(comparedWithNil(guard.Cond, token.EQL))
	return v != nil && len(arguments) > 0 && l.local(arguments[0]) == v
}
