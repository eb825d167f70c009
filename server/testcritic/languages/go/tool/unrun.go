package main

import (
	"bytes"
	"go/ast"
	"regexp"
	"slices"
	"strings"
)

// findUncollected gives what keeps tests from running, apart from a suite that is never used.
func (d *document) findUncollected() (found []*Uncollected) {
	for _, finder := range []string{gocheck, ginkgo} {
		first := slices.IndexFunc(d.tests, func(t *test) bool { return t.finder == finder && !t.around.isShared })
		if first >= 0 && !d.mayStart(libraries[finder].Runners) {
			found = append(found, &Uncollected{Span: d.tests[first].NameSpan, Because: "suite unused", Wanted: libraries[finder].Runners[0]})
		}
	}
	for _, top := range d.source.tree.Decls {
		function, ok := top.(*ast.FuncDecl)
		if !ok || function.Body == nil || d.testsByID[functionName(function)] != nil {
			continue
		}
		at, name := d.source.span(function.Name), function.Name.Name
		if functionName(function) == "TestMain" && function.Type.Params.NumFields() == 1 {
			if because := d.flawOfMain(d.source.declarations[name]); because != "" {
				found = append(found, &Uncollected{Span: at, Because: because, Name: name})
			}
		} else if d.lacksPrefix(function) {
			found = append(found, &Uncollected{Span: at, Because: "name", Name: name, Wanted: withPrefix(name)})
		}
	}
	return found
}

// mayStart reports whether the folder names one of a library's runners, or has a test that leaves that to another package.
func (d *document) mayStart(runners []string) bool {
	files := append(d.siblings(), d.source.file)
	for _, runner := range runners {
		call := regexp.MustCompile(`\b` + runner + `\(`)
		if slices.ContainsFunc(files, func(f *file) bool { return bytes.Contains(f.content(), []byte(runner)) && call.Match(f.content()) }) {
			return true
		}
	}
	return d.anyTestFile("func Test", func(s *source) bool {
		return slices.ContainsFunc(s.tree.Decls, func(top ast.Decl) bool {
			function, ok := top.(*ast.FuncDecl)
			isStart := ok && function.Body != nil && (isTestFunction(function) || functionName(function) == "TestMain")
			return isStart && containsCall(function.Body, s.mayCallRunner)
		})
	})
}

// mayCallRunner is true of `other.Start(t)`, and of `start(t)`, for which no table or the standard library vouches.
func (s *source) mayCallRunner(c *ast.CallExpr) bool {
	if !slices.ContainsFunc(c.Args, func(e ast.Expr) bool { return isNamed(e, "t") || isNamed(e, "m") }) {
		return lastName(c.Fun) == "Run" && s.isFrom(gocheck, c.Fun)
	}
	return !slices.ContainsFunc(s.tree.Imports, func(spec *ast.ImportSpec) bool {
		path := knownPath(importPath(spec))
		return path != "" && !isNamed(c.Fun, lastName(c.Fun)) && s.isFrom(path, c.Fun)
	})
}

var (
	isHelperName = regexp.MustCompile(`(?i:set_?up|tear_?down|clean)|^(?i:before|after|benchmark|fuzz|example|handle|assert|check|verify|expect|require|ensure|must|mock|fake|make|create|new|init|close|start|stop|reset|wait|prepare|skipIf|skipUnless|run|do)([^a-z]|$)`)
	testPrefix   = regexp.MustCompile(`^.{0,9}?(?i:test|tset|tets|tst)_?`)
)

// lacksPrefix is true of a function with checks that would be a test under another name, and that nothing names.
func (d *document) lacksPrefix(function *ast.FuncDecl) bool {
	name, suite := function.Name.Name, receiverName(function)
	isNamedSo := testPrefix.MatchString(name) || ast.IsExported(name)
	hasNeighbour := slices.ContainsFunc(d.tests, func(t *test) bool { return receiverName(t.declaration.function) == suite })
	if !isNamedSo || !hasNeighbour || function.Type.Results.NumFields() > 0 || isHelperName.MatchString(name) {
		return false
	}
	if mentions(function.Body, "Helper") || !containsCall(function.Body, looksLikeCheck) {
		return false
	}
	if suite == "" {
		return hasTestSignature(function) && !d.isUsed(name)
	}
	isLikeNeighbour := func(t *test) bool {
		return receiverName(t.declaration.function) == suite && t.finder == d.finderOf(function)
	}
	return !strings.HasPrefix(name, "Test") && slices.ContainsFunc(d.tests, isLikeNeighbour) && !d.isSelected(name)
}

func withPrefix(name string) string {
	rest := strings.TrimLeft(testPrefix.ReplaceAllString(name, ""), "_")
	first := []rune(rest + " ")[0]
	return strings.TrimSpace("Test" + strings.ToUpper(string(first)) + strings.TrimPrefix(rest, string(first)))
}

// flawOfMain gives the reason of an Uncollected for a `TestMain` that cannot report a failure, or "".
func (d *document) flawOfMain(main *declaration) string {
	l, names := d.study(located{main, d.pkg()}), main.function.Type.Params.List[0].Names
	var uses []*ast.Ident
	each(main.function.Body, func(id *ast.Ident) {
		if len(names) == 1 && l.local(id) != nil && l.local(id) == l.local(names[0]) {
			uses = append(uses, id)
		}
	})
	if len(uses) == 0 && !d.source.isConstrained() && d.anyTestFile("func Test", (*source).hasTestFunction) {
		return "never started"
	}
	if len(uses) == 1 && l.exitsRegardless(uses[0]) {
		return "result dropped"
	}
	return ""
}

func (s *source) hasTestFunction() bool {
	return slices.ContainsFunc(s.tree.Decls, func(top ast.Decl) bool {
		function, ok := top.(*ast.FuncDecl)
		return ok && isTestFunction(function)
	})
}

func (s *source) isConstrained() bool {
	header := s.textBetween(s.tree.FileStart, s.tree.Package)
	return strings.Contains(header, "//go:build") || strings.Contains(header, "// +build") || !s.file.buildsOn(host)
}

// exitsRegardless reports whether the first exit after `m.Run()` has a status of 0 that the run cannot have changed.
func (l *lowering) exitsRegardless(m *ast.Ident) bool {
	list := l.function.Body.List
	at := slices.IndexFunc(list, func(s ast.Stmt) bool { return encloses(s, m.Pos()) })
	var run, result ast.Expr
	switch s := list[at].(type) {
	case *ast.ExprStmt:
		run = s.X
	case *ast.AssignStmt:
		run, result = s.Rhs[0], s.Lhs[0]
	}
	if c, ok := run.(*ast.CallExpr); !ok || !l.isLibraryCall(c, "testing.M.Run") {
		return false
	}
	isRead := result != nil && !isNamed(result, "_")
	for _, s := range list[at+1:] {
		if statement, ok := s.(*ast.ExprStmt); ok && l.exitStatus(statement.X) != nil {
			return l.isZeroAt(l.exitStatus(statement.X))
		}
		// Code that looks at the result may exit by itself.
		if isRead && (l.local(result) == nil || contains(s, func(n ast.Node) bool { id, ok := n.(*ast.Ident); return ok && l.local(id) == l.local(result) })) && !l.onlyLogs(s) {
			return false
		}
	}
	// The last to be deferred is the first to run.
	for i := len(list) - 1; i >= 0; i-- {
		if s, ok := list[i].(*ast.DeferStmt); ok && containsCall(s, func(c *ast.CallExpr) bool { return l.exitStatus(c) != nil }) {
			return l.exitStatus(s.Call) != nil && l.isZeroAt(l.exitStatus(s.Call))
		}
	}
	return false
}

func (l *lowering) onlyLogs(s ast.Stmt) bool {
	statement, _ := s.(*ast.ExprStmt)
	return statement != nil && hasNode[*ast.CallExpr](statement) && !containsCall(s, func(c *ast.CallExpr) bool { return l.roleOfCall(c) != "prints" })
}

// exitStatus is x for `os.Exit(x)`.
func (l *lowering) exitStatus(e ast.Expr) ast.Expr {
	if c, ok := e.(*ast.CallExpr); ok && len(c.Args) == 1 && l.isLibraryCall(c, "os.Exit") {
		return c.Args[0]
	}
	return nil
}

// isZeroAt is true of 0, and of a variable that is declared so and has no other mention before e.
func (l *lowering) isZeroAt(e ast.Expr) bool {
	v, earlier := l.local(e), 0
	if v == nil {
		return l.isZero(e)
	}
	each(l.function.Body, func(id *ast.Ident) {
		if id.Pos() < e.Pos() && l.local(id) == v {
			earlier++
		}
	})
	return earlier == 1 && (v.startsZero || v.value != nil && l.isZero(v.value))
}
