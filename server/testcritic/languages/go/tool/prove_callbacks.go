package main

import (
	"fmt"
	"go/ast"
)

// callbacks outlines the function literals of a statement, but not those of the statements inside it.
func (o *outliner) callbacks(statement ast.Stmt) (arms []*outlineArm) {
	ast.Inspect(statement, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			callback := o.block("callback", node.Body)
			callback.Excuse = fmt.Sprintf("the function on line %d was never called", o.file.line(node.Pos()))
			if spawn, ok := statement.(*ast.GoStmt); ok && spawn.Call.Fun == node {
				callback.Excuse = "its goroutine had not started when the test ended"
			}
			callback.Sense = choose(o.isHandedOver(node), "expected", "unrelated")
			if call := o.onlyCall(node); call != nil {
				o.calledLater[call] = callback
			} else {
				arms = append(arms, callback)
			}
			return false
		case *ast.CallExpr:
			if callback := o.calledLater[node]; callback != nil {
				arms = append(arms, callback)
			}
		case *ast.BlockStmt:
			return false
		case *ast.IfStmt:
			return node == statement
		}
		return true
	})
	return arms
}

// isHandedOver is false for a function in a variable that the test only calls, or passes on only in a branch.
func (o *outliner) isHandedOver(literal *ast.FuncLit) bool {
	isVariable, isPassed := false, false
	each(o.body, func(name *ast.Ident) { isVariable = isVariable || o.definition(name) == literal })
	callees := map[ast.Expr]bool{}
	ast.Inspect(o.body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.IfStmt, *ast.CaseClause:
			return false
		case *ast.CallExpr:
			callees[node.Fun] = true
		case *ast.Ident:
			isPassed = isPassed || o.info.Uses[node] != nil && o.definition(node) == literal && !callees[node]
		}
		return true
	})
	return !isVariable || isPassed
}

// onlyCall is the one use of a function in a variable, if that is a call further down.
func (o *outliner) onlyCall(literal *ast.FuncLit) (only *ast.CallExpr) {
	var uses []ast.Expr
	each(o.body, func(name *ast.Ident) {
		if o.info.Uses[name] != nil && o.definition(name) == literal {
			uses = append(uses, name)
		}
	})
	each(o.body, func(call *ast.CallExpr) {
		if len(uses) == 1 && call.Fun == uses[0] && call.Pos() > literal.End() {
			only = call
		}
	})
	return only
}
