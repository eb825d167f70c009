package main

import (
	"go/ast"
	"go/types"
	"slices"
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
		return check(l.span(c), other(l.operands(c, to)...))
	}
	for _, lower := range []func(*ast.CallExpr, target) node{
		l.throughThrowaway, l.handleCall, l.mockCall, l.testifyCall, l.matcherCall, l.assertionCall,
		l.libraryCall, l.helperCall, l.unreadableCall,
	} {
		if lowered := lower(c, to); lowered != nil {
			return lowered
		}
	}
	return l.plainCall(c, to)
}

func (l *lowering) plainCall(c *ast.CallExpr, to target) node {
	if to.function != nil && signatureOf(to.function).TypeParams() != nil {
		// Generic code may call the methods of whatever it is given.
		return call(l.span(c), nil, l.values(c.Args), l.kind(c))
	}
	if to.name != "" {
		return &Call{Span: l.span(c), Arguments: l.operands(c, to), Kind: l.kind(c), Pure: l.isPure(to), Prepares: l.role(to) == "prepares"}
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
	if basic, ok := to.Underlying().(*types.Basic); ok && basic.Kind() == types.Int64 && l.isLength(c.Args[0]) {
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
		return &Call{Span: l.span(c), Arguments: l.expressions(c.Args), Kind: "uint", Pure: name != "copy"}
	case name == "new":
		return built("object", l.expression(first))
	case name == "make" && (is[*types.Map](t) || is[*types.Slice](t) && len(c.Args) > 1 && l.isZero(c.Args[1])):
		return sized(0, l.expressions(c.Args[1:])...)
	case name == "make" && is[*types.Chan](t):
		return built("object", l.expressions(c.Args[1:])...)
	}
	return &Call{Span: l.span(c), Arguments: l.arguments(c), Kind: l.kind(c), Pure: !changingBuiltins[name]}
}

// callsBuiltin is false where a declaration hides the built-in function of that name.
func (l *lowering) callsBuiltin(e ast.Expr, name string) bool {
	c, ok := e.(*ast.CallExpr)
	if !ok || !isNamed(c.Fun, name) {
		return false
	}
	object := l.object(c.Fun.(*ast.Ident))
	return object == nil || object.Parent() == types.Universe
}

var changingBuiltins = set("delete", "clear", "close")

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

// ignoresResults reports whether a call runs a function that it is given for a panic, or to measure it.
func (l *lowering) ignoresResults(c *ast.CallExpr) bool {
	if helper := l.doc.testFunction(l.target(c.Fun).function); helper != nil {
		return containsCall(helper.function, func(inner *ast.CallExpr) bool {
			return helper.isRecover(inner) || helper.roleOfCall(inner) == "measures"
		})
	}
	return l.roleOfCall(c) == "measures"
}

func (l *lowering) arguments(c *ast.CallExpr) []node {
	signature, _ := l.typeOf(c.Fun).Underlying().(*types.Signature)
	lowered := make([]node, len(c.Args))
	for i, argument := range c.Args {
		if literal, ok := argument.(*ast.FuncLit); ok && l.ignoresResults(c) {
			lowered[i] = l.closure(literal, true)
			continue
		}
		lowered[i] = l.valueAs(argument, parameterType(signature, i, c.Ellipsis.IsValid()))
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
	if to.function == nil || l.onlyPrepares(c, to) {
		return nil
	}
	helper := l.helperFor(c.Fun, to.function, l.givesHandle(c, to) || isSubtest(l.typeOf(c)))
	if helper == nil {
		return nil
	}
	operands := l.operands(c, to)
	if !l.runsAsWritten(c, to) {
		if found, _ := l.doc.locate(to.function); l.doc.hasVariants(found) && l.doc.takesHandle(to.function) {
			doubt := unknown(l.span(c), "`"+to.name+"`, which has another body under other build tags")
			operands = append(operands, fallback(doubt))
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

// onlyPrepares is true of `mustDecode("00ff")`: it may panic, but never because of the code under test.
func (l *lowering) onlyPrepares(c *ast.CallExpr, to target) bool {
	isVariable := func(e ast.Expr) bool { return l.info.Types[e].Value == nil || !l.isLiteral(e) }
	if to.receiver != nil || len(c.Args) == 0 || l.dropped == c || slices.ContainsFunc(c.Args, isVariable) {
		return false
	}
	helper := l.doc.testFunction(to.function)
	return helper != nil && !contains(helper.function, helper.reachesProject)
}

// reachesProject reports whether a name leads to the project's code, or to a package that reads what that code has made.
func (l *lowering) reachesProject(n ast.Node) bool {
	id, isName := n.(*ast.Ident)
	if !isName || l.info.Defs[id] != nil || id == l.function.Name || id.Name == "_" {
		return false
	}
	object := l.info.Uses[id]
	if _, isImport := object.(*types.PkgName); object == nil || isImport {
		return !isImport
	}
	if object.Pkg() == nil || encloses(l.function, object.Pos()) {
		return false
	}
	owner := object.Pkg().Path()
	p, _ := l.doc.home(object)
	observes := slices.ContainsFunc(symbolTable.ObservingPackages, func(root string) bool { return isBelow(owner, root) })
	return p == nil || !l.doc.isLibrary(p) || l.isUnderTest(owner) || observes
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
