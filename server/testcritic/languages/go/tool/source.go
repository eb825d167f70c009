package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
)

// A source is the whole syntax of a file.
type source struct {
	file   *file
	tree   *ast.File
	lines  *token.File
	broken error
	// By name; a method is `Type.Name`.
	declarations map[string]*declaration
}

// A declaration is a function, or one line of a `var`, `const` or `type` group, at the top of a file.
type declaration struct {
	source   *source
	name     string
	function *ast.FuncDecl
	group    *ast.GenDecl
	spec     ast.Spec
	// Nil for one at the top of a file.
	inner *innerFunction
}

func parseSource(f *file) *source {
	base := token.Pos(positions.Base())
	tree, err := parser.ParseFile(positions, f.path, f.content(), parser.SkipObjectResolution|parser.ParseComments)
	s := &source{file: f, tree: tree, lines: positions.File(base), broken: err, declarations: map[string]*declaration{}}
	for _, top := range tree.Decls {
		switch top := top.(type) {
		case *ast.FuncDecl:
			s.declare(&declaration{name: functionName(top), function: top})
		case *ast.GenDecl:
			for _, spec := range top.Specs {
				for _, name := range declaredNames(spec) {
					s.declare(&declaration{name: name.Name, group: top, spec: spec})
				}
			}
		}
	}
	return s
}

func (s *source) declare(d *declaration) {
	if d.source = s; s.declarations[d.name] == nil {
		s.declarations[d.name] = d
	}
}

func declaredNames(spec ast.Spec) []*ast.Ident {
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		return spec.Names
	case *ast.TypeSpec:
		return []*ast.Ident{spec.Name}
	}
	return nil
}

func functionName(function *ast.FuncDecl) string {
	if receiver := receiverName(function); receiver != "" {
		return receiver + "." + function.Name.Name
	}
	return function.Name.Name
}

func receiverName(function *ast.FuncDecl) string {
	if function.Recv.NumFields() > 0 {
		if id := firstIdentifier(function.Recv.List[0].Type); id != nil {
			return id.Name
		}
	}
	return ""
}

// objectName is the key of the object's declaration, or "" for one that is not at the top of a file.
func objectName(object types.Object) string {
	if function, ok := object.(*types.Func); ok {
		if receiver := signatureOf(function).Recv(); receiver != nil {
			if named := namedOf(receiver.Type()); named != nil {
				return named.Obj().Name() + "." + object.Name()
			}
			return ""
		}
		return object.Name()
	}
	if isGlobal(object) {
		return object.Name()
	}
	return ""
}

func isGlobal(object types.Object) bool {
	return object.Pkg() != nil && object.Parent() == object.Pkg().Scope()
}

func (d *declaration) key() string {
	if d.inner != nil {
		return fmt.Sprint(d.source.file.path, "#", d.name, d.source.span(d.inner.whole))
	}
	return d.source.file.path + "#" + d.name
}

// initial returns the expression that a variable or constant is declared with, if it has one of its own.
func (d *declaration) initial() ast.Expr {
	if spec, ok := d.spec.(*ast.ValueSpec); ok && len(spec.Names) == len(spec.Values) {
		for i, name := range spec.Names {
			if name.Name == d.name {
				return spec.Values[i]
			}
		}
	}
	return nil
}

func (d *declaration) syntax() ast.Node {
	if d.inner != nil {
		return d.inner.whole
	}
	if d.function != nil {
		return d.function
	}
	return d.spec
}

// extent is the text that a reader needs: with the doc comment, and the whole group where `iota` gives the value.
func (d *declaration) extent() (start, end token.Pos) {
	var whole ast.Node = d.spec
	var doc *ast.CommentGroup
	if d.function != nil {
		whole, doc = d.syntax(), d.function.Doc
	} else if len(d.group.Specs) == 1 || d.group.Tok == token.CONST && mentions(d.group, "iota") {
		whole, doc = d.group, d.group.Doc
	}
	if doc != nil {
		return doc.Pos(), whole.End()
	}
	return whole.Pos(), whole.End()
}

// A span is line, column, end line and end column. Lines start at 1, and columns count bytes from 0.
type span [4]int

func (s *source) between(start, end token.Pos) span {
	// `//line` directives are ignored: the positions are for an editor.
	from, to := s.lines.PositionFor(start, false), s.lines.PositionFor(end, false)
	return span{from.Line, from.Column - 1, to.Line, to.Column - 1}
}

func (s *source) span(n ast.Node) span { return s.between(n.Pos(), n.End()) }

func (s *source) bytesBetween(start, end token.Pos) []byte {
	return s.file.text[s.lines.Offset(start):s.lines.Offset(end)]
}

func (s *source) textBetween(start, end token.Pos) string { return string(s.bytesBetween(start, end)) }

func (s *source) text(n ast.Node) string { return s.textBetween(n.Pos(), n.End()) }

func (s *source) line(position token.Pos) int { return s.lines.PositionFor(position, false).Line }

func (s span) contains(other span) bool {
	return slices.Compare(s[:2], other[:2]) <= 0 && slices.Compare(other[2:], s[2:]) <= 0
}
