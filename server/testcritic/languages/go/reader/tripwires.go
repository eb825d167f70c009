package main

import (
	"go/ast"
	"go/types"
)

// lastResort lowers a crash that the test sets up on purpose. It counts where the test has no other check.
func (l *lowering) lastResort(at ast.Node) node {
	return fallback(check(l.span(at), other(), false, nil))
}

func (l *lowering) relaysPanics() bool {
	return l.isTest() && !l.frame.isProbe && !containsCall(l.syntax(), isRecover)
}

// isTripwire reports whether e is a function that ends by crashing: a watchdog, or a callback that must not run.
func (l *lowering) isTripwire(e ast.Expr) bool {
	if !is[*types.Signature](l.typeOf(e)) {
		return false
	}
	if literal, ok := l.origin(e).(*ast.FuncLit); ok {
		return l.endsInCrash(literal.Body) && l.relaysPanics()
	}
	helper := l.doc.testFunction(l.target(e).function)
	return helper != nil && helper.endsInCrash(helper.function.Body) && l.relaysPanics()
}

func (l *lowering) endsInCrash(body *ast.BlockStmt) bool {
	c := finalCall(body)
	return c != nil && (isNamed(c.Fun, "panic") || crashes[l.target(c.Fun).qualified()] != nil)
}
