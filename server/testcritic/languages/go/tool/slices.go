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
		s := &slicer{doc: d, taken: map[token.Pos]bool{}}
		s.gather(located{d.testsByID[id].declaration, d.pkg()})
		for _, found := range s.parts {
			start, end := found.extent()
			if _, known := indices[start]; !known {
				at := found.source.between(start, end)
				text := found.source.textBetween(start-token.Pos(at[1]), end)
				indices[start] = len(snippets)
				snippets = append(snippets, snippet{found.source.file.path, at[0], text})
			}
			sliced[id] = append(sliced[id], [2]any{found.role, indices[start]})
		}
	}
	return sliced, snippets
}

// What lies further from the test, or is a longer table, is background.
const (
	nearest      = 2
	longestTable = 30
)

type slicer struct {
	doc   *document
	parts []part
	// By where the declaration starts, since the constants of a group share one.
	taken map[token.Pos]bool
}

type part struct {
	located
	role string
	// How many references lead to it from the test.
	distance int
}

func (s *slicer) add(found located, role string, distance int) (isNew bool) {
	start, _ := found.extent()
	if isNew = !s.taken[start]; isNew {
		s.taken[start] = true
		s.parts = append(s.parts, part{found, role, distance})
	}
	return isNew
}

// gather takes the test code near the test and what that calls, and then one step further as background.
func (s *slicer) gather(test located) {
	s.add(test, "test", 0)
	for _, hook := range s.doc.hooksOf(test) {
		s.follow(hook, 1)
	}
	for i := 0; i < len(s.parts); i++ {
		if user := s.parts[i]; user.role == "test" || user.role == "helper" {
			s.followUses(user, user.distance+1)
		}
	}
	for _, user := range slices.Clone(s.parts) {
		isOwnTable := user.spec != nil && user.distance == 1 && user.source.file.isTest()
		if user.role == "subject" || isOwnTable {
			s.followUses(user, nearest+1)
		}
	}
}

func (s *slicer) followUses(user part, distance int) {
	info := s.doc.typesOf(user.located)
	each(user.syntax(), func(id *ast.Ident) {
		if object := info.Uses[id]; object != nil && object.Pkg() != nil {
			s.follow(object, distance)
		}
	})
}

func (s *slicer) follow(object types.Object, distance int) {
	p, _ := s.doc.home(object)
	if p == nil || p.folder != s.doc.pkg().folder && s.doc.isLibrary(p) {
		return
	}
	if function, ok := object.(*types.Func); ok && isAbstract(function) {
		s.followImplementations(function, p, distance)
	} else if found, ok := s.doc.locate(object); ok {
		if role := s.roleOf(object, found, distance); s.add(found, role, distance) && role == "helper" {
			s.followMethods(object, distance)
		}
	}
}

func (s *slicer) roleOf(object types.Object, found located, distance int) string {
	function, isFunction := object.(*types.Func)
	_, isType := object.(*types.TypeName)
	at := found.source.between(found.extent())
	switch isTable := !isFunction && !isType; {
	case distance > nearest, isTable && at[2]-at[0] >= longestTable:
		return "background"
	case s.doc.isTestCode(object), isFunction && s.doc.takesHandle(function):
		return "helper"
	case isFunction:
		return "subject"
	}
	return "background"
}

// The code under test calls the methods of a fake, which the test may never name. A suite's methods are other tests.
func (s *slicer) followMethods(object types.Object, distance int) {
	named, ok := object.Type().(*types.Named)
	if _, isType := object.(*types.TypeName); ok && isType && !isSuite(named) {
		for i := range named.NumMethods() {
			if method := named.Method(i); method.Exported() || !s.doc.carriesHandle(named) {
				s.follow(method, distance)
			}
		}
	}
}

func (s *slicer) followImplementations(abstract *types.Func, p *pkg, distance int) {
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
	if len(methods) > 1 {
		distance = nearest + 1
	}
	if len(methods) <= mostImplementations {
		for _, method := range methods {
			s.follow(method, distance)
		}
	}
}
