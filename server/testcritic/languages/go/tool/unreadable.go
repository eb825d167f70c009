package main

import (
	"go/ast"
	"go/types"
	"regexp"
)

var (
	checkName       = regexp.MustCompile(`^(?i:must|check|assert|expect|verify|require|ensure)([A-Z_\d]|$)`)
	assertingOwners = set("assert", "require", "must", "should", "quicktest", "qt", "is", "test", "td", "verify", "expect")
)

// unreadableCall lowers a call that may hold a check, in code that is not at hand. It is nil for any other call.
func (l *lowering) unreadableCall(c *ast.CallExpr, to target) node {
	isRead := to.function != nil && !isAbstract(to.function)
	if _, isLiteral := l.origin(c.Fun).(*ast.FuncLit); isRead || isLiteral {
		return nil
	}
	givenHandle, isUnresolved := l.givesHandle(c, target{}), to.function == nil && to.name != ""
	if isUnresolved && l.looksLikeAssertion(to, givenHandle) {
		return check(l.span(c), other(l.operands(c, to)...))
	}
	if givenHandle || isUnresolved && l.mayCheckUnseen(c, to) {
		doubt := unknown(l.span(c), "`"+types.ExprString(c.Fun)+"`, whose code cannot be read")
		return otherOfKind(l.kind(c), fallback(doubt), l.plainCall(c, to))
	}
	return nil
}

// mayCheckUnseen goes by the name of a function that is not declared, or of a method on a value of an unknown type.
func (l *lowering) mayCheckUnseen(c *ast.CallExpr, to target) bool {
	if l.dropped == c && l.inner != nil {
		// Any code can fail a spec.
		return true
	}
	if to.receiver == nil {
		return (to.owner == "" || knownPath(to.owner) != "" || importsAmbient(l.source.tree)) && checkName.MatchString(to.name)
	}
	_, isFailure := stopsTest[to.name]
	isMessageOfError := to.name == "Error" && len(c.Args) == 0
	return isFailure && !isMessageOfError || l.isOnSuite(to.receiver)
}

// looksLikeAssertion knows the habits of other assertion libraries: `assert.Equal(t, …)`, `is.New(t).True(…)`.
func (l *lowering) looksLikeAssertion(to target, givenHandle bool) bool {
	if to.receiver == nil {
		isNamedSo := assertingOwners[usualName(to.owner)] || to.owner != "" && checkName.MatchString(to.name)
		return givenHandle && to.name != "New" && isNamedSo
	}
	if !assertionNames[to.name] && !checkName.MatchString(to.name) && !stopsTest[to.name] && to.name != "NoErr" {
		return false
	}
	made, isMade := l.origin(to.receiver).(*ast.CallExpr)
	return givenHandle || l.isOnSuite(to.receiver) || isMade && l.givesHandle(made, target{})
}
