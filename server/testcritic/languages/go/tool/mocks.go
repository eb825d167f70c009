package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A stub is `m.On("Method", …).Return(…)` on a testify mock in a local variable.
type stub struct {
	mock    *variable
	method  string
	results []string
}

func (l *lowering) mockCall(c *ast.CallExpr, to target) node {
	if to.name == "EXPECT" && to.receiver != nil && len(c.Args) == 0 {
		// gomock's controller, or a mockery constructor, verifies these when the test ends.
		return check(l.span(c), other(l.operands(c, to)...))
	}
	if testifyPart(to.owner) != "mock" {
		return l.stubbedCall(c, to)
	}
	if strings.HasPrefix(to.name, "Assert") {
		return check(l.span(c), l.verification(c, to))
	}
	if on, steps := l.expectation(c); on != nil && l.dropped == c {
		return l.expectationStatement(c, on, steps)
	}
	return nil
}

func (l *lowering) expectationsOf(method string) (count int) {
	each(l.syntax(), func(c *ast.CallExpr) {
		if lastName(c.Fun) == "On" && len(c.Args) > 0 {
			if name, _ := l.stringValue(c.Args[0]); name == method {
				count++
			}
		}
	})
	return count
}

// expectation takes apart `m.On(…).Return(…).Once()`.
func (l *lowering) expectation(c *ast.CallExpr) (on *ast.CallExpr, steps map[string]*ast.CallExpr) {
	steps = map[string]*ast.CallExpr{}
	for c != nil {
		selector, ok := c.Fun.(*ast.SelectorExpr)
		if !ok {
			break
		}
		inner, isChained := selector.X.(*ast.CallExpr)
		if selector.Sel.Name == "On" && !isChained && len(c.Args) > 0 {
			return c, steps
		}
		if steps[selector.Sel.Name] != nil || selector.Sel.Name == "On" {
			break
		}
		steps[selector.Sel.Name], c = c, inner
	}
	return nil, nil
}

func (l *lowering) expectationStatement(c, on *ast.CallExpr, steps map[string]*ast.CallExpr) node {
	mock := on.Fun.(*ast.SelectorExpr).X
	method, _ := l.stringValue(on.Args[0])
	parts := append(l.unlessLocal(mock), l.expressions(on.Args)...)
	for step := c; step != on; step = step.Fun.(*ast.SelectorExpr).X.(*ast.CallExpr) {
		if step == steps["Return"] {
			parts = append(parts, l.stubResults(mock, method, steps)...)
		} else {
			parts = append(parts, l.expressions(step.Args)...)
		}
	}
	isCalled := func(c *ast.CallExpr) bool {
		to := l.target(c.Fun)
		return to.name == method && to.receiver != nil && l.local(to.receiver) == l.local(mock)
	}
	isParticular := func(e ast.Expr) bool { return lastName(e) != "Anything" }
	var marks []string
	for mark, applies := range map[string]bool{
		"optional":       steps["Maybe"] != nil,
		"callback":       steps["Run"] != nil,
		"counted":        steps["Once"] != nil || steps["Twice"] != nil || steps["Times"] != nil,
		"results":        steps["Return"] != nil && len(steps["Return"].Args) > 0,
		"any arguments":  !slices.ContainsFunc(on.Args[1:], isParticular),
		"called by test": containsCall(l.syntax(), isCalled),
	} {
		if applies {
			marks = append(marks, mark)
		}
	}
	slices.Sort(marks)
	return &Expectation{Span: l.span(c), Mock: l.mockFacts(mock), Method: method, Parts: parts, Marks: marks}
}

// unlessLocal lowers the expression that gives a mock. A variable of the test's is named by the mock's facts instead.
func (l *lowering) unlessLocal(mock ast.Expr) []node {
	if l.local(mock) != nil {
		return nil
	}
	return []node{l.expression(mock)}
}

func (l *lowering) mockFacts(mock ast.Expr) Mock {
	v, named := l.local(mock), namedOf(l.typeOf(mock))
	if v == nil || !l.isTest() || l.function.Recv != nil && v.value == nil && !v.startsZero {
		return Mock{Text: l.source.text(mock)}
	}
	isMade := v.startsZero && isCopied(l.typeOf(mock)) || l.isMade(mock)
	isOwn := isMade && named != nil && l.doc.isTestCode(named.Obj()) && !l.isOwnLibrary(testifyPath+"mock")
	isMock := func(n ast.Node) bool { id, ok := n.(*ast.Ident); return ok && l.local(id) == v }
	hasOtherVerifier := containsCall(l.syntax(), func(c *ast.CallExpr) bool {
		to := l.target(c.Fun)
		getsMock := c == v.value || contains(c, isMock)
		return getsMock && testifyPart(to.owner) == "" && !l.isHandleMethod(to) && l.givesHandle(c, to)
	})
	return Mock{Text: l.source.text(mock), Variable: v.id, IsOwn: isOwn, HasOtherVerifier: hasOtherVerifier}
}

// verification lowers the `Assert…` functions and methods of testify's mocks.
func (l *lowering) verification(c *ast.CallExpr, to target) node {
	if to.receiver == nil {
		return &Verification{Asks: "expectations", Parts: l.expressions(c.Args)}
	}
	asks, parts := "call", append(l.unlessLocal(to.receiver), l.expressions(c.Args)...)
	if to.name == "AssertExpectations" {
		asks = "expectations"
	} else if to.name == "AssertNotCalled" || to.name == "AssertNumberOfCalls" && len(c.Args) == 3 && l.isZero(c.Args[2]) {
		asks = "no call"
	}
	return &Verification{Mock: l.mockFacts(to.receiver), Asks: asks, Parts: parts, Method: l.methodFacts(c, to)}
}

// methodFacts is nil where the mock may record calls under names of its own.
func (l *lowering) methodFacts(c *ast.CallExpr, to target) *Method {
	mock := namedOf(l.typeOf(to.receiver))
	if len(c.Args) < 2 || c.Ellipsis.IsValid() || mock == nil || holds(mock, isUnknown) {
		return nil
	}
	name, isConstant := l.stringValue(c.Args[1])
	if _, f := l.doc.home(mock.Obj()); !isConstant || f == nil || mentions(l.doc.workspace.source(f).tree, "MethodCalled") {
		return nil
	}
	method := methodOf(mock, mock.Obj().Pkg(), name)
	facts := &Method{Name: name, TypeName: mock.Obj().Name(), Exists: method != nil, Arguments: -1, Recorded: -1}
	if method != nil && to.name == "AssertNotCalled" {
		facts.Arguments, facts.Recorded = len(c.Args)-2, l.recordedArguments(method)
	}
	return facts
}

// recordedArguments counts those of the `Called` in a mock's method. It is -1 where that is not certain.
func (l *lowering) recordedArguments(method *types.Func) int {
	count := -1
	if found, ok := l.doc.locate(method); ok && !signatureOf(method).Variadic() {
		each(found.syntax(), func(c *ast.CallExpr) {
			if lastName(c.Fun) == "Called" && !c.Ellipsis.IsValid() {
				count = len(c.Args)
			}
		})
	}
	return count
}

// stubResults keeps the values of a method's only expectation, so that a direct call of the mock can return them.
func (l *lowering) stubResults(mock ast.Expr, method string, steps map[string]*ast.CallExpr) []node {
	results, v := steps["Return"].Args, l.local(mock)
	if v == nil || l.expectationsOf(method) != 1 || steps["Run"] != nil || steps["Return"].Ellipsis.IsValid() {
		return l.values(results)
	}
	kept := &stub{mock: v, method: method}
	l.stubs = append(l.stubs, kept)
	return mapped(results, func(e ast.Expr) node {
		kept.results = append(kept.results, l.temporary())
		return assign(kept.results[len(kept.results)-1], &Stub{Mock: built("mock"), Value: l.expression(e)})
	})
}

func (l *lowering) stubbedCall(c *ast.CallExpr, to target) node {
	for _, kept := range l.stubs {
		if to.receiver == nil || to.function == nil || l.local(to.receiver) != kept.mock || to.name != kept.method {
			continue
		}
		isSubject := !l.doc.isTestCode(to.function) && l.isUnderTest(to.owner)
		if isSubject || len(kept.results) == 0 || signatureOf(to.function).Results().Len() != len(kept.results) {
			return nil
		}
		first := call(l.span(c), name(kept.results[0], ""), l.arguments(c), l.kind(c))
		if len(kept.results) == 1 {
			return first
		}
		rest := mapped(kept.results[1:], func(id string) node { return call(l.span(c), name(id, ""), nil, "") })
		return tuple(append([]node{first}, rest...)...)
	}
	return nil
}
