package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A snippet is the whole lines of one declaration.
type snippet struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// An interface method with more implementations than this is too loose a hint of which one runs.
const mostImplementations = 3

// slice gives each test the declarations that its reader needs, as roles and indices into snippets.
func (d *document) slice(ids []string) (sliced map[string][][2]any, snippets []snippet) {
	sliced = map[string][][2]any{}
	indices := map[token.Pos]int{}
	for _, id := range ids {
		s := &slicer{doc: d, roles: map[token.Pos]string{}}
		s.gather(located{d.testsByID[id].declaration, d.pkg()})
		for _, found := range s.order {
			start, end := found.extent()
			if _, known := indices[start]; !known {
				at := found.source.between(start, end)
				indices[start] = len(snippets)
				snippets = append(snippets, snippet{found.source.file.path, at[0], found.source.textBetween(start-token.Pos(at[1]), end)})
			}
			sliced[id] = append(sliced[id], [2]any{s.roles[start], indices[start]})
		}
	}
	return sliced, snippets
}

type slicer struct {
	doc   *document
	order []located
	// By where the declaration starts, since the constants of a group share one.
	roles map[token.Pos]string
}

func (s *slicer) add(found located, role string) {
	if start, _ := found.extent(); s.roles[start] == "" {
		s.roles[start] = role
		s.order = append(s.order, found)
	}
}

// gather takes all the test code that the test reaches, what that calls, and one step further as background.
func (s *slicer) gather(test located) {
	s.add(test, "test")
	for _, hook := range s.doc.hooksOf(test) {
		s.follow(hook, true)
	}
	for i := 0; i < len(s.order); i++ {
		if start, _ := s.order[i].extent(); s.roles[start] == "test" || s.roles[start] == "helper" {
			s.eachUse(s.order[i], func(object types.Object) { s.follow(object, true) })
		}
	}
	for _, found := range slices.Clone(s.order) {
		if start, _ := found.extent(); s.roles[start] == "subject" {
			s.eachUse(found, func(object types.Object) { s.follow(object, false) })
		}
	}
}

func (s *slicer) eachUse(user located, visit func(types.Object)) {
	info := s.doc.typesOf(user)
	each(user.syntax(), func(id *ast.Ident) {
		if object := info.Uses[id]; object != nil && object.Pkg() != nil {
			visit(object)
		}
	})
}

func (s *slicer) follow(object types.Object, isDirect bool) {
	p, _ := s.doc.home(object)
	if p == nil || p.folder != s.doc.pkg().folder && (isInside(p.folder, s.doc.workspace.library) || p.module.isToolchain()) {
		return
	}
	function, isFunction := object.(*types.Func)
	if isFunction && isAbstract(function) {
		s.followImplementations(function, p, isDirect)
		return
	}
	found, ok := s.doc.locate(object)
	switch {
	case !ok:
	case isDirect && (s.doc.isTestCode(object) || isFunction && s.doc.takesHandle(function)):
		s.add(found, "helper")
		s.followMethods(object)
	case isDirect && isFunction:
		s.add(found, "subject")
	default:
		s.add(found, "background")
	}
}

// The code under test calls the methods of a fake, which the test may never name. A suite's methods are other tests.
func (s *slicer) followMethods(object types.Object) {
	named, ok := object.Type().(*types.Named)
	if _, isType := object.(*types.TypeName); ok && isType && !isSuite(named) {
		for i := range named.NumMethods() {
			if method := named.Method(i); method.Exported() || !s.doc.carriesHandle(named) {
				s.follow(method, true)
			}
		}
	}
}

func (s *slicer) followImplementations(abstract *types.Func, p *pkg, isDirect bool) {
	var methods []*types.Func
	contract, _ := signatureOf(abstract).Recv().Type().Underlying().(*types.Interface)
	for _, name := range p.types.Scope().Names() {
		candidate, isType := p.types.Scope().Lookup(name).(*types.TypeName)
		if !isType || is[*types.Interface](candidate.Type()) || s.doc.isTestCode(candidate) {
			continue
		}
		method := methodOf(candidate.Type(), p.types, abstract.Name())
		if method != nil && !isAbstract(method) && types.Implements(types.NewPointer(candidate.Type()), contract) {
			methods = append(methods, method)
		}
	}
	if len(methods) <= mostImplementations {
		for _, method := range methods {
			s.follow(method, isDirect && len(methods) == 1)
		}
	}
}
