package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/types"
	"slices"
)

// knownPath is the usual import path of a library that has a table or an outline, also for a fork. Else it is "".
func knownPath(importPath string) string {
	if part := testifyPart(importPath); part != "" {
		return testifyPath + part
	}
	if table := libraries[importPath]; table != nil {
		return table.Modules[0]
	}
	return ""
}

// outlined gives the package that stands in for a known library. It is nil for any other import.
func (p *pkg) outlined(importPath string) *types.Package {
	path, name, stubs := knownPath(importPath), usualName(importPath), p.workspace.stubs
	key := path + " " + name
	if path != "" && stubs[key] == nil {
		outline := testifyOutlines[testifyPart(path)]
		if outline == "" {
			outline = libraries[path].Outline
		}
		tree, _ := parser.ParseFile(positions, "", "package "+name+"\n"+outline, 0)
		stub := *p
		stub.types, stub.inner = types.NewPackage(path, name), nil
		stub.run([]*ast.File{tree}, nil)
		stubs[key] = stub.types
	}
	return stubs[key]
}

// dotImported gives the known library that a name with no declaration comes from, or "".
func (s *source) dotImported(name string) (path string) {
	for _, spec := range s.tree.Imports {
		known := knownPath(importPath(spec))
		if known == "" || localName(spec) != "." {
			continue
		}
		if table := libraries[known]; table != nil && table.has(name) {
			return known
		}
		path = cmp.Or(path, known)
	}
	return path
}

// isFrom tells by syntax alone whether `Name` or `package.Name` can be one of a library's.
func (s *source) isFrom(library string, e ast.Expr) bool {
	qualifier := "."
	if selector, ok := e.(*ast.SelectorExpr); ok {
		qualifier = types.ExprString(selector.X)
	}
	return slices.ContainsFunc(s.tree.Imports, func(spec *ast.ImportSpec) bool {
		return knownPath(importPath(spec)) == library && localName(spec) == qualifier
	})
}

// importsAmbient reports whether a file's code can fail a test without being given a handle.
func importsAmbient(tree *ast.File) bool {
	return slices.ContainsFunc(tree.Imports, func(spec *ast.ImportSpec) bool {
		table := libraries[importPath(spec)]
		return table != nil && table.IsAmbient
	})
}
