package main

import (
	"go/ast"
	"go/token"
	"strings"
)

var anyError = []string{"*"}

// functionStatements lowers a function's body, with all that follows a deferred `recover` in a Try.
func (l *lowering) functionStatements(list []ast.Stmt) (lowered []node) {
	for i, s := range list {
		if handler := l.handlerFor(s); handler != nil {
			l.frame.isProbe = true
			rest := l.nested(s, func() node {
				return &Try{Body: l.functionStatements(list[i+1:]), Handlers: []Handler{*handler}}
			})
			return append(lowered, l.notedStatement(s, rest)...)
		}
		lowered = append(lowered, l.statements(list[i:i+1])...)
	}
	return lowered
}

// handlerFor returns the Handler for a deferred function that acts only on a panic. One that also acts when there is
// none, or tells the rest of the test what it saw, is an ordinary Defer.
func (l *lowering) handlerFor(s ast.Stmt) *Handler {
	statement, ok := s.(*ast.DeferStmt)
	if !ok {
		return nil
	}
	literal, ok := statement.Call.Fun.(*ast.FuncLit)
	if !ok {
		return l.namedHandler(statement)
	}
	if !containsCall(literal, isRecover) {
		return nil
	}
	l.frame.isProbe = true
	at := l.source.between(statement.Pos(), literal.Type.End())
	if l.onlySwallows(literal) {
		return &Handler{Span: at, Catches: anyError}
	}
	value, reaction, ok := l.reactionToPanic(literal.Body.List)
	if !ok || l.writesOutside(literal) || contains(reaction, isReturn) {
		return nil
	}
	return &Handler{Span: at, Catches: anyError, Body: l.statements(reaction.List), Name: l.id(value)}
}

func (l *lowering) namedHandler(statement *ast.DeferStmt) *Handler {
	helper := l.doc.testFunction(l.target(statement.Call.Fun).function)
	if helper == nil || !containsCall(helper.function, isRecover) {
		return nil
	}
	l.frame.isProbe = true
	computesArguments := containsCall(statement, func(c *ast.CallExpr) bool { return c != statement.Call })
	if computesArguments || !helper.onlySwallows(helper.function) {
		return nil
	}
	return &Handler{Span: l.span(statement), Catches: anyError}
}

// onlySwallows reports whether a function that recovers does nothing else but print.
func (l *lowering) onlySwallows(function ast.Node) bool {
	return !l.writesOutside(function) && !containsCall(function, func(c *ast.CallExpr) bool {
		to := l.target(c.Fun)
		isHarmless := l.isHandleMethod(to) && (strings.HasPrefix(to.name, "Log") || to.name == "Helper")
		return !isRecover(c) && !prints[to.qualified()] && !isHarmless
	})
}

func isRecover(c *ast.CallExpr) bool { return isNamed(c.Fun, "recover") }

func isReturn(n ast.Node) bool {
	_, ok := n.(*ast.ReturnStmt)
	return ok
}

// reactionToPanic knows `if r := recover(); r != nil {…}` and `if r == nil { return }; …`.
func (l *lowering) reactionToPanic(list []ast.Stmt) (value ast.Expr, reaction *ast.BlockStmt, ok bool) {
	if len(list) > 0 {
		if value, ok = recovered(list[0]); ok {
			list = list[1:]
		}
	}
	if len(list) == 0 {
		return nil, nil, false
	}
	branch, isBranch := list[0].(*ast.IfStmt)
	if !isBranch || branch.Else != nil {
		return nil, nil, false
	}
	if branch.Init != nil {
		if value, ok = recovered(branch.Init); !ok {
			return nil, nil, false
		}
	}
	isPanicValue := func(e ast.Expr) bool {
		c, isCall := e.(*ast.CallExpr)
		return isCall && isRecover(c) || e != nil && l.local(e) != nil && l.local(e) == l.local(value)
	}
	conditions := chain(branch.Cond, token.LAND)
	if len(list) == 1 && isPanicValue(comparedWithNil(conditions[0], token.NEQ)) {
		if len(conditions) == 1 {
			return value, branch.Body, true
		}
		if rest, isPair := branch.Cond.(*ast.BinaryExpr); isPair && len(conditions) == 2 {
			narrowed := &ast.IfStmt{If: branch.If, Cond: rest.Y, Body: branch.Body}
			return value, &ast.BlockStmt{List: []ast.Stmt{narrowed}}, true
		}
	}
	returnsEarly := len(branch.Body.List) == 1 && isReturn(branch.Body.List[0])
	ok = returnsEarly && isPanicValue(comparedWithNil(branch.Cond, token.EQL))
	return value, &ast.BlockStmt{List: list[1:]}, ok
}

// recovered knows `recover()` and `r := recover()`, and returns `r`.
func recovered(s ast.Stmt) (target ast.Expr, ok bool) {
	var value ast.Expr
	switch s := s.(type) {
	case *ast.ExprStmt:
		value = s.X
	case *ast.AssignStmt:
		target, value = s.Lhs[0], s.Rhs[0]
	}
	c, isCall := value.(*ast.CallExpr)
	return target, isCall && isRecover(c)
}
