package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// assertion lowers one of testify's, given the arguments after `t`.
func (l *lowering) assertion(c *ast.CallExpr, name string, arguments []ast.Expr, stops bool) node {
	at := l.span(c)
	if alwaysFails(name, arguments) {
		return fail(at, l.expressions(arguments), stops)
	}
	if mistake := l.settledByTypes(at, name, arguments); mistake != nil {
		return mistake
	}
	if strings.HasPrefix(name, "Panics") {
		if block := l.panickingBlock(c, arguments); block != nil {
			return block
		}
	}
	var holds, message node
	if len(arguments) > 0 && !c.Ellipsis.IsValid() {
		holds = l.unaryAssertion(name, arguments[0])
	}
	if holds == nil && len(arguments) > 1 {
		holds = l.binaryAssertion(name, arguments[0], arguments[1])
	}
	if holds == nil {
		holds = other(mapped(arguments, func(e ast.Expr) node {
			if literal, ok := e.(*ast.FuncLit); ok {
				return l.closure(literal, strings.Contains(name, "Panics"))
			}
			return l.expression(e)
		})...)
	}
	if (name == "True" || name == "False") && len(arguments) == 2 {
		message = l.expression(arguments[1])
	}
	return check(at, holds, stops, message)
}

func alwaysFails(name string, arguments []ast.Expr) bool {
	if name == "Fail" || name == "FailNow" || len(arguments) == 0 {
		return strings.HasPrefix(name, "Fail")
	}
	return name == "True" && isNamed(arguments[0], "false") || name == "False" && isNamed(arguments[0], "true")
}

// settledByTypes finds an assertion that holds for all values of its operands' types.
func (l *lowering) settledByTypes(at span, name string, arguments []ast.Expr) node {
	if name == "NotEqual" && len(arguments) >= 2 {
		if e := comparedWithNil(&ast.BinaryExpr{X: arguments[0], Op: token.NEQ, Y: arguments[1]}, token.NEQ); e != nil {
			return l.settledByTypes(at, "NotNil", append([]ast.Expr{e}, arguments[2:]...))
		}
		if a, b, differ := l.differInType(arguments[0], arguments[1]); differ {
			return misuse(at, "mismatched-types", l.expressions(arguments), a, b)
		}
	}
	if name == "NotNil" && len(arguments) > 0 && isNeverNil(l.typeOf(arguments[0])) && !isReceive(arguments[0]) {
		return misuse(at, "never-nil", l.expressions(arguments), typeName(l.typeOf(arguments[0])))
	}
	return nil
}

// panickingBlock lowers `assert.Panics(t, func() {…})` as a block that must throw, if the function has checks of its own.
func (l *lowering) panickingBlock(c *ast.CallExpr, arguments []ast.Expr) node {
	leaves := func(n ast.Node) bool { _, isDefer := n.(*ast.DeferStmt); return isDefer || isReturn(n) }
	for _, argument := range arguments {
		literal, ok := argument.(*ast.FuncLit)
		if ok && len(literal.Body.List) > 1 && containsCall(literal, l.mayFail) && !contains(literal, leaves) {
			header, body := l.source.between(c.Pos(), literal.Type.End()), l.body(literal.Type, literal.Body, true)
			return node{"Scope", header, check(l.span(c), other(), false, nil), body, "", "yes"}
		}
	}
	return nil
}

func (l *lowering) unaryAssertion(name string, e ast.Expr) node {
	t := l.typeOf(e)
	if _, isTuple := t.(*types.Tuple); isTuple {
		return nil
	}
	switch name {
	case "True":
		return l.expression(e)
	case "False":
		return not(l.expression(e))
	case "Condition", "Eventually":
		if answer := soleResult(e); answer != nil {
			return l.expression(answer)
		}
	case "NoError":
		return l.nilTest("==", e)
	case "Error":
		return l.nilTest("!=", e)
	case "Nil", "NotNil":
		return negatedIf(name == "NotNil", l.isNil(e))
	case "Positive":
		return compare(">", l.expression(e), constant(0), false)
	case "Negative":
		return compare("<", l.expression(e), constant(0), false)
	case "Empty", "NotEmpty", "Zero", "NotZero":
		if isContainer(t) && strings.HasSuffix(name, "Empty") {
			return negatedIf(name == "NotEmpty", compare("==", l.lengthOf(e), constant(0), false))
		}
		if kindOf(t) != "" {
			return negatedIf(strings.HasPrefix(name, "Not"), compare("==", l.expression(e), zeroOf(t), false))
		}
	}
	return nil
}

// isNil is testify's notion, which also looks inside an interface.
func (l *lowering) isNil(e ast.Expr) node {
	if t := l.typeOf(e); is[*types.Interface](t) && !isError(t) {
		return compare("is", other(l.expression(e)), constant(nil), false)
	}
	return l.nilTest("==", e)
}

func negatedIf(negated bool, holds node) node {
	if negated {
		return not(holds)
	}
	return holds
}

var orderings = map[string]string{"Greater": ">", "GreaterOrEqual": ">=", "Less": "<", "LessOrEqual": "<="}

func (l *lowering) binaryAssertion(name string, a, b ast.Expr) node {
	if op, ok := orderings[name]; ok {
		return l.comparison(op, a, b)
	}
	switch name {
	case "Equal", "EqualValues", "Exactly", "EqualExportedValues":
		return l.deepEqual(a, b)
	case "NotEqual", "NotEqualValues":
		return not(l.deepEqual(a, b))
	case "Same", "NotSame":
		return negatedIf(name == "NotSame", l.comparison("==", a, b))
	case "ErrorIs", "NotErrorIs":
		return negatedIf(name == "NotErrorIs", l.errorsIs(a, b))
	case "Len":
		if t := l.typeOf(a); isContainer(t) || kindOf(t) == "str" {
			return compare("==", l.lengthOf(a), l.expression(b), true)
		}
	case "Contains":
		if l.kind(a) == "str" {
			return l.substring(a, b)
		}
	case "InDelta":
		// It takes two NaNs for equal.
		return either(compare("==", l.expression(a), l.expression(b), true), otherOfKind("bool"))
	case "ElementsMatch", "Subset", "WithinDuration", "IsType":
		return l.sameContents(a, b)
	}
	return nil
}
