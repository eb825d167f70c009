package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A mutation is a Switch of proof/go/protocol.py.
type mutation struct {
	Probe    int `json:"probe"`
	Mutation struct {
		Path        string `json:"path"`
		Key         string `json:"key"`
		Line        int    `json:"line"`
		Function    string `json:"function"`
		Description string `json:"description"`
		Subtlety    int    `json:"subtlety"`
		Shown       struct {
			Span span   `json:"span"`
			Text string `json:"text"`
		} `json:"shown"`
		OtherLines []int `json:"other_lines,omitempty"`
	} `json:"mutation"`
}

// The reporter's ways to make a value wrong, from coarse to subtle.
const variants = 4

// breaker puts switches into one function. Every change compiles whatever the types are, or is made only where they
// are known.
type breaker struct {
	*rewrite
	info     *types.Info
	probes   *counter
	function string
	found    []mutation
}

func breakFile(file *rewrite, probes *counter) []mutation {
	if slices.ContainsFunc(file.tree.Imports, func(spec *ast.ImportSpec) bool { return importPath(spec) == "C" }) {
		return nil
	}
	b := &breaker{rewrite: file, probes: probes}
	for _, top := range file.tree.Decls {
		if function, ok := top.(*ast.FuncDecl); ok && canBreak(function) {
			b.function = functionName(function)
			b.info = file.pkg.checkBody(&declaration{source: file.source, function: function})
			b.breakResults(function)
			eachStatement(function.Body, b.breakStatement)
			each(function.Body, func(branch *ast.IfStmt) { b.breakCondition(branch.Cond, true) })
			each(function.Body, func(loop *ast.ForStmt) { b.breakCondition(loop.Cond, false) })
			each(function.Body, b.breakCases)
		}
	}
	return b.found
}

func canBreak(function *ast.FuncDecl) bool {
	isDirective := func(comment *ast.Comment) bool { return strings.HasPrefix(comment.Text, "//go:nosplit") }
	isRestricted := function.Doc != nil && slices.ContainsFunc(function.Doc.List, isDirective)
	return function.Body != nil && function.Name.Name != "init" && !isRestricted
}

// add gives the expression that is true while the new mutation is switched on. A reader sees `shown` for the node.
func (b *breaker) add(node ast.Node, subtlety int, words, shown string, otherLines ...int) string {
	added := mutation{Probe: b.probes.next()}
	m := &added.Mutation
	m.Path, m.Key, m.Line, m.Function = b.file.path, fmt.Sprint(len(b.found)), b.line(node.Pos()), b.function
	m.Description, m.Subtlety, m.OtherLines = fmt.Sprintf("`%s()` %s", b.function, words), subtlety, otherLines
	m.Shown.Span, m.Shown.Text = b.span(node), shown
	b.found = append(b.found, added)
	return fmt.Sprintf("_tc.On(%d)", added.Probe)
}

// spoiling works on a copy, so that the variable itself does not move to the heap.
func spoiling(variable string, variant int) string {
	return fmt.Sprintf("_tcw := %[1]s; _tc.Report.Spoil(&_tcw, %d); %[1]s = _tcw", variable, variant)
}

func (b *breaker) breakResults(function *ast.FuncDecl) {
	names := b.nameResults(function.Type.Results)
	var last ast.Node = function.Name
	var lines []int
	each(function.Body, func(statement *ast.ReturnStmt) { last, lines = statement, append(lines, b.line(statement.Pos())) })
	for index, name := range names {
		words, shown := "returns a wrong value", strings.Fields(strings.Repeat("… ", len(names)))
		if len(names) > 1 {
			words += fmt.Sprintf(" as result %d", index+1)
		}
		shown[index] = "a wrong value"
		for variant := range variants {
			on := b.add(last, variant, words, "return "+strings.Join(shown, ", "), lines...)
			b.insert(function.Body.Lbrace+1, fmt.Sprintf("if %s { defer func() { %s }() }; ", on, spoiling(name, variant)))
		}
	}
	b.echo(function, names, last)
}

// echo has the function return its first argument, where that is written with the first result's type.
func (b *breaker) echo(function *ast.FuncDecl, results []string, last ast.Node) {
	parameters := function.Type.Params.List
	if len(results) == 0 || len(parameters) == 0 || len(parameters[0].Names) == 0 || parameters[0].Names[0].Name == "_" {
		return
	}
	if name := parameters[0].Names[0].Name; b.text(parameters[0].Type) == b.text(function.Type.Results.List[0].Type) {
		on := b.add(last, 2, "returns its argument", "return "+name+strings.Repeat(", …", len(results)-1))
		b.insert(function.Body.Lbrace+1, fmt.Sprintf("if %s { _tca := %s; defer func() { _tcw := %s; _tc.Report.Echo(&_tcw, _tca); %[3]s = _tcw }() }; ", on, name, results[0]))
	}
}

func (b *breaker) nameResults(results *ast.FieldList) (names []string) {
	if results.NumFields() == 0 {
		return nil
	}
	if !results.Opening.IsValid() {
		b.wrap(results.List[0], "(", ")")
	}
	for _, field := range results.List {
		if len(field.Names) == 0 {
			names = append(names, fmt.Sprintf("_tcr%d", len(names)))
			b.wrap(field, names[len(names)-1]+" ", "")
		}
		for _, name := range field.Names {
			suffix := ""
			if name.Name == "_" {
				suffix = fmt.Sprintf("tcr%d", len(names))
				b.wrap(name, "", suffix)
			}
			names = append(names, name.Name+suffix)
		}
	}
	return names
}

func (b *breaker) breakCondition(condition ast.Expr, canFlip bool) {
	if condition == nil {
		return
	}
	if canFlip {
		b.wrap(condition, "((", ") == (0 == 0)) != "+b.add(condition, 1, "inverts "+b.quoted(condition), "!("+b.text(condition)+")"))
	} else {
		b.wrap(condition, "!"+b.add(condition, 1, "skips its loop on "+b.quoted(condition), "false")+" && (", ") == (0 == 0)")
	}
	for _, changed := range b.alterations(condition) {
		on := b.add(condition, changed.subtlety, changed.words, changed.text)
		b.wrap(condition, fmt.Sprintf("%[1]s && (%s) == (0 == 0) || !%[1]s && (", on, changed.text), ") == (0 == 0)")
	}
}

// breakCases is for a switch without a value, whose cases are conditions.
func (b *breaker) breakCases(choice *ast.SwitchStmt) {
	if choice.Tag != nil {
		return
	}
	for _, clause := range choice.Body.List {
		for _, condition := range clause.(*ast.CaseClause).List {
			b.breakCondition(condition, true)
		}
	}
}

func (b *breaker) breakStatement(statement ast.Stmt) {
	switch statement := statement.(type) {
	case *ast.ReturnStmt:
		for _, changed := range b.alterations(statement) {
			on := b.add(statement, changed.subtlety, changed.words, changed.text)
			b.wrap(statement, fmt.Sprintf("if %s { %s }; ", on, changed.text), "")
		}
	case *ast.AssignStmt:
		b.spoilAssigned(statement)
		if statement.Tok != token.DEFINE {
			b.breakEffect(statement)
		}
	case *ast.ExprStmt:
		// Without it, the function might lack a final return.
		if lastName(statement.X) != "panic" {
			b.breakEffect(statement)
		}
	case *ast.IncDecStmt, *ast.SendStmt:
		b.breakEffect(statement)
	}
}

func (b *breaker) breakEffect(statement ast.Stmt) {
	// Unbalanced locks only hang or crash.
	if call, ok := statement.(*ast.ExprStmt); ok && isOneOf(lastName(call.X), "Lock Unlock RLock RUnlock Done") {
		return
	}
	before := "if " + b.add(statement, 1, "skips "+b.quoted(statement), "// skipped") + " {} else "
	for _, changed := range b.alterations(statement) {
		before += fmt.Sprintf("if %s { %s } else ", b.add(statement, changed.subtlety, changed.words, changed.text), changed.text)
	}
	b.wrap(statement, before+"{ ", " }")
}

func (b *breaker) spoilAssigned(statement *ast.AssignStmt) {
	target := statement.Lhs[0]
	if lastName(target) == "_" || hasNode[*ast.CallExpr](target) || !b.canBeRepeated(target) {
		return
	}
	on := b.add(statement, 2, fmt.Sprintf("sets %s to a wrong value", b.quoted(target)), b.text(target)+" = a wrong value")
	b.wrap(statement, "", fmt.Sprintf("; if %s { %s }", on, spoiling(b.text(target), 0)))
}
