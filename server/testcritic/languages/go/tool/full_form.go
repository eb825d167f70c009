package main

import (
	"go/ast"
	"go/types"
	"slices"
)

// A fullForm is a `FullTest` of protocol.py. ir/full_form.py documents its facts.
type fullForm struct {
	Function     node                `json:"function"`
	Extent       span                `json:"extent"`
	Declarations map[string][]string `json:"declarations"`
	Expressions  [][2]any            `json:"expressions,omitempty"`
	Statements   [][2]any            `json:"statements,omitempty"`
}

// notes hold the text that each node stands for, by the address of the node's first element.
type notes struct {
	expressions  map[*any][]any
	statements   map[*any]span
	declarations map[string][]string
}

func (d *document) lowerInFull(id string) *fullForm {
	l := newLowering(d, located{d.testsByID[id].declaration, d.pkg()})
	l.notes = &notes{map[*any][]any{}, map[*any]span{}, map[string][]string{}}
	full := &fullForm{Function: l.test(), Extent: l.span(l.function), Declarations: l.notes.declarations}
	full.collect(l.notes, full.Function, []int{})
	return full
}

// collect lists the notes on a value and on all that is in it, each with the way to its node.
func (f *fullForm) collect(from *notes, value any, way []int) {
	switch value := value.(type) {
	case node:
		for i, field := range value {
			f.collect(from, field, append(way, i))
		}
		if len(value) == 0 {
			return
		}
		if expression, ok := from.expressions[&value[0]]; ok {
			f.Expressions = append(f.Expressions, [2]any{slices.Clone(way), expression})
		}
		if at, ok := from.statements[&value[0]]; ok {
			f.Statements = append(f.Statements, [2]any{slices.Clone(way), at})
		}
	case []node:
		for i, element := range value {
			f.collect(from, element, append(way, i))
		}
	}
}

// notedStatement notes the statement on those of its nodes that no statement inside it has claimed.
func (l *lowering) notedStatement(s ast.Stmt, lowered ...node) []node {
	if l.notes == nil || s == nil {
		return lowered
	}
	for _, n := range lowered {
		if _, isClaimed := l.notes.statements[&n[0]]; !isClaimed {
			l.notes.statements[&n[0]] = l.span(s)
		}
	}
	return lowered
}

func (l *lowering) notedCase(at span, shape string, n node) node {
	if l.notes != nil && l.notes.expressions[&n[0]] == nil {
		l.notes.expressions[&n[0]] = []any{at, shape}
	}
	return n
}

func (l *lowering) noted(e ast.Expr, n node) node {
	if l.notes != nil && l.notes.expressions[&n[0]] == nil {
		l.notes.expressions[&n[0]] = l.describe(ast.Unparen(e))
	}
	return n
}

func (l *lowering) describe(e ast.Expr) []any {
	shape, symbol, isError := "", "", isError(l.typeOf(e))
	switch e := e.(type) {
	case *ast.CallExpr:
		symbol, object := l.symbol(e.Fun)
		_, isFunction := object.(*types.Func)
		arguments := make([]span, len(e.Args))
		for i, argument := range e.Args {
			arguments[i] = l.span(argument)
		}
		return []any{l.span(e), "call", symbol, isFunction && l.isInProject(object), isError, l.span(e.Fun), arguments}
	case *ast.Ident, *ast.SelectorExpr:
		shape = "name"
		symbol, _ = l.symbol(e)
	case *ast.CompositeLit:
		shape = "literal"
	case *ast.TypeAssertExpr:
		shape = "type test"
	}
	return []any{l.span(e), shape, symbol, false, isError}
}

// symbol resolves a name, and notes what its declaration mentions.
func (l *lowering) symbol(e ast.Expr) (string, types.Object) {
	object := l.info.Uses[lastIdentifier(e)]
	if object == nil || object.Pkg() == nil || objectName(object) == "" {
		return lastName(e), object
	}
	symbol := object.Pkg().Path() + "." + objectName(object)
	if _, isNoted := l.notes.declarations[symbol]; !isNoted && l.isInProject(object) {
		if found, ok := l.doc.locate(object); ok {
			l.notes.declarations[symbol] = namesIn(found.syntax())
		}
	}
	return symbol, object
}

func (l *lowering) isInProject(object types.Object) bool {
	home, _ := l.doc.home(object)
	return home != nil && home.module.name == l.doc.pkg().module.name
}

// namesIn also gives `runtime.GOOS` and its like whole.
func namesIn(root ast.Node) (names []string) {
	each(root, func(id *ast.Ident) { names = append(names, id.Name) })
	each(root, func(e *ast.SelectorExpr) { names = append(names, lastName(e.X)+"."+e.Sel.Name) })
	slices.Sort(names)
	return slices.Compact(names)
}
