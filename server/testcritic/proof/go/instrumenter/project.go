package main

import (
	"errors"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// project holds the packages that are rewritten. Their types are known as far as they need no other package.
type project struct {
	request
	files *token.FileSet
	info  *types.Info
	// The name of the package under test.
	name     string
	target   *source
	tests    []*source
	subjects []*source
	// The packages that are checked so far, by folder.
	checked map[string]*types.Package
	// The body of each function, and the value of each variable, of a package's top level.
	definitions map[types.Object]ast.Node
}

func load(asked request) (*project, error) {
	p := &project{request: asked, files: token.NewFileSet(), checked: map[string]*types.Package{}}
	p.definitions = map[types.Object]ast.Node{}
	p.info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}
	var err error
	if p.target, err = p.parse(asked.File); err != nil {
		return nil, err
	}
	p.name = strings.TrimSuffix(p.target.syntax.Name.Name, "_test")
	folder := filepath.Dir(asked.File)
	for _, spec := range p.target.syntax.Imports {
		if other, ok := p.folderOf(importPath(spec)); ok && other != folder && !isSupport(other) {
			p.loadSubject(other, nil)
		}
	}
	p.loadTests(folder)
	return p, nil
}

func (p *project) loadTests(folder string) {
	var internal, external []*source
	p.tests = append(p.parseFolder(folder, true), p.target)
	for _, each := range p.tests {
		if strings.HasSuffix(each.syntax.Name.Name, "_test") {
			external = append(external, each)
		} else {
			internal = append(internal, each)
		}
	}
	p.loadSubject(folder, internal)
	p.check(external)
}

func (p *project) loadSubject(folder string, tests []*source) {
	if p.checked[folder] == nil {
		sources := p.parseFolder(folder, false)
		p.subjects = append(p.subjects, sources...)
		p.checked[folder] = p.check(append(sources, tests...))
	}
}

// isSupport tells a package of test helpers, whose breaking would prove nothing.
func isSupport(folder string) bool {
	name := filepath.Base(folder)
	return slices.ContainsFunc(strings.Fields("test mock fake stub assert require fixture"), func(word string) bool {
		return strings.HasPrefix(name, word) || strings.HasSuffix(name, word)
	})
}

func importPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value)
	return path
}

func (p *project) folderOf(path string) (string, bool) {
	if p.ModulePath == "std" {
		folder := filepath.Join(p.ModuleFolder, path)
		return folder, folder == filepath.Dir(p.File)
	}
	rest, ok := strings.CutPrefix(path+"/", p.ModulePath+"/")
	return filepath.Join(p.ModuleFolder, rest), ok
}

func (p *project) parse(path string) (*source, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	syntax, err := parser.ParseFile(p.files, path, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	return &source{path: path, text: string(text), syntax: syntax, file: p.files.File(syntax.Pos()), info: p.info}, nil
}

// parseFolder leaves out the target, and files that do not parse: the compiler reports those.
func (p *project) parseFolder(folder string, wantTests bool) (sources []*source) {
	for _, path := range goFiles(folder) {
		matches, _ := build.Default.MatchFile(folder, filepath.Base(path))
		if matches && path != p.File && strings.HasSuffix(path, "_test.go") == wantTests {
			if parsed, err := p.parse(path); err == nil {
				sources = append(sources, parsed)
			}
		}
	}
	return sources
}

func goFiles(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".go") {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// Import makes a project a types.Importer.
func (p *project) Import(path string) (*types.Package, error) {
	if folder, ok := p.folderOf(path); ok && p.checked[folder] != nil {
		return p.checked[folder], nil
	}
	return nil, errors.New("not loaded")
}

func (p *project) check(sources []*source) *types.Package {
	var syntax []*ast.File
	for _, each := range sources {
		syntax = append(syntax, each.syntax)
	}
	config := types.Config{Importer: p, FakeImportC: true, Error: func(error) {}}
	checked, _ := config.Check("checked", p.files, syntax, p.info)
	for _, file := range syntax {
		for _, declaration := range file.Decls {
			p.define(declaration)
		}
	}
	return checked
}

func (p *project) define(declaration ast.Decl) {
	if function, ok := declaration.(*ast.FuncDecl); ok {
		p.definitions[p.info.Defs[function.Name]] = function
		return
	}
	each(declaration, func(spec *ast.ValueSpec) {
		for _, name := range spec.Names {
			p.definitions[p.info.Defs[name]] = spec
		}
	})
}

// compiledFiles lists the files of a folder, and of the module's packages that they import, at any depth.
func (p *project) compiledFiles(start string) []string {
	files, folders := []string{}, []string{start}
	for index := 0; index < len(folders); index++ {
		for _, path := range goFiles(folders[index]) {
			syntax, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
			if err != nil || index > 0 && strings.HasSuffix(path, "_test.go") {
				continue
			}
			files = append(files, path)
			for _, spec := range syntax.Imports {
				if folder, ok := p.folderOf(importPath(spec)); ok && !slices.Contains(folders, folder) {
					folders = append(folders, folder)
				}
			}
		}
	}
	return files
}
