package main

import (
	"go/ast"
	"go/types"
	"slices"
)

const unknownLength = -1

// fixedLength is that of a slice variable that never changes. No call can change it, as one could in other languages.
func (l *lowering) fixedLength(e ast.Expr) int {
	id, ok := ast.Unparen(e).(*ast.Ident)
	if !ok {
		return unknownLength
	}
	v := l.alias(id)
	switch {
	case v == nil || v.changes || !is[*types.Slice](l.typeOf(id)):
		return unknownLength
	case v.startsZero:
		return 0
	}
	switch value := v.value.(type) {
	case *ast.CompositeLit:
		if !slices.ContainsFunc(value.Elts, isKeyed) {
			return len(value.Elts)
		}
	case *ast.CallExpr:
		if l.callsBuiltin(value, "make") && len(value.Args) > 1 && l.isZero(value.Args[1]) {
			return 0
		}
	}
	return unknownLength
}

func isKeyed(element ast.Expr) bool {
	_, ok := element.(*ast.KeyValueExpr)
	return ok
}

// lengthOf leaves open the length of a table that is looped over: a check of it guards against a later edit.
func (l *lowering) lengthOf(e ast.Expr) node {
	size := l.fixedLength(e)
	isTable := size > 0 && contains(l.syntax(), func(n ast.Node) bool {
		loop, ok := n.(*ast.RangeStmt)
		return ok && l.local(loop.X) == l.local(e)
	})
	if size == unknownLength || isTable || l.doc.isOwnLanguage() {
		return &Length{Of: l.expression(e)}
	}
	return constant(size)
}

func (l *lowering) isMentionedAfter(variable ast.Expr, place ast.Node) bool {
	return contains(l.syntax(), func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		return ok && id.Pos() >= place.End() && l.local(id) == l.local(variable)
	})
}

func (l *lowering) isLength(e ast.Expr) bool { return l.callsBuiltin(l.origin(e), "len") }

// emptyTable gives the Outer for a package-level table of this file that is declared with no rows. Else it is nil.
func (l *lowering) emptyTable(e ast.Expr) node {
	id, _ := ast.Unparen(e).(*ast.Ident)
	table, isVariable := l.info.Uses[id].(*types.Var)
	if !isVariable || !isGlobal(table) || !isContainer(table.Type()) {
		return nil
	}
	if _, f := l.doc.home(table); f != l.doc.source.file {
		return nil
	}
	if found, ok := l.doc.locate(table); !ok || !found.mayBeEmpty() {
		return nil
	}
	uses := []string{"loops over"}
	if l.doc.isUsed(id.Name) {
		uses = append(uses, "other")
	}
	return &Outer{Name: id.Name, Initial: sized(0), Uses: uses}
}

// mayBeEmpty reports whether a variable is declared with no value, or with a literal that has no elements.
func (d *declaration) mayBeEmpty() bool {
	spec, isValue := d.spec.(*ast.ValueSpec)
	literal, isLiteral := d.initial().(*ast.CompositeLit)
	return isValue && (spec.Values == nil || isLiteral && len(literal.Elts) == 0)
}

// isNeverRun reports whether a suite is declared in a test file, which no other package can import, and never used.
func (d *document) isNeverRun(suite string) bool {
	_, f := d.home(d.pkg().types.Scope().Lookup(suite))
	return f != nil && f.isTest() && !d.isUsed(suite)
}

// isUsed reports whether any test file of the folder, for any platform, does more with a name than to declare it,
// declare methods on it, or range over it.
func (d *document) isUsed(name string) bool {
	return d.remembered("uses "+name, func() bool {
		return d.anyTestFile(name, func(s *source) bool { return uses(s.tree, name) })
	})
}

func uses(tree *ast.File, name string) bool {
	harmless := map[ast.Node]bool{}
	return contains(tree, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			harmless[n.Name] = true
			if n.Recv != nil {
				each(n.Recv, func(id *ast.Ident) { harmless[id] = true })
			}
		case *ast.RangeStmt:
			harmless[n.X] = true
		case ast.Spec:
			for _, id := range declaredNames(n) {
				harmless[id] = true
			}
		}
		return isNamed(n, name) && !harmless[n]
	})
}
