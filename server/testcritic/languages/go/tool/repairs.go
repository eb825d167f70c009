package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A repair is offered for a finding at, or caused by, the statement at a span.
type repair struct {
	At    span   `json:"at"`
	Title string `json:"title"`
	// What replaces the statement.
	Text string `json:"text"`
	// The statement can mean nothing else.
	Safe bool `json:"safe"`
}

var (
	// In a log, "expected" complains only where what came instead follows it.
	mismatch  = regexp.MustCompile(`(?is)\bexpect(ed|ing)\b(.*\b(got|but|actual|instead|received|found|have|was)\b)`)
	complains = regexp.MustCompile(`(?i)\b(got|want\w*|unexpected\w*|mismatch\w*|wrong|incorrect\w*|should\w*|must|` +
		`fail\w*|invalid|bad|missing)\b|!=`)
	excuses = regexp.MustCompile(`(?i)\b(expected|ok|okay|fine|accept(able|ed)|allowed|intentional\w*|intended|known|` +
		`may|might|could|can|note|warn\w*|skip\w*|ignor\w+|retry\w*|correctly|flaky|for now|todo|panic\w*)\b`)
)

// offerFailure turns a call that prints, or that builds an error, into one that fails the test. Its message starts
// at the argument with the index first.
func (l *lowering) offerFailure(statement ast.Node, c *ast.CallExpr, first int) {
	if l.source != l.doc.source || l.local(c.Fun) != nil || len(c.Args) <= first {
		return
	}
	to, at := l.target(c.Fun), l.siteOf(statement)
	isError := l.role(to) == "builds error"
	if at.branch == nil || !isError && (!l.reportsFault(c, at.branch) || l.isTolerated(c, at.branch)) {
		return
	}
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
	case l.role(to) == "prints" || first > 0:
		failure = handle + ".Fail"
		text = l.source.text(c) + "\n" + l.indentAt(statement) + failure + "()"
	default:
		failure = handle + ".Error"
		text = failure + "(" + l.source.text(c) + ")"
	}
	// A log has a use as it is, and `_ =` discards on purpose. An error that is only built has no other reading.
	_, isDiscarded := statement.(*ast.AssignStmt)
	safe := isError && !isDiscarded && !at.inClosure && !l.isTolerated(c, at.branch)
	l.offerEdit(statement, "Fail the test with `"+failure+"`", text, safe)
}

// offerFail turns the question `t.Failed()` into the failure that it was mistaken for.
func (l *lowering) offerFail(statement ast.Node, to target) {
	if at := l.siteOf(statement); l.source == l.doc.source && at.branch != nil {
		l.offerEdit(statement, "Call `Fail`", l.source.text(to.receiver)+".Fail()", !at.inClosure)
	}
}

// reportsFault reports whether a log is worded as a complaint, in an `if` that provides for no other outcome.
func (l *lowering) reportsFault(c *ast.CallExpr, branch ast.Node) bool {
	if choice, ok := branch.(*ast.IfStmt); ok && choice.Else != nil {
		return false
	}
	words := l.literalText(c.Args)
	return complains.MatchString(words) || mismatch.MatchString(words)
}

// isTolerated reports whether the message, or a comment in or above its branch, says that the outcome is acceptable.
func (l *lowering) isTolerated(c *ast.CallExpr, branch ast.Node) bool {
	words := mismatch.ReplaceAllString(l.literalText(c.Args), "$2")
	lines := l.span(branch)
	for _, comment := range l.source.tree.Comments {
		if at := l.span(comment); at[2] >= lines[0]-1 && at[0] <= lines[2] {
			words += " " + comment.Text()
		}
	}
	return excuses.MatchString(words)
}

// A site is what surrounds a statement within its own function.
type site struct {
	// The innermost `if` or `case`. A failure outside any would fail every run.
	branch ast.Node
	// The function gives its caller a result, which is then the likelier way to report: the caller may try again.
	returns bool
	// It stands in a block, and not in the header of an `if`, `for` or `switch`, or after `go` or `defer`.
	inBlock bool
	// The function has no `t` of its own. It may run after the test, or see an error that only the shutdown causes.
	inClosure bool
}

func (l *lowering) siteOf(statement ast.Node) (at site) {
	holds := func(list []ast.Stmt) bool {
		return slices.ContainsFunc(list, func(s ast.Stmt) bool { return l.span(s) == l.span(statement) })
	}
	ast.Inspect(l.source.tree, func(n ast.Node) bool {
		if n == nil || n == statement || !encloses(n, statement.Pos()) {
			return false
		}
		switch n := n.(type) {
		case *ast.FuncDecl:
			at = site{returns: n.Type.Results != nil}
		case *ast.FuncLit:
			takesHandle := slices.ContainsFunc(n.Type.Params.List, func(p *ast.Field) bool { return isHandle(l.typeOf(p.Type)) })
			at = site{returns: n.Type.Results != nil, inClosure: !takesHandle}
		case *ast.IfStmt:
			at.branch = n
		case *ast.CaseClause:
			at.branch, at.inBlock = n, holds(n.Body)
		case *ast.CommClause:
			at.branch, at.inBlock = n, holds(n.Body)
		case *ast.BlockStmt:
			at.inBlock = holds(n.List)
		}
		return true
	})
	return at
}

func (l *lowering) offerEdit(replaced ast.Node, title, text string, safe bool) {
	if at := l.siteOf(replaced); at.inBlock && !at.returns {
		l.doc.repairs = append(l.doc.repairs, repair{l.span(replaced), title, text, safe})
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

// offerCheck wraps a call whose result is dropped in an `if` that fails the test. Which result is the
// bad one is a guess.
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
	l.offerEdit(statement, "Fail the test on this result", checked, false)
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
