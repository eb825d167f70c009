package main

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"
)

var expectsError = regexp.MustCompile(`Err|Fail|Invalid|Reject|Refuse|Bad|Malformed|Missing|Denie|NotFound|Unknown`)

// unforcedError finds `if err != nil && err.Error() != want {…}` where nothing fails when err is nil.
func (l *lowering) unforcedError(s *ast.IfStmt) []node {
	conditions := chain(s.Cond, token.LAND)
	err := comparedWithNil(conditions[0], token.NEQ)
	if s.Else != nil || err == nil || l.local(err) == nil || !isError(l.typeOf(err)) {
		return nil
	}
	var inspection ast.Node
	if len(conditions) == 2 && containsCall(s.Body, l.mayFail) && l.demandsError(conditions[1], err) {
		inspection = conditions[1]
	} else if len(conditions) == 1 && len(s.Body.List) > 0 && l.onlyInspects(s.Body.List, err) {
		inspection = s.Body
	}
	if inspection == nil || !l.isOnlyLookAt(s, err) || !l.isExpected(s, inspection) {
		return nil
	}
	return []node{misuse(l.span(s.Cond), "unforced-error", nil, lastName(err))}
}

// demandsError is true of a condition that holds when the error is not a certain one.
func (l *lowering) demandsError(condition, err ast.Expr) bool {
	switch condition := ast.Unparen(condition).(type) {
	case *ast.BinaryExpr:
		return condition.Op == token.NEQ && mentions(condition, lastName(err))
	case *ast.UnaryExpr:
		return condition.Op == token.NOT && mentions(condition, lastName(err))
	}
	return false
}

// onlyInspects is true of statements that each check which error it is.
func (l *lowering) onlyInspects(list []ast.Stmt, err ast.Expr) bool {
	for _, s := range list {
		switch s := s.(type) {
		case *ast.IfStmt:
			about := s.Init != nil && mentions(s.Init, lastName(err)) && s.Else == nil
			if !about && (s.Else != nil || !l.demandsError(s.Cond, err)) || !containsCall(s.Body, l.mayFail) {
				return false
			}
		case *ast.ExprStmt:
			c, ok := s.X.(*ast.CallExpr)
			if !ok || !mentions(c, lastName(err)) {
				return false
			}
			to := l.target(c.Fun)
			if testifyPart(to.owner) == "" || !inspectsError[strings.TrimSuffix(to.name, "f")] {
				return false
			}
		default:
			return false
		}
	}
	return true
}

var inspectsError = set("Equal", "EqualError", "ErrorIs", "ErrorAs", "ErrorContains", "Contains", "Regexp", "IsType")

// isOnlyLookAt reports whether the statement is all that reads the error, and its call gave nothing else to check.
func (l *lowering) isOnlyLookAt(s *ast.IfStmt, err ast.Expr) bool {
	var source *ast.AssignStmt
	until, written := l.syntax().End(), map[ast.Expr]bool{}
	each(l.syntax(), func(assignment *ast.AssignStmt) {
		for _, target := range assignment.Lhs {
			if written[target] = true; l.local(target) != l.local(err) {
				continue
			}
			if assignment.Pos() < s.Cond.Pos() {
				source = assignment
			} else {
				until = min(until, assignment.Pos())
			}
		}
	})
	if source == nil {
		return false
	}
	for _, target := range source.Lhs {
		if !isNamed(target, "_") && l.local(target) != l.local(err) {
			return false
		}
	}
	return !contains(l.syntax(), func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		return ok && source.End() <= id.Pos() && id.Pos() < until && !encloses(s, id.Pos()) && l.local(id) == l.local(err)
	})
}

// isExpected tells an error that the test is about from one that it tolerates, as in `err != nil && err != io.EOF`.
func (l *lowering) isExpected(s *ast.IfStmt, inspection ast.Node) bool {
	namesExpectation := contains(inspection, func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		return ok && (strings.HasPrefix(id.Name, "want") || strings.HasPrefix(id.Name, "expect"))
	})
	readsMessage := containsCall(inspection, func(c *ast.CallExpr) bool {
		name := lastName(c.Fun)
		return name == "Error" && len(c.Args) == 0 || name == "EqualError" || name == "ErrorContains"
	})
	saysWanted := contains(s.Body, func(n ast.Node) bool {
		literal, ok := n.(*ast.BasicLit)
		return ok && saysWant.MatchString(literal.Value) && !tolerates.MatchString(literal.Value)
	})
	isSoleCheck := !l.mayFailOutside(s)
	return namesExpectation || readsMessage && isSoleCheck ||
		expectsError.MatchString(l.name) && (readsMessage || saysWanted || isSoleCheck) || saysWanted && readsMessage
}

var (
	saysWant  = regexp.MustCompile(`(?i)\b(want|expected|wrong)`)
	tolerates = regexp.MustCompile(`(?i)\b(nil|or)\b`)
)
