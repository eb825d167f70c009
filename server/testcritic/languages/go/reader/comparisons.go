package main

import (
	"go/ast"
	"go/types"
)

// comparison lowers Go's own operators.
func (l *lowering) comparison(op string, left, right ast.Expr) node {
	if isNamed(left, "nil") {
		left, right = right, left
	}
	if isNamed(right, "nil") {
		return l.nilTest(op, left)
	}
	if inLeft, inRight := l.convertedAlike(left, right); inLeft != nil {
		if op == "==" {
			return l.sameContents(inLeft, inRight, true)
		} else if op == "!=" {
			return not(l.sameContents(inLeft, inRight, true))
		}
	}
	a, b := l.expression(left), l.expression(right)
	if l.boxes(l.typeOf(left), l.typeOf(right)) || l.boxes(l.typeOf(right), l.typeOf(left)) {
		return compare(op, other(a), other(b), false)
	}
	return compare(op, a, b, isReflexive(l.typeOf(left)) && isReflexive(l.typeOf(right)))
}

func (l *lowering) nilTest(op string, e ast.Expr) node {
	value := l.expression(e)
	if isContainer(l.typeOf(e)) {
		// The form has one empty list, where Go has a nil one too.
		value = other(value)
	}
	if op == "==" {
		return compare("is", value, constant(nil), false)
	}
	return compare("is not", value, constant(nil), false)
}

// convertedAlike returns a and b for `string(a)` and `string(b)`, where both are slices.
func (l *lowering) convertedAlike(left, right ast.Expr) (ast.Expr, ast.Expr) {
	converted := func(e ast.Expr) ast.Expr {
		if c, ok := e.(*ast.CallExpr); ok && isNamed(c.Fun, "string") && len(c.Args) == 1 && is[*types.Slice](l.typeOf(c.Args[0])) {
			return c.Args[0]
		}
		return nil
	}
	if a, b := converted(left), converted(right); a != nil && b != nil {
		return a, b
	}
	return nil, nil
}

// deepEqual lowers `reflect.DeepEqual` and its like. For numbers and strings of one type it is `==`.
func (l *lowering) deepEqual(left, right ast.Expr) node {
	a, b := types.Default(l.typeOf(left)), types.Default(l.typeOf(right))
	if kindOf(a) != "" && types.Identical(a, b) {
		return l.comparison("==", left, right)
	}
	if isNamed(left, "nil") && is[*types.Interface](b) || isNamed(right, "nil") && is[*types.Interface](a) {
		return l.comparison("==", left, right)
	}
	if isNamed(left, "nil") || isNamed(right, "nil") || kindOf(a) != "" || kindOf(b) != "" {
		return compare("==", other(l.expression(left)), other(l.expression(right)), false)
	}
	return l.sameContents(left, right, isReflexive(a))
}

// sameContents holds if both are one value. Contents change, so nothing else follows from it or from its opposite.
func (l *lowering) sameContents(left, right ast.Expr, reflexive bool) node {
	a, b := l.expression(left), l.expression(right)
	return either(compare("==", a, b, reflexive), otherOfKind("bool"))
}

// differInType reports whether two values have concrete types that differ, so that they are never deeply equal.
func (l *lowering) differInType(left, right ast.Expr) (a, b string, differ bool) {
	describe := func(e ast.Expr) string {
		t := types.Unalias(types.Default(l.typeOf(e)))
		if isNamed(e, "nil") || holds(t, isUnknown) || is[*types.Interface](t) {
			return ""
		}
		return types.TypeString(t, (*types.Package).Name)
	}
	a, b = describe(left), describe(right)
	identical := types.Identical(types.Default(l.typeOf(left)), types.Default(l.typeOf(right)))
	return a, b, a != "" && b != "" && a != b && !identical
}
