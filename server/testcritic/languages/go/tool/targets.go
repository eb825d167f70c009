package main

import (
	"go/ast"
	"go/types"
	"path"
	"strings"
)

// A target is a named function or method. It is zero for any other callee.
type target struct {
	// The import path of its package, if that is known.
	owner string
	name  string
	// Nil if its source was not read.
	function *types.Func
	receiver ast.Expr
}

func (l *lowering) target(callee ast.Expr) target {
	switch e := l.origin(callee).(type) {
	case *ast.IndexExpr:
		return l.instantiated(e.X)
	case *ast.IndexListExpr:
		return l.instantiated(e.X)
	case *ast.Ident:
		switch object := l.object(e).(type) {
		case *types.Func:
			return targetOf(object, nil)
		case nil:
			return target{owner: l.source.dotImported(e.Name), name: e.Name}
		}
	case *ast.SelectorExpr:
		return l.selected(e)
	}
	return target{}
}

func (l *lowering) instantiated(generic ast.Expr) target {
	if to := l.target(generic); to.function != nil || to.receiver == nil {
		return to
	}
	return target{}
}

func targetOf(function *types.Func, receiver ast.Expr) target {
	to := target{name: function.Name(), function: function, receiver: receiver}
	if function.Pkg() != nil {
		to.owner = function.Pkg().Path()
	}
	return to
}

func (l *lowering) selected(e *ast.SelectorExpr) target {
	function, isFunction := l.info.Uses[e.Sel].(*types.Func)
	if id, ok := e.X.(*ast.Ident); ok {
		if imported, ok := l.object(id).(*types.PkgName); ok {
			return target{owner: imported.Imported().Path(), name: e.Sel.Name, function: function}
		}
	}
	switch {
	case isFunction && l.info.Types[e.X].IsType() && !isHandle(l.typeOf(e.X)):
		return targetOf(function, nil)
	case isFunction:
		return targetOf(function, e.X)
	case l.info.Uses[e.Sel] != nil:
		return target{}
	}
	if method := methodOf(l.typeOf(e.X), l.pkg.types, e.Sel.Name); method != nil {
		return targetOf(method, e.X)
	}
	return target{owner: testifyOwner(l.typeOf(e.X), e.Sel.Name), name: e.Sel.Name, receiver: e.X}
}

// qualified is as in `errors.Is` and `time.Time.Equal`.
func (to target) qualified() string {
	if to.function != nil {
		return to.owner + "." + objectName(to.function)
	}
	return to.owner + "." + to.name
}

// operands are the receiver and the arguments.
func (to target) operands(c *ast.CallExpr) []ast.Expr {
	if to.receiver == nil {
		return c.Args
	}
	return append([]ast.Expr{to.receiver}, c.Args...)
}

// isUnderTest reports whether the tests are those of a package that we would otherwise take on trust.
func (l *lowering) isUnderTest(owner string) bool {
	return owner == strings.TrimSuffix(l.doc.pkg().types.Path(), "_test")
}

// isOwnLanguage reports whether the tests are the compiler's. As with a library, what we know of Go does not hold there.
func (d *document) isOwnLanguage() bool {
	return d.pkg().module.isToolchain() && strings.HasPrefix(d.pkg().types.Path(), "cmd/compile/")
}

// isOwnLibrary reports whether an import lies in the module of the tests. A table does not hold inside its library.
func (l *lowering) isOwnLibrary(owner string) bool {
	m := l.doc.pkg().module
	return libraries[owner] != nil && m.has(owner) || testifyPart(owner) != "" && strings.HasSuffix(m.name, "/testify")
}

func (l *lowering) isDeclaredCheck(c *ast.CallExpr, to target) bool {
	for _, pattern := range l.doc.checks {
		for _, name := range []string{lastName(c.Fun), types.ExprString(c.Fun), path.Base(to.qualified())} {
			if matches, _ := path.Match(pattern, name); matches {
				return true
			}
		}
	}
	return false
}
