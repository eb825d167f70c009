package main

import (
	"cmp"
	"go/ast"
	"go/version"
	"slices"
)

// lateReads gives the first read of a loop's variable by a subtest that runs only after the loop, if rounds share it.
func (l *lowering) lateReads(loop ast.Stmt, body *ast.BlockStmt, declared ...ast.Expr) []node {
	language := cmp.Or(l.source.tree.GoVersion, l.pkg.module.version)
	if language == "" || version.Compare(language, "go1.22") >= 0 || version.Compare(l.pkg.module.version, "go1.22") >= 0 {
		return nil
	}
	var late []node
	each(body, func(c *ast.CallExpr) {
		subtest, wait := l.parallelSubtest(c, loop)
		if wait == nil {
			return
		}
		each(subtest, func(id *ast.Ident) {
			isShared := slices.ContainsFunc(declared, func(e ast.Expr) bool { return e != nil && l.local(id) != nil && l.local(e) == l.local(id) })
			if late == nil && id.Pos() > wait.End() && isShared {
				late = []node{&LateRead{Span: l.span(id), Name: id.Name, Wait: l.span(wait)}}
			}
		})
	})
	return late
}

// parallelSubtest takes apart `t.Run(name, func(t *testing.T) { t.Parallel(); … })`, where the parent outlives the loop.
func (l *lowering) parallelSubtest(c *ast.CallExpr, loop ast.Stmt) (subtest *ast.FuncLit, wait ast.Stmt) {
	if len(c.Args) != 2 || !l.isLibraryCall(c, "testing.T.Run") {
		return nil, nil
	}
	parent, _ := l.target(c.Fun).receiver.(*ast.Ident)
	subtest, _ = c.Args[1].(*ast.FuncLit)
	if parent == nil || subtest == nil || l.object(parent) == nil || encloses(loop, l.object(parent).Pos()) {
		return nil, nil
	}
	for _, s := range subtest.Body.List {
		if statement, ok := s.(*ast.ExprStmt); ok {
			if call, ok := statement.X.(*ast.CallExpr); ok && l.isLibraryCall(call, "testing.T.Parallel") {
				if own, ok := l.target(call.Fun).receiver.(*ast.Ident); ok && encloses(subtest, l.object(own).Pos()) {
					return subtest, s
				}
			}
		}
	}
	return nil, nil
}

func (l *lowering) lateReadsOfRange(s *ast.RangeStmt) []node {
	if rows, isWritten := l.origin(s.X).(*ast.CompositeLit); isWritten && len(rows.Elts) < 2 {
		return nil
	}
	return l.lateReads(s, s.Body, s.Key, s.Value)
}
