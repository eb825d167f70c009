package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

func (l *lowering) isExhausted(e ast.Expr) bool { return slices.Contains(l.exhausted, l.local(e)) }

// leftEmpty returns what has no elements once control gets past a statement, and can never get any.
func (l *lowering) leftEmpty(s ast.Stmt) ast.Expr {
	switch s := s.(type) {
	case *ast.RangeStmt:
		if is[*types.Chan](l.typeOf(s.X)) && !contains(s.Body, isBreak) {
			return s.X
		}
	case *ast.ForStmt:
		if scanner := l.scannerOf(s.Cond); scanner != nil && !contains(s.Body, isBreak) && l.isOnlyScanned(scanner) {
			return scanner
		}
	default:
		if e := l.provenEmpty(s); e != nil && is[*types.Slice](l.typeOf(e)) {
			return e
		}
	}
	return nil
}

func isBreak(n ast.Node) bool {
	jump, ok := n.(*ast.BranchStmt)
	return ok && jump.Tok == token.BREAK
}

func (l *lowering) scannerOf(condition ast.Expr) ast.Expr {
	if c, ok := condition.(*ast.CallExpr); ok && l.isLibraryCall(c, "bufio.Scanner.Scan") {
		return l.target(c.Fun).receiver
	}
	return nil
}

// A split function of one's own can stop a scanner that has input left, and `*scanner = …` starts it anew.
func (l *lowering) isOnlyScanned(scanner ast.Expr) bool {
	made, ok := l.origin(scanner).(*ast.CallExpr)
	isReplaced := strings.Contains(string(l.text()), "*"+lastName(scanner)+" =")
	return ok && l.isLibraryCall(made, "bufio.NewScanner") && !mentions(l.syntax(), "Split") && !isReplaced
}

// provenEmpty is x for `require.Empty(t, x)` and `if len(x) != 0 { t.Fatal(…) }`.
func (l *lowering) provenEmpty(s ast.Stmt) ast.Expr {
	if c := callOf(s); c != nil {
		to := l.target(c.Fun)
		arguments := afterHandle(c, to)
		demandsNone := to.name == "Empty" && len(arguments) > 0 || to.name == "Len" && len(arguments) > 1 && l.isZero(arguments[1])
		if testifyPart(to.owner) == "require" && demandsNone {
			return arguments[0]
		}
	}
	if guard, ok := s.(*ast.IfStmt); ok && l.endsTest(guard.Body) {
		if test, ok := guard.Cond.(*ast.BinaryExpr); ok && (test.Op == token.NEQ || test.Op == token.GTR) && l.isZero(test.Y) {
			if c, ok := test.X.(*ast.CallExpr); ok && isNamed(c.Fun, "len") && len(c.Args) == 1 {
				return c.Args[0]
			}
		}
	}
	return nil
}

// A block that does more than fail, such as one that checks each element, may be left in another way.
func (l *lowering) endsTest(body *ast.BlockStmt) bool {
	c := finalCall(body)
	return c != nil && len(body.List) == 1 && l.isHandleMethod(l.target(c.Fun)) && stopsTest[l.target(c.Fun).name]
}
