package main

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// A pkg is a package whose skeleton is type-checked. Its function bodies are checked one by one, when needed.
type pkg struct {
	workspace *workspace
	module    *module
	folder    string
	files     []*file
	types     *types.Package
	// For an external test package: the package under test, with what its own test files export.
	inner *pkg
	// The folders of the imports that were read, or looked for.
	imports      map[string]bool
	checkedBytes int
	// Its code, apart from its tests, can fail a test without being given a handle.
	isAmbient bool
}

// go/types accepts a package that comes with an error, and takes each name that it lacks as unknown.
var errNotRead = errors.New("not read")

func (w *workspace) check(folder string, files []*file, inner *pkg) *pkg {
	p := &pkg{workspace: w, module: w.module(folder), folder: folder, files: files, inner: inner}
	p.imports = map[string]bool{}
	importPath := p.module.importPathOf(folder)
	if strings.HasSuffix(files[0].packageName(), "_test") {
		importPath += "_test"
	}
	p.types = types.NewPackage(importPath, files[0].packageName())
	trees := make([]*ast.File, len(files))
	for i, f := range files {
		tree := f.reduced().tree
		p.isAmbient = p.isAmbient || !f.isTest() && importsAmbient(tree)
		trees[i] = p.withImports(tree, tree.Decls)
	}
	p.run(trees, nil)
	return p
}

// run goes on after errors: code is often half-written, and imports from other modules are missing.
func (p *pkg) run(trees []*ast.File, info *types.Info) {
	config := &types.Config{
		Importer:                 p,
		Error:                    func(error) {},
		FakeImportC:              true,
		IgnoreFuncBodies:         info == nil,
		DisableUnusedImportCheck: true,
	}
	_ = types.NewChecker(config, positions, p.types, info).Files(trees)
}

// checkBody type-checks a declaration in full, as a copy named `_`, which adds nothing to the package.
func (p *pkg) checkBody(d *declaration) *types.Info {
	size := int(d.syntax().End() - d.syntax().Pos())
	p.checkedBytes += size
	info := &types.Info{
		Types:      make(map[ast.Expr]types.TypeAndValue, size/12),
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       make(map[*ast.Ident]types.Object, size/16),
		Selections: map[*ast.SelectorExpr]*types.Selection{},
		Implicits:  map[ast.Node]types.Object{},
	}
	p.run([]*ast.File{p.withImports(d.source.tree, []ast.Decl{blankCopy(d)})}, info)
	return info
}

func blankCopy(d *declaration) ast.Decl {
	blank := &ast.Ident{NamePos: d.syntax().Pos(), Name: "_"}
	if d.function != nil {
		function := *d.function
		function.Name = blank
		return &function
	}
	if spec, ok := d.spec.(*ast.TypeSpec); ok {
		// As a variable: go/types cannot declare a type in terms of those that an earlier run declared.
		return &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{&ast.ValueSpec{Names: []*ast.Ident{blank}, Type: spec.Type}}}
	}
	renamed := &ast.ValueSpec{Names: []*ast.Ident{blank}, Type: d.spec.(*ast.ValueSpec).Type}
	if value := d.initial(); value != nil {
		renamed.Values = []ast.Expr{value}
	}
	return &ast.GenDecl{Tok: d.group.Tok, Specs: []ast.Spec{renamed}}
}

// withImports makes a file of some declarations and only the imports that they use, so that no other is read.
func (p *pkg) withImports(tree *ast.File, declarations []ast.Decl) *ast.File {
	imports := &ast.GenDecl{Tok: token.IMPORT, TokPos: tree.Package, Rparen: tree.Package}
	kept := []ast.Decl{imports}
	used := set(".")
	for _, top := range declarations {
		if group, ok := top.(*ast.GenDecl); !ok || group.Tok != token.IMPORT {
			kept = append(kept, top)
			each(top, func(selector *ast.SelectorExpr) {
				if id, ok := selector.X.(*ast.Ident); ok {
					used[id.Name] = true
				}
			})
		}
	}
	for _, spec := range tree.Imports {
		if used[p.importName(spec)] {
			imports.Specs = append(imports.Specs, spec)
		}
	}
	return &ast.File{Package: tree.Package, Name: tree.Name, Decls: kept, FileStart: tree.FileStart, FileEnd: tree.FileEnd}
}

func (p *pkg) importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	w := p.workspace
	name, known := p.module.importNames[spec.Path.Value]
	if !known {
		name = usualName(importPath(spec))
		if folder := p.module.folderOf(importPath(spec), w.library); folder != "" && !isInside(folder, w.library) {
			if files := w.importableFiles(folder); len(files) > 0 {
				name = files[0].packageName()
			}
		}
		p.module.importNames[spec.Path.Value] = name
	}
	return name
}

func (p *pkg) Import(importPath string) (*types.Package, error) {
	if importPath == "unsafe" {
		return types.Unsafe, nil
	}
	folder := p.module.folderOf(importPath, p.workspace.library)
	if p.inner != nil && folder == p.folder {
		return p.inner.types, nil
	}
	if stub := p.outlined(importPath); stub != nil && (folder == "" || testifyPart(importPath) != "") {
		return stub, errNotRead
	}
	if folder != "" {
		p.imports[folder] = true
		if imported := p.workspace.importable(folder); imported != nil {
			return imported.types, nil
		}
	}
	return types.NewPackage(importPath, usualName(importPath)), errNotRead
}
