package main

import (
	"go/ast"
	"go/types"
	"slices"
)

var platformPackages = set("runtime", "unsafe", "flag", "go/build", "internal/race", "internal/testenv", "internal/goarch",
	"internal/goos", "internal/goexperiment", "internal/buildcfg", "internal/platform", "internal/msan", "internal/asan")

var platformFacts = set("testing.Short", "testing.Verbose", "testing.CoverMode", "os.Getenv", "os.LookupEnv",
	"os.Getuid", "os.Geteuid", "strconv.IntSize", "math/bits.UintSize", "os.PathSeparator", "path/filepath.Separator")

// asksPlatform reports whether a condition is about the platform, a version or a mode of the run.
func (l *lowering) asksPlatform(conditions ...ast.Expr) bool {
	return slices.ContainsFunc(conditions, func(condition ast.Expr) bool { return contains(condition, l.isPlatformFact) })
}

func (l *lowering) isPlatformFact(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.StarExpr:
		// A command-line flag.
		id, ok := n.X.(*ast.Ident)
		return ok && l.local(id) == nil && kindOf(pointee(l.typeOf(id))) != ""
	case *ast.Ident:
		if origin := l.origin(n); origin != n {
			// One step only: each further one could double the work.
			return l.kind(n) != "" && contains(origin, l.namesPlatform)
		}
	}
	return l.namesPlatform(n)
}

func (l *lowering) namesPlatform(n ast.Node) bool {
	id, _ := n.(*ast.Ident)
	object := l.info.Uses[id]
	if object == nil || object.Pkg() == nil {
		return false
	}
	if _, isConstant := object.(*types.Const); isConstant && l.kind(id) == "bool" {
		return !l.isLiteral(id)
	}
	owner := object.Pkg().Path()
	return isGlobal(object) && !l.isUnderTest(owner) && (platformPackages[owner] || platformFacts[owner+"."+object.Name()])
}

// isSwitch reports whether a condition is there to be flipped by hand, as `const debug = false` is. It is not taken
// for one where it turns off all that a test checks, or where a test says `if false` itself.
func (l *lowering) isSwitch(s *ast.IfStmt) bool {
	return contains(s.Cond, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		named, isConstant := l.info.Uses[id].(*types.Const)
		if !isConstant || l.kind(id) != "bool" || named.Pkg() == nil && n != s.Cond {
			return false
		}
		return !l.isTest() || isGlobal(named) && l.mayFailOutside(s)
	})
}
