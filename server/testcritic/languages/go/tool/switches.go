package main

import (
	"go/ast"
	"go/types"
	"slices"
)

// environmentIn gives the symbols in conditions that the platform, a version or a mode of the run decides.
func (l *lowering) environmentIn(conditions ...ast.Expr) (symbols []Symbol) {
	note := func(n ast.Node) bool {
		if name := l.environmentName(n); name != "" {
			symbols = append(symbols, Symbol{Name: name, IsEnvironment: true})
		}
		return true
	}
	for _, condition := range conditions {
		ast.Inspect(condition, func(n ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok && l.origin(id) != id && l.kind(id) != "" {
				// One step only: each further one could double the work.
				ast.Inspect(l.origin(id), note)
			}
			return note(n)
		})
	}
	return symbols
}

func (l *lowering) environmentName(n ast.Node) string {
	if pointer, ok := n.(*ast.StarExpr); ok {
		// A command-line flag.
		if id, ok := pointer.X.(*ast.Ident); ok && l.local(id) == nil && kindOf(pointee(l.typeOf(id))) != "" {
			return id.Name
		}
	}
	id, _ := n.(*ast.Ident)
	object := l.info.Uses[id]
	if object == nil || object.Pkg() == nil {
		return ""
	}
	owner := object.Pkg().Path()
	name := owner + "." + object.Name()
	if _, isConstant := object.(*types.Const); isConstant && l.kind(id) == "bool" && !l.isLiteral(id) {
		return name
	}
	isListed := slices.Contains(symbolTable.Environment, owner) || slices.Contains(symbolTable.Environment, name)
	if isListed && isGlobal(object) && !l.isUnderTest(owner) {
		return name
	}
	return ""
}
