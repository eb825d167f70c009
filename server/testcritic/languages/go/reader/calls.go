package main

import (
	"go/ast"
	"go/types"
	"regexp"
)

func (l *lowering) call(c *ast.CallExpr) node {
	callee := l.info.Types[c.Fun]
	if callee.IsType() && len(c.Args) == 1 {
		return l.conversion(c)
	}
	if id, ok := ast.Unparen(c.Fun).(*ast.Ident); ok && len(c.Args) > 0 {
		if _, isBuiltin := l.object(id).(*types.Builtin); isBuiltin {
			return l.builtin(c, id.Name)
		}
	}
	to := l.target(c.Fun)
	if l.isDeclaredCheck(c, to) {
		return check(l.span(c), other(l.operands(c, to)...), false, nil)
	}
	for _, lower := range []func(*ast.CallExpr, target) node{
		l.throughThrowaway, l.handleCall, l.mockCall, l.testifyCall, l.libraryCall, l.helperCall, l.unreadableCall,
	} {
		if lowered := lower(c, to); lowered != nil {
			return lowered
		}
	}
	return l.plainCall(c, to)
}

func (l *lowering) plainCall(c *ast.CallExpr, to target) node {
	if to.name != "" {
		return call(l.span(c), nil, l.operands(c, to), l.kind(c))
	}
	return call(l.span(c), l.expression(c.Fun), l.arguments(c), l.kind(c))
}

func (l *lowering) conversion(c *ast.CallExpr) node {
	from, to := l.typeOf(c.Args[0]), l.typeOf(c)
	value := l.valueAs(c.Args[0], to)
	if !isUnknown(from) && types.Identical(from.Underlying(), to.Underlying()) && !is[*types.Interface](to) {
		if is[*types.Signature](to) {
			return l.exposed(c, value)
		}
		return value
	}
	return otherOfKind(l.kind(c), value)
}

func (l *lowering) builtin(c *ast.CallExpr, name string) node {
	first := c.Args[0]
	switch t := l.typeOf(first); {
	case name == "panic":
		return crash(l.span(c), l.expressions(c.Args), panicked)
	case name == "print" || name == "println":
		return l.log(c, 0)
	case name == "len" && (isContainer(t) || kindOf(t) == "str"):
		return l.lengthOf(first)
	case name == "len" || name == "cap" || name == "copy":
		return call(l.span(c), nil, l.expressions(c.Args), "uint")
	case name == "new":
		return built("object", l.expression(first))
	case name == "make" && (is[*types.Map](t) || is[*types.Slice](t) && len(c.Args) > 1 && l.isZero(c.Args[1])):
		return sized(0, l.expressions(c.Args[1:])...)
	case name == "make" && is[*types.Chan](t):
		return built("object", l.expressions(c.Args[1:])...)
	}
	return call(l.span(c), nil, l.arguments(c), l.kind(c))
}

func (l *lowering) operands(c *ast.CallExpr, to target) []node {
	if to.receiver == nil {
		return l.arguments(c)
	}
	return append([]node{l.receiver(to)}, l.arguments(c)...)
}

// A method with a pointer receiver takes the address of a variable. So may one that cannot be read.
func (l *lowering) receiver(to target) node {
	t := l.typeOf(to.receiver)
	byPointer := to.function == nil || is[*types.Pointer](signatureOf(to.function).Recv().Type())
	if byPointer && !is[*types.Pointer](t) && !is[*types.Interface](t) {
		return l.address(to.receiver)
	}
	return l.expression(to.receiver)
}

var probes = regexp.MustCompile(`(?i)panic|alloc|bench`)

func (l *lowering) arguments(c *ast.CallExpr) []node {
	signature, _ := l.typeOf(c.Fun).Underlying().(*types.Signature)
	lowered := make([]node, len(c.Args))
	for i, argument := range c.Args {
		if literal, ok := argument.(*ast.FuncLit); ok && probes.MatchString(lastName(c.Fun)) {
			lowered[i] = l.closure(literal, true)
		} else {
			lowered[i] = l.valueAs(argument, parameterType(signature, i, c.Ellipsis.IsValid()))
		}
	}
	return lowered
}

func parameterType(signature *types.Signature, index int, spread bool) types.Type {
	if signature == nil {
		return types.Typ[types.Invalid]
	}
	last := signature.Params().Len() - 1
	if signature.Variadic() && index >= last && !spread {
		return elementOf(signature.Params().At(last).Type())
	}
	return resultAt(signature.Params(), index)
}

func (l *lowering) helperCall(c *ast.CallExpr, to target) node {
	if to.function == nil {
		return nil
	}
	helper := l.helperFor(c.Fun, to.function, l.givesHandle(c, to))
	if helper == nil {
		return nil
	}
	isDropped := l.dropped == c
	operands := l.operands(c, to)
	if isDropped && l.onlyReturnsChecks(to) {
		checks := node{"Function", l.span(c), "", []string{}, []node{check(l.span(c), other(), false, nil)}}
		return call(l.span(c), nil, append(operands, l.unused(checks)), "")
	}
	if !l.runsAsWritten(c, to) {
		if found, _ := l.doc.locate(to.function); l.doc.hasVariants(found) && l.doc.takesHandle(to.function) {
			operands = append(operands, fallback(unknown(l.span(c), "`"+to.name+"`, which has another body under other build tags")))
		}
		return call(l.span(c), nil, append(operands, helper), l.kind(c))
	}
	signature := signatureOf(to.function)
	if signature.Variadic() && !c.Ellipsis.IsValid() {
		fixed := signature.Params().Len() - 1
		if signature.Recv() != nil {
			fixed++
		}
		operands = append(operands[:fixed:fixed], sized(len(operands)-fixed, operands[fixed:]...))
	}
	return call(l.span(c), helper, operands, l.kind(c))
}

// runsAsWritten reports whether the helper's body tells what this call does with these arguments.
func (l *lowering) runsAsWritten(c *ast.CallExpr, to target) bool {
	signature := signatureOf(to.function)
	expected := signature.Params().Len()
	if signature.Recv() != nil && to.receiver == nil {
		expected++
	}
	if len(c.Args) != expected && !(signature.Variadic() && len(c.Args) >= expected-1) {
		return false
	}
	for i, argument := range c.Args {
		t := l.typeOf(argument)
		// A fake `t` may record a `Fatal` and go on.
		isFake := isHandle(parameterType(signature, i, false)) && !isHandle(t)
		if _, isTuple := t.(*types.Tuple); isTuple || isFake {
			return false
		}
	}
	found, _ := l.doc.locate(to.function)
	return !l.doc.hasVariants(found)
}

var (
	checkName       = regexp.MustCompile(`^(?i:must|check|assert|expect|verify|require|ensure)([A-Z_\d]|$)`)
	assertingOwners = set("assert", "require", "must", "should", "quicktest", "qt", "is", "test", "td", "verify", "expect")
)

// unreadableCall lowers a call that may hold a check, in code that is not at hand. It is nil for any other call.
func (l *lowering) unreadableCall(c *ast.CallExpr, to target) node {
	at, callee := l.span(c), types.ExprString(c.Fun)
	isRead := to.function != nil && !isAbstract(to.function)
	if _, isLiteral := l.origin(c.Fun).(*ast.FuncLit); isRead || isLiteral {
		return nil
	}
	givenHandle := l.givesHandle(c, target{})
	if to.function == nil && l.looksLikeAssertion(to, givenHandle) {
		return check(at, other(l.operands(c, to)...), false, nil)
	}
	isUnresolved := to.function == nil && to.name != ""
	isUndeclared := isUnresolved && to.receiver == nil && to.owner == ""
	if givenHandle || isUndeclared && checkName.MatchString(to.name) || isUnresolved && l.isOnSuite(to.receiver) {
		return otherOfKind(l.kind(c), fallback(unknown(at, "`"+callee+"`, whose code cannot be read")), l.plainCall(c, to))
	}
	return nil
}

func isAbstract(function *types.Func) bool {
	receiver := signatureOf(function).Recv()
	return receiver != nil && is[*types.Interface](receiver.Type())
}

// looksLikeAssertion knows the habits of other assertion libraries: `assert.Equal(t, …)`, `is.New(t).True(…)`.
func (l *lowering) looksLikeAssertion(to target, givenHandle bool) bool {
	if to.receiver == nil {
		return givenHandle && to.name != "New" && (assertingOwners[usualName(to.owner)] || to.owner != "" && checkName.MatchString(to.name))
	}
	if !isAssertionName(to.name) && !checkName.MatchString(to.name) && to.name != "NoErr" && to.name != "Fatal" && to.name != "Fatalf" {
		return false
	}
	made, isMade := l.origin(to.receiver).(*ast.CallExpr)
	return givenHandle || l.isOnSuite(to.receiver) || isMade && l.givesHandle(made, target{})
}
