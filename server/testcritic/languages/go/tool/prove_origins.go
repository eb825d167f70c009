package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// origins knows where the values in one test come from. It ignores the order of statements, so a variable has the
// origins of all that it is ever given.
type origins struct {
	*project
	info *types.Info
	body *ast.BlockStmt
	// What each variable is given. For several results of one call, each has the call.
	values map[types.Object][]ast.Expr
	// Variables that the code under test fills: a callback's parameters, and what is handed to it.
	filled map[types.Object]bool
	ranged map[types.Object]bool
}

func newOrigins(p *project, info *types.Info, body *ast.BlockStmt) *origins {
	o := &origins{p, info, body, map[types.Object][]ast.Expr{}, map[types.Object]bool{}, map[types.Object]bool{}}
	each(body, func(node *ast.AssignStmt) { o.give(node.Lhs, node.Rhs) })
	each(body, func(node *ast.ValueSpec) {
		for index, name := range node.Names {
			o.give([]ast.Expr{name}, node.Values[min(index, max(0, len(node.Values)-1)):])
		}
	})
	each(body, func(node *ast.RangeStmt) {
		o.give([]ast.Expr{node.Key, node.Value}, []ast.Expr{node.X})
		o.ranged[o.variable(node.Key)], o.ranged[o.variable(node.Value)] = true, true
	})
	each(body, func(node *ast.FuncLit) {
		each(node.Type.Params, func(name *ast.Ident) { o.filled[o.info.Defs[name]] = name.Name != "t" })
	})
	each(body, o.noteHanded)
	delete(o.values, nil)
	delete(o.filled, nil)
	return o
}

func (o *origins) give(targets, values []ast.Expr) {
	for index, target := range targets {
		if len(values) > 0 {
			o.values[o.variable(target)] = append(o.values[o.variable(target)], values[min(index, len(values)-1)])
		}
	}
}

// variable is the test's own variable that an expression starts from, or nil.
func (o *origins) variable(node ast.Expr) types.Object {
	name := firstIdentifier(node)
	if name == nil {
		return nil
	}
	if found, ok := o.info.ObjectOf(name).(*types.Var); ok && o.body.Pos() <= found.Pos() && found.Pos() < o.body.End() {
		return found
	}
	return nil
}

// noteHanded leaves out the rows of the test's table, which the code under test hardly changes.
func (o *origins) noteHanded(call *ast.CallExpr) {
	if !o.callsSubject(call) {
		return
	}
	for _, part := range append([]ast.Expr{call.Fun}, call.Args...) {
		_, isField := ast.Unparen(part).(*ast.SelectorExpr)
		if variable := o.variable(part); !o.ranged[variable] && (part == call.Fun || !isField) {
			o.filled[variable] = true
		}
	}
}

// callsSubject is true of test helpers too, since most of them call the code under test.
func (o *origins) callsSubject(call *ast.CallExpr) bool {
	callee := call.Fun
	if generic, ok := callee.(*ast.IndexExpr); ok {
		callee = generic.X
	}
	name := lastIdentifier(callee)
	if name == nil {
		return false
	}
	function, ok := o.info.Uses[name].(*types.Func)
	return ok && o.declares(function)
}

// definition is the one value that a plain variable is ever given, or nil.
func (o *origins) definition(node ast.Expr) ast.Expr {
	variable := o.variable(node)
	if _, isPlain := ast.Unparen(node).(*ast.Ident); isPlain && len(o.values[variable]) == 1 && !o.ranged[variable] {
		return ast.Unparen(o.values[variable][0])
	}
	return nil
}

func (o *origins) resolved(node ast.Expr) ast.Expr {
	if value := o.definition(node); value != nil {
		return value
	}
	return ast.Unparen(node)
}

// trail is what a value rests on.
type trail struct {
	subject bool
	// A listing of a folder.
	files bool
	// Every name on the way, and in the functions that it calls. They may show that the platform decides.
	names map[string]bool
}

func (o *origins) trailOf(node ast.Node) trail {
	found := trail{names: map[string]bool{}}
	o.follow(node, &found, map[types.Object]bool{})
	return found
}

func (o *origins) follow(root ast.Node, found *trail, seen map[types.Object]bool) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CompositeLit, *ast.FuncLit:
			return false
		case *ast.CallExpr:
			found.subject = found.subject || o.callsSubject(node)
			found.files = found.files || isOneOf(lastName(node), "Glob ReadDir Readdirnames")
		case *ast.SelectorExpr:
			found.names[qualifiedName(node)] = true
		case *ast.Ident:
			found.names[node.Name] = true
			if object := o.info.Uses[node]; object != nil && !seen[object] {
				seen[object] = true
				o.followObject(object, found, seen)
			}
		}
		return true
	})
}

func (o *origins) followObject(object types.Object, found *trail, seen map[types.Object]bool) {
	found.subject = found.subject || o.filled[object]
	for _, value := range o.values[object] {
		o.follow(value, found, seen)
	}
	if definition := o.definitionOf(object); definition != nil {
		each(definition, func(name *ast.Ident) { found.names[name.Name] = true })
		each(definition, func(name *ast.SelectorExpr) { found.names[qualifiedName(name)] = true })
	}
}

func qualifiedName(node *ast.SelectorExpr) string {
	if lastName(node.X) == "flag" || strings.HasSuffix(node.Sel.Name, "Separator") {
		return "environ"
	}
	return lastName(node.X) + "." + node.Sel.Name
}

// sense tells what it says about the code under test that a condition is true, or with holds unset, false.
func (o *origins) sense(condition ast.Expr, holds bool) string {
	if o.meansPresence(condition, holds) && !o.isRecovery(condition) {
		return "expected"
	}
	switch node := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		if node.Op == token.NOT {
			return o.sense(node.X, !holds)
		}
	case *ast.BinaryExpr:
		return o.senseOfOperation(node, holds)
	case *ast.CallExpr:
		if isRecogniser(node) {
			return "anomaly"
		}
	case *ast.Ident:
		if _, isTypeTest := o.definition(node).(*ast.TypeAssertExpr); isTypeTest || node.Name == "ok" {
			return "anomaly"
		}
	}
	return "neutral"
}

func (o *origins) senseOfOperation(node *ast.BinaryExpr, holds bool) string {
	switch node.Op {
	case token.LAND, token.LOR:
		left, right := o.sense(node.X, holds), o.sense(node.Y, holds)
		needsBoth := (node.Op == token.LAND) == holds
		switch {
		case left == "anomaly" || right == "anomaly":
			return "anomaly"
		case left == right || needsBoth && left == "expected":
			return left
		case needsBoth:
			return right
		}
	case token.EQL, token.NEQ:
		areEqual := (node.Op == token.EQL) == holds
		if !isNothing(node.X) && !isNothing(node.Y) {
			return choose(areEqual, "expected", "anomaly")
		}
		if !areEqual && (o.isError(node.X) || isOneOf(lastName(o.resolved(node.X)), "Diff Compare Cmp") || o.isRecovery(node)) {
			return "anomaly"
		}
	}
	return "neutral"
}

func (o *origins) isRecovery(condition ast.Expr) bool {
	node, ok := ast.Unparen(condition).(*ast.BinaryExpr)
	return ok && lastName(o.resolved(node.X)) == "recover"
}

// judges tells how a failure's guard examines the code under test.
func (o *origins) judges(condition ast.Expr, holds bool) string {
	if !o.trailOf(condition).subject {
		return ""
	}
	if node, ok := ast.Unparen(condition).(*ast.BinaryExpr); ok && o.isError(node.X) && isNothing(node.Y) {
		// An error from anywhere else is one of the test's set-up.
		call, ok := o.resolved(node.X).(*ast.CallExpr)
		return choose(ok && o.callsSubject(call), "value", "")
	}
	return choose(o.sense(condition, holds) == "anomaly", "mismatch", "value")
}

// meansPresence is true where there is something, or a property holds: ok, p != nil, len(rows) > 0, cart.Full().
func (o *origins) meansPresence(condition ast.Expr, holds bool) bool {
	switch node := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		return node.Op == token.NOT && o.meansPresence(node.X, !holds)
	case *ast.BinaryExpr:
		isSomething := holds && (node.Op == token.NEQ || node.Op == token.GTR) || !holds && node.Op == token.EQL
		// A number or a text that is not zero is as often a difference.
		return isSomething && isNothing(node.Y) && !o.isError(node.X) && (lastName(node.Y) == "nil" || lastName(node.X) == "len")
	}
	return holds
}

func isRecogniser(call *ast.CallExpr) bool {
	return isOneOf(lastName(call), "Equal DeepEqual EqualFold Is As HasPrefix HasSuffix Contains MatchString")
}

func isNothing(node ast.Expr) bool {
	literal, ok := node.(*ast.BasicLit)
	return ok && (literal.Value == "0" || literal.Value == `""`) || lastName(node) == "nil"
}

// isError goes by the name only for a value whose type is unknown, as that from another module is.
func (o *origins) isError(node ast.Expr) bool {
	if t := o.info.TypeOf(node); t != nil && !isUnknown(t) {
		return types.Implements(t, errorType.Underlying().(*types.Interface))
	}
	name := strings.ToLower(lastName(node))
	return strings.HasPrefix(name, "err") || strings.HasSuffix(name, "err") || strings.HasSuffix(name, "error")
}

func choose(condition bool, one, other string) string {
	if condition {
		return one
	}
	return other
}
