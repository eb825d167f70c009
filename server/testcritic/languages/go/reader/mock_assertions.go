package main

import (
	"go/ast"
	"go/types"
	"strconv"
)

// mockAssertion lowers the `Assert…` methods of a testify mock.
func (l *lowering) mockAssertion(c *ast.CallExpr, to target) node {
	if mistake := l.unmatchableCall(c, to); mistake != nil {
		return mistake
	}
	operands := l.expressions(to.operands(c))
	if !l.isOwnMock(to.receiver) {
		return check(l.span(c), other(operands...), false, nil)
	}
	if !l.isHandedOver(to.receiver) {
		return check(l.span(c), node{"Calls", built("mock"), operands}, false, nil)
	}
	if to.name == "AssertExpectations" && l.expectsOnlyMaybe(to.receiver) {
		return misuse(l.span(c), "unasserted-mock", operands, l.source.text(to.receiver))
	}
	return check(l.span(c), other(operands...), false, nil)
}

// isOwnMock reports whether the test itself makes the mock, from a type that is not what it tests.
func (l *lowering) isOwnMock(mock ast.Expr) bool {
	v := l.local(mock)
	if v == nil || !l.isTest() || l.doc.testsTestify() || !v.startsZero && !l.isMade(mock) {
		return false
	}
	named := namedOf(l.typeOf(mock))
	return named != nil && l.doc.isTestCode(named.Obj()) && (!v.startsZero || isCopied(l.typeOf(mock)))
}

// isHandedOver reports whether the test does anything with a mock but to call its mocked methods and testify's.
func (l *lowering) isHandedOver(mock ast.Expr) bool {
	harmless := map[ast.Node]bool{}
	return contains(l.syntax(), func(n ast.Node) bool {
		if c, ok := n.(*ast.CallExpr); ok {
			to := l.target(c.Fun)
			method := l.doc.testFunction(to.function)
			harmless[to.receiver] = testifyPart(to.owner) == "mock" || method != nil && mentions(method.function, "Called")
		}
		id, ok := n.(*ast.Ident)
		return ok && l.info.Defs[id] == nil && l.local(id) == l.local(mock) && !harmless[id]
	})
}

// expectsOnlyMaybe reports whether the test sets expectations, and each is optional and accepts any arguments.
func (l *lowering) expectsOnlyMaybe(mock ast.Expr) bool {
	optional := 0
	each(l.syntax(), func(s *ast.ExprStmt) {
		c, _ := s.X.(*ast.CallExpr)
		on, steps := l.expectation(c)
		if on == nil || steps["Maybe"] == nil || l.local(on.Fun.(*ast.SelectorExpr).X) != l.local(mock) {
			return
		}
		for _, argument := range on.Args[1:] {
			if lastName(argument) != "Anything" {
				return
			}
		}
		optional++
	})
	isGivenToHelper := containsCall(l.syntax(), func(c *ast.CallExpr) bool {
		to := l.target(c.Fun)
		return l.doc.testFunction(to.function) != nil && mentions(c, lastName(mock))
	})
	return optional > 0 && optional == wordCount(l.text(), ".On") && !isGivenToHelper
}

// unmatchableCall finds an assertion that a call did not happen, where no call could match it.
func (l *lowering) unmatchableCall(c *ast.CallExpr, to target) node {
	wantsNone := to.name == "AssertNotCalled" || to.name == "AssertNumberOfCalls" && len(c.Args) == 3 && l.isZero(c.Args[2])
	if !wantsNone || to.receiver == nil || len(c.Args) < 2 || c.Ellipsis.IsValid() {
		return nil
	}
	mock := namedOf(l.typeOf(to.receiver))
	name, isConstant := l.stringValue(c.Args[1])
	if !isConstant || mock == nil || holds(mock, isUnknown) {
		return nil
	}
	if _, f := l.doc.home(mock.Obj()); f == nil || wordCount(f.content(), "MethodCalled") > 0 {
		return nil
	}
	method := methodOf(mock, mock.Obj().Pkg(), name)
	if method == nil {
		return misuse(l.span(c), "unmatchable-call", l.operands(c, to), name, mock.Obj().Name(), "")
	}
	// With no expectation for the method, any call of it panics, so the test does notice one.
	recorded := l.recordedArguments(method)
	if to.name == "AssertNotCalled" && len(c.Args) == 2 && recorded > 0 && l.expectationsOf(name) > 0 {
		return misuse(l.span(c), "unmatchable-call", l.operands(c, to), name, mock.Obj().Name(), strconv.Itoa(recorded))
	}
	return nil
}

// recordedArguments counts those of the `Called` in a mock's method. It is 0 where that is not certain.
func (l *lowering) recordedArguments(method *types.Func) (count int) {
	if found, ok := l.doc.locate(method); ok && !signatureOf(method).Variadic() {
		each(found.syntax(), func(c *ast.CallExpr) {
			if lastName(c.Fun) == "Called" && !c.Ellipsis.IsValid() {
				count = len(c.Args)
			}
		})
	}
	return count
}
