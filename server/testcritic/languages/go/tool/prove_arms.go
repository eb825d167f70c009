package main

import (
	"fmt"
	"go/ast"
	"go/token"
)

func (o *outliner) arms(statement ast.Stmt) []*outlineArm {
	switch node := statement.(type) {
	case *ast.LabeledStmt:
		return o.arms(node.Stmt)
	case *ast.BlockStmt:
		return []*outlineArm{o.block("block", node)}
	case *ast.IfStmt:
		return o.armsOfIf(node)
	case *ast.RangeStmt:
		sense, excuse := choose(o.reportsErrors(node), "anomaly", "expected"), " gave nothing to loop over"
		return []*outlineArm{o.explain(o.block("loop", node.Body), node.X, sense, o.file.quoted(node.X)+excuse)}
	case *ast.ForStmt:
		if node.Cond == nil {
			return []*outlineArm{o.block("loop", node.Body)}
		}
		return []*outlineArm{o.explain(o.block("loop", node.Body), node.Cond, "expected", o.file.quoted(node.Cond)+" was never true")}
	case *ast.SwitchStmt:
		if node.Tag == nil {
			return o.armsOfSwitch(nil, node.Body)
		}
		return o.armsOfSwitch(node.Tag, node.Body)
	case *ast.TypeSwitchStmt:
		return o.armsOfSwitch(node.Assign, node.Body)
	case *ast.SelectStmt:
		return o.armsOfSelect(node)
	}
	return nil
}

// reportsErrors is true of a loop over errors that the test has gathered, or that it requires to be nil.
func (o *outliner) reportsErrors(loop *ast.RangeStmt) bool {
	denies := false
	each(loop.Body, func(call *ast.CallExpr) { denies = denies || isOneOf(lastName(call), "NoError Nil NotErrorIs") })
	call, ok := o.resolved(loop.X).(*ast.CallExpr)
	return (o.isError(loop.Key) || o.isError(loop.Value)) && (denies || !ok || !o.callsSubject(call))
}

func (o *outliner) branch(target *outlineArm, condition ast.Expr, holds bool) *outlineArm {
	if o.meansPresence(condition, holds) && !o.isTypeTest(condition) {
		each(condition, func(name *ast.Ident) { o.Present[target.Probe] = append(o.Present[target.Probe], name.Name) })
	}
	target.Judges = o.judges(condition, holds)
	excuse := o.file.quoted(condition) + choose(holds, " was never true", " was always true")
	return o.explain(target, condition, o.sense(condition, holds), excuse)
}

func (o *outliner) armsOfIf(node *ast.IfStmt) []*outlineArm {
	then, otherwise := o.block("branch", node.Body), &outlineArm{Kind: "branch", Probe: o.probes.next()}
	switch other := node.Else.(type) {
	case *ast.BlockStmt:
		otherwise = o.block("branch", other)
	case *ast.IfStmt:
		o.file.insert(other.Pos(), "{ ")
		o.file.wrap(other, "", " }")
		otherwise = o.list("branch", other.Pos(), []ast.Stmt{other})
	}
	failures := o.failuresIn(then.Steps)
	for _, index := range failures {
		o.guards[index] = node
		o.allowForcing(index, node.Cond)
	}
	both, ok := node.Cond.(*ast.BinaryExpr)
	if ok && both.Op == token.LAND && len(failures) > 0 && node.Else == nil && o.isPrecondition(both.X, both.Y) {
		return []*outlineArm{o.splitGuard(both, then)}
	}
	return []*outlineArm{o.branch(then, node.Cond, true), o.branch(otherwise, node.Cond, false)}
}

// allowForcing covers panics only: nothing can stop a failure that is reported to the testing.T.
func (o *outliner) allowForcing(index int, condition ast.Expr) {
	if call, ok := o.statements[index].(*ast.ExprStmt); ok && lastName(call.X) == "panic" {
		o.Forcings[index] = o.probes.next()
		o.file.wrap(condition, "(", fmt.Sprintf(") == (0 == 0) || _tc.Active == %d", o.Forcings[index]))
	}
}

// isPrecondition tells whether `first && second` means "if first, then check second".
func (o *outliner) isPrecondition(first, second ast.Expr) bool {
	comparison, ok := first.(*ast.BinaryExpr)
	succeeded := ok && comparison.Op == token.EQL && o.isError(comparison.X) && isNothing(comparison.Y)
	return (succeeded || o.sense(first, true) == "expected") && o.judges(second, true) == "mismatch"
}

func (o *outliner) isTypeTest(condition ast.Expr) bool {
	_, isAssertion := o.resolved(condition).(*ast.TypeAssertExpr)
	return isAssertion || lastName(condition) == "As"
}

// splitGuard outlines `if a && b` as one `if` inside another.
func (o *outliner) splitGuard(both *ast.BinaryExpr, then *outlineArm) *outlineArm {
	probe := o.probes.next()
	o.file.insert(both.Y.Pos(), fmt.Sprintf("_tc.At(%d) == (0 == 0) && ", probe))
	inner := &step{Line: o.file.line(both.Y.Pos()), Probe: probe, Arms: []*outlineArm{o.branch(then, both.Y, true)}}
	outer := o.branch(&outlineArm{Kind: "branch", Probe: probe, Steps: []*step{inner}}, both.X, true)
	// Unless it is a test of a type, the first half may itself describe the fault.
	if outer.Sense == "expected" && !o.isTypeTest(both.X) {
		outer.Sense = "neutral"
	}
	return outer
}

func (o *outliner) armsOfSwitch(tag ast.Node, body *ast.BlockStmt) (arms []*outlineArm) {
	for _, statement := range body.List {
		clause := statement.(*ast.CaseClause)
		target := o.list("branch", clause.Colon+1, clause.Body)
		switch {
		case clause.List == nil:
			target.Excuse = "the default case was never taken"
		case tag == nil:
			o.branch(target, clause.List[0], true)
		default:
			o.explain(target, tag, "expected", fmt.Sprintf("the case %s was never taken", o.file.quoted(clause.List[0])))
		}
		arms = append(arms, target)
	}
	return arms
}

func (o *outliner) armsOfSelect(node *ast.SelectStmt) (arms []*outlineArm) {
	for _, statement := range node.Body.List {
		clause := statement.(*ast.CommClause)
		target := o.list("branch", clause.Colon+1, clause.Body)
		target.Excuse = "that case of the `select` was never taken"
		if receive, ok := clause.Comm.(*ast.AssignStmt); ok && !o.isError(receive.Lhs[0]) {
			o.explain(target, receive.Rhs[0], "neutral", o.file.quoted(receive.Rhs[0])+" never gave a value")
		}
		arms = append(arms, target)
	}
	return arms
}
