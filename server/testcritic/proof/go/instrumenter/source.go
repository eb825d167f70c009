package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// source is one parsed file, and the text that is to be put around its nodes.
type source struct {
	path      string
	text      string
	syntax    *ast.File
	file      *token.File
	info      *types.Info
	wrappings []wrapping
}

type wrapping struct {
	start, end    int
	before, after string
}

func (s *source) offset(position token.Pos) int { return s.file.Offset(position) }

// line ignores //line directives.
func (s *source) line(position token.Pos) int { return s.file.PositionFor(position, false).Line }

func (s *source) spanOf(node ast.Node) span {
	start, end := s.file.PositionFor(node.Pos(), false), s.file.PositionFor(node.End(), false)
	return span{start.Line, start.Column - 1, end.Line, end.Column - 1}
}

func (s span) contains(other span) bool {
	return slices.Compare(s[:2], other[:2]) <= 0 && slices.Compare(other[2:], s[2:]) <= 0
}

func (s *source) excerpt(node ast.Node) string {
	return s.text[s.offset(node.Pos()):s.offset(node.End())]
}

func (s *source) quoted(node ast.Node) string {
	const limit = 60
	text := []rune(strings.Join(strings.Fields(s.excerpt(node)), " "))
	if len(text) > limit {
		text = append(text[:limit], '…')
	}
	return "`" + string(text) + "`"
}

// canBeRepeated tells whether a second copy of the node leaves lines, labels and probes as they are.
func (s *source) canBeRepeated(node ast.Node) bool {
	return s.line(node.Pos()) == s.line(node.End()) && !holds[*ast.FuncLit](node)
}

// wrap puts text around a node. Of two wrappings of one node, the earlier is the outer.
func (s *source) wrap(node ast.Node, before, after string) {
	s.wrappings = append(s.wrappings, wrapping{s.offset(node.Pos()), s.offset(node.End()), before, after})
}

// insert puts text in front of whatever starts at the position.
func (s *source) insert(position token.Pos, text string) {
	s.wrappings = append(s.wrappings, wrapping{s.offset(position), len(s.text), text, ""})
}

func (s *source) rewritten(probePath string) string {
	s.insert(s.syntax.Name.End(), fmt.Sprintf("; import _tc %q", probePath))
	slices.SortStableFunc(s.wrappings, func(a, b wrapping) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	before, after := map[int]string{}, map[int]string{}
	for _, each := range s.wrappings {
		before[each.start] += each.before
		after[each.end] = each.after + after[each.end]
	}
	var text strings.Builder
	for offset := range len(s.text) + 1 {
		text.WriteString(after[offset] + before[offset] + s.text[offset:min(offset+1, len(s.text))])
	}
	return text.String()
}

// each visits the nodes of one type.
func each[T ast.Node](root ast.Node, visit func(T)) {
	ast.Inspect(root, func(node ast.Node) bool {
		if found, ok := node.(T); ok {
			visit(found)
		}
		return true
	})
}

func holds[T ast.Node](root ast.Node) bool {
	found := false
	each(root, func(T) { found = true })
	return found
}

// eachStatement visits the statements that stand in a list, and so can have others put beside them.
func eachStatement(root ast.Node, visit func(ast.Stmt)) {
	each(root, func(node ast.Stmt) {
		var list []ast.Stmt
		switch node := node.(type) {
		case *ast.BlockStmt:
			list = node.List
		case *ast.CaseClause:
			list = node.Body
		case *ast.CommClause:
			list = node.Body
		}
		for _, statement := range list {
			visit(statement)
		}
	})
}

// lastName is "Total" for Total, cart.Total and cart.Total().
func lastName(node ast.Expr) string {
	if name := lastIdent(node); name != nil {
		return name.Name
	}
	return ""
}

func lastIdent(node ast.Expr) *ast.Ident {
	switch node := ast.Unparen(node).(type) {
	case *ast.Ident:
		return node
	case *ast.SelectorExpr:
		return node.Sel
	case *ast.CallExpr:
		return lastIdent(node.Fun)
	}
	return nil
}

// firstIdent is cart for cart.Lines()[0].Price.
func firstIdent(node ast.Expr) *ast.Ident {
	switch node := ast.Unparen(node).(type) {
	case *ast.Ident:
		return node
	case *ast.SelectorExpr:
		return firstIdent(node.X)
	case *ast.CallExpr:
		return firstIdent(node.Fun)
	case *ast.IndexExpr:
		return firstIdent(node.X)
	case *ast.IndexListExpr:
		return firstIdent(node.X)
	case *ast.SliceExpr:
		return firstIdent(node.X)
	case *ast.StarExpr:
		return firstIdent(node.X)
	case *ast.UnaryExpr:
		return firstIdent(node.X)
	}
	return nil
}

func isOneOf(name string, names string) bool {
	return slices.Contains(strings.Fields(names), name)
}
