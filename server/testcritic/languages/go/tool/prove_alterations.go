package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
)

// alteration is the text of a node with one operator or constant changed.
type alteration struct {
	text, words string
	subtlety    int
}

// Each one repeats its statement in the source, so more would slow the build.
const maxAlterations = 3

var (
	otherComparison = map[token.Token]token.Token{
		token.LSS: token.LEQ, token.LEQ: token.LSS, token.GTR: token.GEQ, token.GEQ: token.GTR,
		token.LAND: token.LOR, token.LOR: token.LAND,
	}
	otherArithmetic = map[token.Token]token.Token{
		token.ADD: token.SUB, token.SUB: token.ADD, token.MUL: token.ADD, token.QUO: token.MUL, token.REM: token.QUO,
	}
)

func (b *breaker) alterations(root ast.Node) (found []alteration) {
	if !b.canBeRepeated(root) {
		return nil
	}
	replace := func(start token.Pos, old, fresh string, subtlety int) {
		text, at := b.text(root), int(start-root.Pos())
		words := fmt.Sprintf("has `%s` for `%s` in %s", fresh, old, b.quoted(root))
		found = append(found, alteration{text[:at] + fresh + text[at+len(old):], words, subtlety})
	}
	ast.Inspect(root, func(node ast.Node) bool {
		// A changed constant expression could overflow, or repeat a key.
		if expression, ok := node.(ast.Expr); ok && b.info.Types[expression].Value != nil {
			return false
		}
		if operation, ok := node.(*ast.BinaryExpr); ok {
			if other, ok := b.otherOperator(operation); ok {
				replace(operation.OpPos, operation.Op.String(), other.String(), 2)
			}
		}
		for _, operand := range b.alterableOperands(node) {
			if literal, ok := operand.(*ast.BasicLit); ok && otherLiteral(literal) != "" {
				replace(literal.Pos(), literal.Value, otherLiteral(literal), 3)
			}
		}
		return true
	})
	return found[:min(len(found), maxAlterations)]
}

func (b *breaker) isNumber(expression ast.Expr) bool {
	known := b.info.Types[expression].Type
	if known == nil {
		return false
	}
	basic, ok := known.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsNumeric != 0
}

func (b *breaker) otherOperator(operation *ast.BinaryExpr) (token.Token, bool) {
	if other, ok := otherComparison[operation.Op]; ok {
		return other, true
	}
	other, ok := otherArithmetic[operation.Op]
	return other, ok && b.isNumber(operation)
}

func (b *breaker) alterableOperands(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		if b.isNumber(node.X) && b.isNumber(node.Y) {
			return []ast.Expr{node.X, node.Y}
		}
	case *ast.KeyValueExpr:
		return []ast.Expr{node.Value}
	case *ast.CallExpr:
		if lastName(node) != "make" {
			return node.Args
		}
	}
	return nil
}

// otherLiteral never gives zero, which could be a divisor, nor a number that needs more bits.
func otherLiteral(literal *ast.BasicLit) string {
	if literal.Kind == token.STRING {
		return literal.Value[:1] + "?" + literal.Value[1:]
	}
	switch number, err := strconv.ParseUint(literal.Value, 0, 64); {
	case err != nil:
		return ""
	case number < 2:
		return fmt.Sprint(number + 1)
	default:
		return fmt.Sprint(number - 1)
	}
}
