package main

import (
	"go/ast"
	"go/token"
	"go/types"
)

func (l *lowering) assignment(s *ast.AssignStmt) []node {
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		return l.store(s.Lhs[0], otherOfKind(l.kind(s.Lhs[0]), l.expression(s.Lhs[0]), l.expression(s.Rhs[0])))
	}
	if mistake := l.blankResult(s); mistake != nil {
		return []node{mistake}
	}
	return l.assignAll(s.Lhs, s.Rhs)
}

func (l *lowering) localDeclarations(group *ast.GenDecl) (lowered []node) {
	if group.Tok != token.VAR {
		return nil
	}
	for _, spec := range group.Specs {
		spec := spec.(*ast.ValueSpec)
		var targets []ast.Expr
		for _, id := range spec.Names {
			if targets = append(targets, id); spec.Values == nil {
				lowered = append(lowered, assign(l.id(id), zeroOf(l.typeOf(id))))
			}
		}
		if spec.Values != nil {
			lowered = append(lowered, l.assignAll(targets, spec.Values)...)
		}
	}
	return lowered
}

func (l *lowering) assignAll(targets, values []ast.Expr) []node {
	if len(targets) == 1 {
		return l.assignOne(targets[0], values[0])
	}
	var value node
	if len(targets) == len(values) {
		parts := make([]node, len(values))
		for i := range values {
			parts[i] = l.assigned(targets[i], values[i])
		}
		value = tuple(parts...)
	} else if _, isCall := ast.Unparen(values[0]).(*ast.CallExpr); isCall {
		value = l.expression(values[0])
	} else {
		value = other(l.expression(values[0]))
	}
	names := make([]string, len(targets))
	var stores []node
	for i, target := range targets {
		names[i] = l.id(target)
		if l.local(target) == nil && !isNamed(target, "_") {
			stores = append(stores, l.store(target, name(names[i], ""))...)
		} else if len(targets) != len(values) && l.boxes(resultAt(l.typeOf(values[0]), i), l.typeOf(target)) {
			stores = append(stores, assign(names[i], other(name(names[i], ""))))
		}
	}
	return append([]node{&Unpack{Names: names, Value: value}}, stores...)
}

func resultAt(t types.Type, index int) types.Type {
	if results, ok := t.(*types.Tuple); ok && index < results.Len() {
		return results.At(index).Type()
	}
	return types.Typ[types.Invalid]
}

func (l *lowering) assignOne(target, value ast.Expr) []node {
	if _, isName := ast.Unparen(value).(*ast.Ident); isName && isNamed(target, "_") {
		// It only quiets the compiler. A closure that is named so is still never called.
		return []node{other()}
	}
	if _, asserts := value.(*ast.TypeAssertExpr); asserts && isNamed(target, "_") && l.isTest() && !l.frame.ignoresResults {
		// It is there to panic on another type.
		return []node{l.expression(value), &WayToFail{Span: l.span(value)}}
	}
	return l.store(target, l.assigned(target, value))
}

func (l *lowering) assigned(target, value ast.Expr) node {
	if isNamed(target, "_") {
		return l.expression(value)
	}
	// Calls through a variable that never changes are resolved where they stand.
	if v := l.local(target); v != nil && !v.changes && l.isOnlyCalled(v) && l.target(value).name != "" {
		return built("function")
	}
	return l.valueAs(value, l.typeOf(target))
}

func (l *lowering) isOnlyCalled(v *variable) bool {
	if v.value == nil {
		return false
	}
	if t := l.typeOf(v.value); !is[*types.Signature](t) && libraries[l.target(v.value).owner] == nil {
		return false
	}
	uses := 0
	ast.Inspect(l.syntax(), func(n ast.Node) bool {
		if c, ok := n.(*ast.CallExpr); ok && l.local(c.Fun) == v {
			uses--
		} else if id, ok := n.(*ast.Ident); ok && l.info.Uses[id] != nil && l.local(id) == v {
			uses++
		}
		return true
	})
	return uses == 0
}

func (l *lowering) store(target ast.Expr, value node) (lowered []node) {
	target = ast.Unparen(target)
	if l.local(target) != nil || isNamed(target, "_") {
		return []node{assign(l.id(target), value)}
	}
	if v := l.owner(target); v != nil {
		// A struct or array with one part changed is another value than the copies that were made of it.
		held := l.temporary()
		lowered, value = []node{assign(held, value), assign(v.id, other(name(v.id, "")))}, name(held, "")
	}
	base, field := other(), ""
	switch target := target.(type) {
	case *ast.SelectorExpr:
		base, field = l.expression(target.X), target.Sel.Name
	case *ast.IndexExpr:
		lowered = append(lowered, other(l.expression(target.Index)))
		base = l.expression(target.X)
	case *ast.StarExpr:
		base = l.expression(target.X)
	}
	return append(lowered, &Store{Base: base, Name: field, Value: value})
}

// valueAs lowers a value that is assigned, passed or returned as the given type.
func (l *lowering) valueAs(e ast.Expr, as types.Type) node {
	value, t := l.expression(e), l.typeOf(e)
	if isNamed(e, "nil") && isContainer(as) {
		return sized(0)
	}
	if !is[*types.Interface](as) && !isUnknown(as) {
		return value
	}
	if l.boxes(t, as) && !isNode[*NewValue](value) && !isNode[*AddressOf](value) {
		value = other(value)
	}
	return l.escaped(e, l.exposed(e, value), as)
}

// boxes reports whether a value that can be nil goes into an interface, where it no longer equals nil.
func (l *lowering) boxes(t, as types.Type) bool {
	return is[*types.Interface](as) && !is[*types.Interface](t) && !is[*types.Basic](t) && !isCopied(t)
}
