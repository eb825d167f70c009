package main

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// contains reports whether root or any node under it satisfies wanted.
func contains(root ast.Node, wanted func(ast.Node) bool) (found bool) {
	ast.Inspect(root, func(n ast.Node) bool {
		found = found || n != nil && wanted(n)
		return !found
	})
	return found
}

// each visits every node of one type under root.
func each[N ast.Node](root ast.Node, visit func(N)) {
	ast.Inspect(root, func(n ast.Node) bool {
		if wanted, ok := n.(N); ok {
			visit(wanted)
		}
		return true
	})
}

func containsCall(root ast.Node, wanted func(*ast.CallExpr) bool) bool {
	return contains(root, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		return ok && wanted(call)
	})
}

func mentions(root ast.Node, name string) bool {
	return contains(root, func(n ast.Node) bool { return isNamed(n, name) })
}

func isNamed(n ast.Node, name string) bool {
	id, ok := n.(*ast.Ident)
	return ok && id.Name == name
}

// A check of what is received is often there for the wait.
func isReceive(e ast.Expr) bool {
	unary, ok := ast.Unparen(e).(*ast.UnaryExpr)
	return ok && unary.Op == token.ARROW
}

func encloses(outer ast.Node, at token.Pos) bool { return outer.Pos() <= at && at < outer.End() }

// lastIdentifier is `c` for `a.b.c`, `*a.c`, `c[T]` and `a.c()`.
func lastIdentifier(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.CallExpr:
		return lastIdentifier(e.Fun)
	case *ast.StarExpr:
		return lastIdentifier(e.X)
	case *ast.IndexExpr:
		return lastIdentifier(e.X)
	case *ast.IndexListExpr:
		return lastIdentifier(e.X)
	}
	return nil
}

func lastName(e ast.Expr) string {
	if id := lastIdentifier(e); id != nil {
		return id.Name
	}
	return ""
}

// chain flattens `a op b op c`, which can be thousands of operands long.
func chain(e ast.Expr, op token.Token) []ast.Expr {
	var operands []ast.Expr
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ParenExpr:
			return true
		case *ast.BinaryExpr:
			if n.Op == op {
				return true
			}
		}
		if operand, ok := n.(ast.Expr); ok {
			operands = append(operands, operand)
		}
		return false
	})
	return operands
}

// comparedWithNil returns x for `x op nil` and `nil op x`.
func comparedWithNil(e ast.Expr, op token.Token) ast.Expr {
	if comparison, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && comparison.Op == op {
		if isNamed(comparison.Y, "nil") {
			return ast.Unparen(comparison.X)
		}
		if isNamed(comparison.X, "nil") {
			return ast.Unparen(comparison.Y)
		}
	}
	return nil
}

func set(words ...string) map[string]bool {
	members := make(map[string]bool, len(words))
	for _, word := range words {
		members[word] = true
	}
	return members
}

// soleResult is x for `func() T { return x }`.
func soleResult(e ast.Expr) ast.Expr {
	if literal, ok := e.(*ast.FuncLit); ok && len(literal.Body.List) == 1 {
		if s, ok := literal.Body.List[0].(*ast.ReturnStmt); ok && len(s.Results) == 1 {
			return s.Results[0]
		}
	}
	return nil
}

func hasNode[T ast.Node](root ast.Node) bool {
	return contains(root, func(n ast.Node) bool { _, ok := n.(T); return ok })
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

// firstIdentifier is cart for cart.Lines()[0].Price.
func firstIdentifier(node ast.Expr) *ast.Ident {
	switch node := ast.Unparen(node).(type) {
	case *ast.Ident:
		return node
	case *ast.SelectorExpr:
		return firstIdentifier(node.X)
	case *ast.CallExpr:
		return firstIdentifier(node.Fun)
	case *ast.IndexExpr:
		return firstIdentifier(node.X)
	case *ast.IndexListExpr:
		return firstIdentifier(node.X)
	case *ast.SliceExpr:
		return firstIdentifier(node.X)
	case *ast.StarExpr:
		return firstIdentifier(node.X)
	case *ast.UnaryExpr:
		return firstIdentifier(node.X)
	}
	return nil
}

func isOneOf(name string, names string) bool {
	return slices.Contains(strings.Fields(names), name)
}

func importPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value)
	return path
}
