package main

import (
	"go/ast"
	"go/token"
	"go/types"
)

func (l *lowering) expressions(list []ast.Expr) []node { return mapped(list, l.expression) }

// values lowers expressions that go to a place whose type is not known.
func (l *lowering) values(list []ast.Expr) []node {
	return mapped(list, func(e ast.Expr) node { return l.valueAs(e, types.Typ[types.Invalid]) })
}

func (l *lowering) expression(e ast.Expr) node {
	if value := l.info.Types[e].Value; value != nil && !l.readsFlag(e) {
		return l.noted(e, l.constantExpression(e, value))
	}
	return l.noted(e, l.nested(e, func() node { return l.plainExpression(ast.Unparen(e)) }))
}

func (l *lowering) plainExpression(e ast.Expr) node {
	switch e := e.(type) {
	case *ast.Ident:
		return l.identifier(e)
	case *ast.SelectorExpr:
		return l.selector(e)
	case *ast.CallExpr:
		return l.call(e)
	case *ast.FuncLit:
		return l.closure(e, false)
	case *ast.CompositeLit:
		return l.composite(e)
	case *ast.BinaryExpr:
		return l.binary(e)
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.IndexExpr:
		if l.target(e).function != nil {
			return l.expression(e.X)
		}
		return &Item{Base: l.expression(e.X), Index: l.expression(e.Index), Kind: l.kind(e), Plain: true}
	case *ast.IndexListExpr:
		return l.expression(e.X)
	case *ast.StarExpr:
		return &Attr{Base: l.expression(e.X), Name: "*", Kind: l.kind(e), Plain: true}
	case *ast.SliceExpr:
		return l.slice(e)
	case *ast.TypeAssertExpr:
		return otherOfKind(l.kind(e), l.expression(e.X))
	}
	return otherOfKind(l.kind(e))
}

func (l *lowering) identifier(id *ast.Ident) node {
	if v := l.alias(id); v != nil {
		return name(v.id, l.kind(id))
	}
	if id.Name == "nil" {
		return constant(nil)
	}
	return l.global(id, l.object(id))
}

func (l *lowering) global(e ast.Expr, object types.Object) node {
	switch object := object.(type) {
	case *types.Const:
		if l.readsFlag(e) {
			return &Outer{Name: object.Name(), Initial: l.constantExpression(e, object.Val())}
		}
	case *types.Func:
		return l.functionValue(e)
	case *types.Var:
		if l.isShared(object) && !object.IsField() {
			return l.sharedVariable(e, object)
		}
		if !isGlobal(object) {
			break
		}
		if found, ok := l.variableWithCode(object); ok {
			return otherOfKind(l.kind(e), fallback(other(l.reference(e, found))))
		}
		// As a field of its package, it is one place however often it is read, and nothing is known of its value.
		return &Attr{Base: name(object.Pkg().Path(), ""), Name: object.Name(), Kind: l.kind(e), Plain: true}
	}
	return otherOfKind(l.kind(e))
}

// variableWithCode finds a package-level variable of the tests that may hold checks, as a table of functions does.
func (l *lowering) variableWithCode(object *types.Var) (located, bool) {
	isCode := func(t types.Type) bool { return is[*types.Signature](t) || is[*types.Interface](t) && !isError(t) }
	if !l.doc.isTestCode(object) || !holds(object.Type(), isCode) {
		return located{}, false
	}
	found, ok := l.doc.locate(object)
	return found, ok && found.initial() != nil
}

func (l *lowering) selector(e *ast.SelectorExpr) node {
	to := l.target(e)
	switch {
	case to.function != nil || isAssertion(to):
		return l.functionValue(e)
	case to.receiver == nil && to.owner != "":
		return l.global(e, l.info.Uses[e.Sel])
	}
	return &Attr{Base: l.expression(e.X), Name: e.Sel.Name, Kind: l.kind(e), Plain: true}
}

// functionValue lowers a function or method that is named and not called.
func (l *lowering) functionValue(e ast.Expr) node {
	to := l.target(e)
	var parts []node
	if to.receiver != nil {
		parts = append(parts, l.receiver(to))
	}
	_, isFailure := stopsTest[to.name]
	if l.isHandleMethod(to) && isFailure || isAssertion(to) {
		return built("function", append(parts, check(l.span(e), other()))...)
	}
	if helper := l.helperFor(e, to.function, l.doc.takesHandle(to.function)); helper != nil {
		parts = append(parts, helper)
	}
	return built("function", parts...)
}

func (l *lowering) address(e ast.Expr) node {
	v := l.owner(e)
	if v == nil {
		return built("object", l.expression(e))
	}
	if l.local(e) != nil {
		return &AddressOf{Name: v.id}
	}
	return built("object", l.expression(e), &AddressOf{Name: v.id})
}

func (l *lowering) unary(e *ast.UnaryExpr) node {
	switch e.Op {
	case token.NOT:
		return not(l.expression(e.X))
	case token.ARROW:
		return call(l.span(e), nil, []node{l.expression(e.X)}, l.kind(e))
	case token.AND:
		if literal, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok && is[*types.Struct](l.typeOf(literal)) {
			return l.expression(literal)
		}
		return l.address(e.X)
	}
	return otherOfKind(l.kind(e), l.expression(e.X))
}

func (l *lowering) slice(e *ast.SliceExpr) node {
	base := l.expression(e.X)
	if t := l.typeOf(e.X); is[*types.Array](t) || isUnknown(t) {
		base = l.address(e.X)
	} else if e.Low == nil && e.High == nil && is[*types.Slice](t) {
		return base
	}
	parts := []node{base}
	for _, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if bound != nil {
			parts = append(parts, l.expression(bound))
		}
	}
	if e.High != nil && e.Low == nil && is[*types.Slice](l.typeOf(e)) && l.isZero(e.High) {
		return sized(0, parts...)
	}
	return otherOfKind(l.kind(e), parts...)
}

func (l *lowering) binary(e *ast.BinaryExpr) node {
	switch e.Op {
	case token.LAND:
		return both(l.expressions(chain(e, e.Op))...)
	case token.LOR:
		return either(l.expressions(chain(e, e.Op))...)
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return l.comparison(e.Op.String(), e.X, e.Y)
	}
	// Go's arithmetic overflows and rounds, so only the compiler's own constants are folded.
	return otherOfKind(l.kind(e), l.expressions(chain(e, e.Op))...)
}
