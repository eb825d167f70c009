package main

import (
	"bytes"
	"go/ast"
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
		return check(l.span(c), other(l.operands(c, to)...), false, nil)
	}
	if testifyPart(to.owner) != "mock" {
		return l.stubbedCall(c, to)
	}
	if strings.HasPrefix(to.name, "Assert") {
		return l.mockAssertion(c, to)
	}
	if on, steps := l.expectation(c); on != nil && l.dropped == c {
		return l.expectationStatement(c, on, steps)
	}
	return nil
}

func (l *lowering) expectationsOf(method string) int {
	return bytes.Count(l.text(), []byte(`.On("`+method+`"`))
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
	parts := l.expressions(append([]ast.Expr{mock}, on.Args...))
	for step := c; step != on; step = step.Fun.(*ast.SelectorExpr).X.(*ast.CallExpr) {
		if step == steps["Return"] {
			parts = append(parts, l.stubResults(mock, method, steps)...)
		} else {
			parts = append(parts, l.expressions(step.Args)...)
		}
	}
	isCalledDirectly := wordCount(l.text(), l.source.text(mock)+"."+method) > 0
	if isCalledDirectly || steps["Maybe"] != nil || steps["Run"] != nil || l.mayBeAsserted(mock) {
		return call(l.span(c), nil, parts, "")
	}
	// With results to give, it is a stub that other checks rely on. A count and no results make it a demand.
	isCounted := steps["Once"] != nil || steps["Twice"] != nil || steps["Times"] != nil
	isDemand := isCounted && (steps["Return"] == nil || len(steps["Return"].Args) == 0)
	return append(misuse(l.span(c), "unasserted-mock", parts, l.source.text(mock), method), true, !isDemand)
}

// mayBeAsserted is false only for a mock that this function makes, and that no `Assert…` call or helper can reach.
func (l *lowering) mayBeAsserted(mock ast.Expr) bool {
	v := l.local(mock)
	if v == nil || !l.isTest() || l.function.Recv != nil && v.value == nil {
		return true
	}
	if made, ok := v.value.(*ast.CallExpr); ok && l.givesHandle(made, l.target(made.Fun)) {
		return true
	}
	return containsCall(l.syntax(), func(c *ast.CallExpr) bool {
		to := l.target(c.Fun)
		if part := testifyPart(to.owner); part != "" {
			return part == "mock" && strings.HasPrefix(to.name, "Assert")
		}
		return !l.isHandleMethod(to) && l.givesHandle(c, to) && mentions(c, lastName(mock))
	})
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
		return assign(kept.results[len(kept.results)-1], node{"Stub", built("mock"), l.expression(e)})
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
		results := mapped(kept.results, func(id string) node { return call(l.span(c), name(id, ""), nil, "") })
		if len(results) == 1 {
			return call(l.span(c), name(kept.results[0], ""), l.arguments(c), l.kind(c))
		}
		results[0][3] = l.arguments(c)
		return tuple(results...)
	}
	return nil
}
