package main

import (
	"go/ast"
	"go/types"
	"slices"
)

// columnsOf describes the fields of a loop's row, where the loop alone uses a table that is written in the function.
func (l *lowering) columnsOf(loop *ast.RangeStmt, row ast.Expr) (columns []Column) {
	table, isWritten := l.origin(loop.X).(*ast.CompositeLit)
	fields, isRecord := l.typeOf(row).Underlying().(*types.Struct)
	if row != loop.Value || !isWritten || !isRecord || len(table.Elts) == 0 || l.isUsedBeyond(loop) {
		return nil
	}
	for i := range fields.NumFields() {
		name, kind := fields.Field(i).Name(), kindOf(fields.Field(i).Type())
		if kind != "bool" && kind != "str" {
			continue
		}
		cells := make([]ast.Expr, len(table.Elts))
		for number, element := range table.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				element = pair.Value
			}
			written, ok := element.(*ast.CompositeLit)
			if !ok {
				return nil
			}
			cells[number] = cellOf(written, name, i)
		}
		isSet := func(cell ast.Expr) bool { return cell != nil && !isNamed(cell, "false") && !isEmptyText(cell) }
		switch empty := slices.IndexFunc(cells, isEmptyText); {
		case kind == "bool" && !slices.ContainsFunc(cells, isSet):
			columns = append(columns, Column{Name: name, IsNeverSet: true})
		case empty >= 0 && slices.ContainsFunc(cells, isSet):
			at := l.span(cells[empty])
			columns = append(columns, Column{Name: name, EmptyCell: &at})
		}
	}
	return columns
}

// isUsedBeyond reports whether other code names the table, and so may change its rows.
func (l *lowering) isUsedBeyond(loop *ast.RangeStmt) bool {
	table := l.local(loop.X)
	return table != nil && contains(l.syntax(), func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		return ok && n != loop.X && l.info.Uses[id] != nil && l.local(id) == table
	})
}

// cellOf is nil for a field that the row leaves out.
func cellOf(row *ast.CompositeLit, name string, index int) ast.Expr {
	for position, element := range row.Elts {
		if pair, isKeyed := element.(*ast.KeyValueExpr); isKeyed && isNamed(pair.Key, name) {
			return pair.Value
		} else if !isKeyed && position == index {
			return element
		}
	}
	return nil
}

func isEmptyText(e ast.Expr) bool {
	literal, ok := e.(*ast.BasicLit)
	return ok && (literal.Value == `""` || literal.Value == "``")
}
