package main

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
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
	if inspection == nil {
		return nil
	}
	source := l.sourceSeenOnlyBy(s, err)
	if source == nil {
		return nil
	}
	isOtherResult := func(e ast.Expr) bool { return !isNamed(e, "_") && l.local(e) != l.local(err) }
	if !l.isExpected(s, inspection, slices.ContainsFunc(source.Lhs, isOtherResult)) {
		return nil
	}
	return []node{misuse(l.span(s.Cond), "unforced-error", nil, lastName(err))}
}

// unforcedByReturn finds the same flaw in `if err == nil { return }`, where the rest of the block inspects the error.
func (l *lowering) unforcedByReturn(first ast.Stmt, rest []ast.Stmt) []node {
	s, ok := first.(*ast.IfStmt)
	if !ok || s.Init != nil || s.Else != nil || len(rest) == 0 || comparedWithNil(s.Cond, token.EQL) == nil {
		return nil
	}
	tellsAnyone := l.reachesFailure(s.Body, map[ast.Node]bool{}) || l.writesOutside(s.Body) || l.frame.results.Len() > 0
	if tellsAnyone || !slices.ContainsFunc(s.Body.List, func(s ast.Stmt) bool { return isReturn(s) }) {
		return nil
	}
	opposite := *ast.Unparen(s.Cond).(*ast.BinaryExpr)
	opposite.Op = token.NEQ
	body := &ast.BlockStmt{Lbrace: s.End(), List: rest, Rbrace: rest[len(rest)-1].End() - 1}
	return l.unforcedError(&ast.IfStmt{If: s.If, Cond: &opposite, Body: body})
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

// sourceSeenOnlyBy returns the assignment of the error that the statement reads, unless anything else reads it too.
func (l *lowering) sourceSeenOnlyBy(s *ast.IfStmt, err ast.Expr) (source *ast.AssignStmt) {
	isError := func(e ast.Expr) bool { return l.local(e) == l.local(err) }
	until := l.syntax().End()
	each(l.syntax(), func(assignment *ast.AssignStmt) {
		if assigns := slices.ContainsFunc(assignment.Lhs, isError); assigns && assignment.Pos() < s.Cond.Pos() {
			source = assignment
		} else if assigns {
			until = min(until, assignment.Pos())
		}
	})
	readsElsewhere := func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		return ok && source.End() <= id.Pos() && id.Pos() < until && !encloses(s, id.Pos()) && isError(id)
	}
	if source == nil || contains(l.syntax(), readsElsewhere) {
		return nil
	}
	return source
}

// isExpected tells an error that the test is about from one that it tolerates, as in `err != nil && err != io.EOF`.
func (l *lowering) isExpected(s *ast.IfStmt, inspection ast.Node, keepsResults bool) bool {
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
	isNamedForError, isSoleCheck := expectsError.MatchString(l.name), !l.mayFailOutside(s)
	if keepsResults {
		// A check of another result may be what notices a success, so it takes a plain statement of the message.
		return readsMessage && (namesExpectation || isNamedForError && saysWanted)
	}
	signs := 0
	for _, sign := range []bool{isNamedForError, isSoleCheck, readsMessage, saysWanted} {
		if sign {
			signs++
		}
	}
	return namesExpectation || signs >= 2
}

var (
	saysWant  = regexp.MustCompile(`(?i)\b(want|expected|wrong)`)
	tolerates = regexp.MustCompile(`(?i)\b(nil|or)\b`)
)
