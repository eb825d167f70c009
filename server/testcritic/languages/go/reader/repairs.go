package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// A repair is offered for a finding at, or caused by, the statement at a span.
type repair struct {
	At    span   `json:"at"`
	Title string `json:"title"`
	// What replaces the statement.
	Text string `json:"text"`
}

// offerFailure turns a call that prints, or that builds an error, into one that fails the test. Its message starts
// at the argument with the index first.
func (l *lowering) offerFailure(statement ast.Node, c *ast.CallExpr, first int) {
	if l.source != l.doc.source || l.local(c.Fun) != nil || len(c.Args) <= first {
		return
	}
	to := l.target(c.Fun)
	handle := l.handleAt(c.Pos())
	if l.isHandleMethod(to) {
		handle = l.source.text(to.receiver)
	}
	var failure, text string
	switch wraps := strings.Contains(l.source.text(c), "%w"); {
	case handle == "":
		return
	case l.keepsImport(c.Fun) && (first == 0 || l.keepsImport(c.Args[0])) && !wraps:
		if failure = handle + ".Error"; strings.HasSuffix(to.name, "f") {
			failure += "f"
		}
		text = failure + "(" + l.source.textBetween(c.Args[first].Pos(), c.End())
	case prints[to.qualified()] || first > 0:
		failure = handle + ".Fail"
		text = l.source.text(c) + "\n" + l.indentAt(statement) + failure + "()"
	default:
		failure = handle + ".Error"
		text = failure + "(" + l.source.text(c) + ")"
	}
	l.offerEdit(statement, "Fail the test with `"+failure+"`", text)
}

func (l *lowering) offerEdit(replaced ast.Node, title, text string) {
	if l.source == l.doc.source {
		l.doc.repairs = append(l.doc.repairs, repair{l.span(replaced), title, text})
	}
}

// keepsImport reports whether the file still compiles without e, whichever other repairs are applied with this one.
func (l *lowering) keepsImport(e ast.Expr) bool {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		id, _ := selector.X.(*ast.Ident)
		if _, isImport := l.info.Uses[id].(*types.PkgName); isImport {
			return l.doc.lastingUses()[id.Name] > 0
		}
	}
	return true
}

// lastingUses counts the uses of each import, but for the callee and the writer of a call that stands alone.
func (d *document) lastingUses() map[string]int {
	if d.importUses != nil {
		return d.importUses
	}
	d.importUses = map[string]int{}
	count := func(n ast.Node, change int) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if id, ok := selector.X.(*ast.Ident); ok {
				d.importUses[id.Name] += change
			}
		}
	}
	ast.Inspect(d.source.tree, func(n ast.Node) bool {
		count(n, 1)
		var alone ast.Expr
		if s, ok := n.(*ast.ExprStmt); ok {
			alone = s.X
		} else if s, ok := n.(*ast.AssignStmt); ok && isNamed(s.Lhs[0], "_") {
			alone = s.Rhs[0]
		}
		if c, ok := alone.(*ast.CallExpr); ok {
			if count(c.Fun, -1); len(c.Args) > 0 {
				count(c.Args[0], -1)
			}
		}
		return true
	})
	return d.importUses
}

func (l *lowering) indentAt(n ast.Node) string {
	before := l.source.textBetween(n.Pos()-token.Pos(l.span(n)[1]), n.Pos())
	return before[:len(before)-len(strings.TrimLeft(before, " \t"))]
}

// offerCheck wraps a call whose result is dropped in an `if` that fails the test.
func (l *lowering) offerCheck(statement ast.Node, c *ast.CallExpr, kind string, isDiff bool) {
	handle, text := l.handleAt(c.Pos()), l.source.text(c)
	// A composite literal would be read as the body of the `if`, and only the arguments are inside parentheses.
	if l.source != l.doc.source || handle == "" || strings.Contains(l.source.text(c.Fun), "{") {
		return
	}
	condition, failure := "!"+text, fmt.Sprintf("Error(%q)", types.ExprString(c.Fun)+" returned false")
	if kind == "error" {
		condition, failure = "err := "+text+"; err != nil", "Error(err)"
	} else if isDiff {
		condition, failure = "diff := "+text+`; diff != ""`, "Error(diff)"
	}
	indent := l.indentAt(statement)
	checked := fmt.Sprintf("if %s {\n%s\t%s.%s\n%s}", condition, indent, handle, failure, indent)
	l.offerEdit(statement, "Fail the test on this result", checked)
}

// handleAt names the innermost `t` that is in scope, if there is one.
func (l *lowering) handleAt(at token.Pos) (handle string) {
	nearest := token.NoPos
	for object := range l.variables {
		scope := object.Parent()
		if scope == nil || !scope.Contains(at) || object.Pos() <= nearest || object.Pos() > at || object.Name() == "_" {
			continue
		}
		if _, visible := scope.Innermost(at).LookupParent(object.Name(), at); visible != object {
			continue
		}
		if isSuite(object.Type()) {
			nearest, handle = object.Pos(), object.Name()+".T()"
		} else if isHandle(object.Type()) && hasMethod(object.Type(), "Logf") {
			nearest, handle = object.Pos(), object.Name()
		}
	}
	return handle
}
