package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// A rewrite is one parsed file, and the text that is to be put around its nodes.
type rewrite struct {
	*source
	// Nil for a file whose types are not needed.
	pkg       *pkg
	wrappings []wrapping
}

type wrapping struct {
	start, end    int
	before, after string
}

func (s *rewrite) quoted(node ast.Node) string {
	const limit = 60
	text := []rune(strings.Join(strings.Fields(s.text(node)), " "))
	if len(text) > limit {
		text = append(text[:limit], '…')
	}
	return "`" + string(text) + "`"
}

// canBeRepeated tells whether a second copy of the node leaves lines, labels and probes as they are.
func (s *rewrite) canBeRepeated(node ast.Node) bool {
	return s.line(node.Pos()) == s.line(node.End()) && !hasNode[*ast.FuncLit](node)
}

// wrap puts text around a node. Of two wrappings of one node, the earlier is the outer.
func (s *rewrite) wrap(node ast.Node, before, after string) {
	s.wrappings = append(s.wrappings, wrapping{s.lines.Offset(node.Pos()), s.lines.Offset(node.End()), before, after})
}

// insert puts text in front of whatever starts at the position.
func (s *rewrite) insert(position token.Pos, text string) {
	s.wrappings = append(s.wrappings, wrapping{s.lines.Offset(position), len(s.file.text), text, ""})
}

func (s *rewrite) rewritten(importName, importPath string) string {
	s.insert(s.tree.Name.End(), fmt.Sprintf("; import %s %q", importName, importPath))
	slices.SortStableFunc(s.wrappings, func(a, b wrapping) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	before, after := map[int]string{}, map[int]string{}
	for _, each := range s.wrappings {
		before[each.start] += each.before
		after[each.end] = each.after + after[each.end]
	}
	var offsets []int
	for _, each := range s.wrappings {
		offsets = append(offsets, each.start, each.end)
	}
	slices.Sort(offsets)
	text, written := new(strings.Builder), 0
	for _, offset := range slices.Compact(offsets) {
		text.Write(s.file.text[written:offset])
		text.WriteString(after[offset] + before[offset])
		written = offset
	}
	text.Write(s.file.text[written:])
	return text.String()
}
