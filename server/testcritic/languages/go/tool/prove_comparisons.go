package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
)

// comparison is a check that compares a snapshot with a later reading, which may turn out to be one object.
type comparison struct {
	Check    int       `json:"check"`
	Probe    int       `json:"probe"`
	Sides    [2]string `json:"sides"`
	Supplier *supplier `json:"supplier"`
}

// supplier is described in records.py.
type supplier struct {
	Name         string `json:"name"`
	IsAskedAlike bool   `json:"is_asked_alike"`
}

func (o *outliner) watchComparisons() {
	for index := range o.checks {
		left, right := o.operands(index)
		if left == nil || !o.doc.pkg().module.hasGenerics {
			continue
		}
		left, right = o.ownersOfSamePart(left, right)
		if o.isSnapshot(left, right) || o.isSnapshot(right, left) {
			o.watch(index, left, right)
		}
	}
	if len(o.Comparisons) > 0 {
		o.allowLenience()
	}
}

func (o *outliner) watch(index int, left, right ast.Expr) {
	found := comparison{Check: index, Probe: o.probes.next(), Sides: [2]string{o.file.quoted(left), o.file.quoted(right)}}
	if one, other := o.resolved(left), o.resolved(right); lastName(one) == lastName(other) {
		found.Supplier = &supplier{lastName(one), o.file.text(one) == o.file.text(other)}
	}
	for side, operand := range []ast.Expr{left, right} {
		o.file.wrap(operand, fmt.Sprintf("_tc.Side(%d, %d, ", found.Probe, side), ")")
	}
	o.Comparisons = append(o.Comparisons, found)
}

// allowLenience lets a broken run get past the checks that would end the test before the comparison.
func (o *outliner) allowLenience() {
	for index := range o.checks {
		statement, ok := o.statements[index].(*ast.ExprStmt)
		if ok && o.file.canBeRepeated(statement) && lastName(statement.X) != "panic" {
			apart := fmt.Sprintf("if _tc.Lenient { _tc.Apart(func() { %s }) } else { ", o.file.text(statement))
			o.file.wrap(statement, apart, " }")
		}
	}
}

// operands are the two values that a check requires to be equal, or nil.
func (o *outliner) operands(index int) (left, right ast.Expr) {
	if guard := o.guards[index]; guard != nil {
		return o.unequalIn(guard.Cond)
	}
	statement, ok := o.statements[index].(*ast.ExprStmt)
	if !ok || o.checks[index].Kind != "assertion" {
		return nil, nil
	}
	call, ok := statement.X.(*ast.CallExpr)
	if !ok || !isOneOf(lastName(call), "Equal Equalf EqualValues Exactly ElementsMatch DeepEqual") {
		return nil, nil
	}
	arguments := call.Args
	if len(arguments) > 2 && isOneOf(lastName(arguments[0]), "t tb T") {
		arguments = arguments[1:]
	}
	if len(arguments) < 2 {
		return nil, nil
	}
	return arguments[0], arguments[1]
}

func (o *outliner) unequalIn(condition ast.Expr) (left, right ast.Expr) {
	var call *ast.CallExpr
	switch node := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		call, _ = node.X.(*ast.CallExpr)
	case *ast.BinaryExpr:
		if node.Op != token.NEQ {
			return nil, nil
		}
		// Whole pointers are compared for their identity, which is a sound thing to check.
		if one, _ := o.ownersOfSamePart(node.X, node.Y); one != node.X {
			return node.X, node.Y
		}
		call, _ = o.resolved(node.X).(*ast.CallExpr)
	}
	if call == nil || len(call.Args) != 2 || !isOneOf(lastName(call), "Equal DeepEqual Diff") || o.callsSubject(call) {
		return nil, nil
	}
	return call.Args[0], call.Args[1]
}

// ownersOfSamePart gives before and after, for before.Size and after.Size and the like.
func (o *outliner) ownersOfSamePart(left, right ast.Expr) (ast.Expr, ast.Expr) {
	one, part := o.ownerAndPart(left)
	other, otherPart := o.ownerAndPart(right)
	if one == nil || other == nil || part != otherPart {
		return left, right
	}
	return o.ownersOfSamePart(one, other)
}

func (o *outliner) ownerAndPart(node ast.Expr) (ast.Expr, string) {
	switch node := node.(type) {
	case *ast.SelectorExpr:
		return node.X, "." + node.Sel.Name
	case *ast.IndexExpr:
		return node.X, "[" + o.file.text(node.Index)
	case *ast.StarExpr:
		return node.X, "*"
	case *ast.CallExpr:
		if name, ok := node.Fun.(*ast.Ident); ok && name.Name == "len" {
			return node.Args[0], "len"
		}
	}
	return nil, ""
}

// isSnapshot tells whether `earlier` was read from the same place as `later`, before the code under test was called.
func (o *outliner) isSnapshot(earlier, later ast.Expr) bool {
	taken, again := o.definition(earlier), o.resolved(later)
	if taken == nil || firstIdentifier(taken) == nil {
		return false
	}
	isFromThere := func(node ast.Expr) bool {
		return firstIdentifier(node) != nil && firstIdentifier(node).Name == firstIdentifier(taken).Name
	}
	if again.Pos() < taken.Pos() {
		again = later
	}
	acts, isHandedOn := false, false
	each(o.body, func(call *ast.CallExpr) {
		if o.callsSubject(call) {
			acts = acts || taken.End() < call.Pos() && call.End() < again.Pos()
			isHandedOn = isHandedOn || slices.ContainsFunc(call.Args, func(argument ast.Expr) bool {
				return o.variable(argument) == o.variable(earlier)
			})
		}
	})
	return acts && !isHandedOn && (isFromThere(later) || isFromThere(again))
}
