package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
)

// outlineArm and step are described in outline.py.
type outlineArm struct {
	Kind   string  `json:"kind"`
	Probe  int     `json:"probe"`
	Steps  []*step `json:"steps,omitempty"`
	Sense  string  `json:"sense,omitempty"`
	Excuse string  `json:"excuse,omitempty"`
	Judges string  `json:"judges,omitempty"`
}

type step struct {
	Line   int           `json:"line"`
	Probe  int           `json:"probe"`
	Kind   string        `json:"kind,omitempty"`
	Checks []int         `json:"checks,omitempty"`
	Arms   []*outlineArm `json:"arms,omitempty"`
}

type outline struct {
	Body *outlineArm `json:"body"`
	// For each arm's probe, the names that its condition rests on.
	Names map[int][]string `json:"names"`
	// For the probe of each arm that needs something to be present, the names in its condition.
	Present map[int][]string `json:"present"`
	// For each check, the probe that forces it to fail.
	Forcings    map[int]int  `json:"forcings"`
	Comparisons []comparison `json:"comparisons,omitempty"`
	// The functions that the test calls itself.
	Calls []string `json:"calls,omitempty"`
	// For a suite's method, the tests that mention the suite.
	Runners []string `json:"runners,omitempty"`
}

type outliner struct {
	*origins
	*outline
	file     *rewrite
	probes   *counter
	checks   []probedCheck
	isPlaced map[int]bool
	// The statement of each check, and the `if` of each failure that has one.
	statements map[int]ast.Stmt
	guards     map[int]*ast.IfStmt
	// A function that is called from one place is outlined there, behind whatever guards the call.
	calledLater map[*ast.CallExpr]*outlineArm
}

func outlineTest(p *project, asked probedTest, probes *counter) *outline {
	result := &outline{Names: map[int][]string{}, Present: map[int][]string{}, Forcings: map[int]int{}}
	found := located{p.doc.testsByID[asked.ID].declaration, p.doc.pkg()}
	function := found.function
	o := &outliner{
		newOrigins(p, p.doc.typesOf(found), function.Body), result, p.target, probes, asked.Checks,
		map[int]bool{}, map[int]ast.Stmt{}, map[int]*ast.IfStmt{}, map[*ast.CallExpr]*outlineArm{},
	}
	result.Body, result.Runners = o.block("block", function.Body), p.runnersOf(function)
	each(function.Body, func(call *ast.CallExpr) { result.Calls = append(result.Calls, lastName(call)) })
	if slices.Contains(result.Calls, "recover") {
		result.Body.Kind, result.Body.Sense = "trap", "expected"
	}
	o.watchComparisons()
	return result
}

func (p *project) runnersOf(method *ast.FuncDecl) (names []string) {
	if method.Recv == nil {
		return nil
	}
	suite := receiverName(method)
	for _, file := range p.tests {
		each(file.tree, func(function *ast.FuncDecl) {
			each(function, func(name *ast.Ident) {
				if function.Recv == nil && name.Name == suite {
					names = append(names, function.Name.Name)
				}
			})
		})
	}
	return names
}

func (o *outliner) block(kind string, block *ast.BlockStmt) *outlineArm {
	return o.list(kind, block.Lbrace+1, block.List)
}

func (o *outliner) list(kind string, start token.Pos, statements []ast.Stmt) *outlineArm {
	result := &outlineArm{Kind: kind, Probe: o.probes.next()}
	o.file.insert(start, fmt.Sprintf("_tc.At(%d); ", result.Probe))
	for _, statement := range statements {
		result.Steps = append(result.Steps, o.step(statement))
	}
	return result
}

func (o *outliner) step(statement ast.Stmt) *step {
	result := &step{Line: o.file.line(statement.Pos()), Probe: o.probes.next(), Kind: stepKind(statement)}
	o.mark(statement, result.Probe)
	result.Arms = append(o.callbacks(statement), o.arms(statement)...)
	for index, each := range o.checks {
		if !o.isPlaced[index] && each.Kind != "implicit" && o.file.span(statement).contains(each.Span) {
			o.isPlaced[index], o.statements[index] = true, statement
			result.Checks = append(result.Checks, index)
		}
	}
	return result
}

// mark makes the probe fire as the statement starts, or after the receive on which a check may wait for ever.
func (o *outliner) mark(statement ast.Stmt, probe int) {
	switch node := statement.(type) {
	case *ast.IfStmt:
		if waits(node.Cond) || node.Init != nil && waits(node.Init) {
			o.file.wrap(node.Cond, fmt.Sprintf("_tc.After(%d, (", probe), ") == (0 == 0))")
			return
		}
	case *ast.ExprStmt:
		if waits(node) && !isOneOf(lastName(node.X), "panic Fatal Fatalf Skip Skipf") {
			o.file.wrap(node, "", fmt.Sprintf("; _tc.At(%d)", probe))
			return
		}
	}
	o.file.insert(statement.Pos(), fmt.Sprintf("_tc.At(%d); ", probe))
}

func waits(node ast.Node) bool {
	found := false
	each(node, func(operation *ast.UnaryExpr) { found = found || operation.Op == token.ARROW })
	return found && !hasNode[*ast.FuncLit](node)
}

func stepKind(statement ast.Stmt) string {
	switch node := statement.(type) {
	case *ast.ReturnStmt:
		return "return"
	case *ast.BranchStmt:
		return choose(node.Label == nil && node.Tok != token.FALLTHROUGH, "jump", "leave")
	case *ast.ExprStmt:
		return choose(isOneOf(lastName(node.X), "Skip Skipf SkipNow Exit Goexit"), "leave", "")
	}
	return ""
}

// explain says why an arm may not be entered. `on` is what decides it.
func (o *outliner) explain(target *outlineArm, on ast.Node, sense, excuse string) *outlineArm {
	found := o.trailOf(on)
	target.Excuse = excuse
	if found.subject || found.files && target.Kind == "loop" {
		target.Sense = sense
		for name := range found.names {
			o.Names[target.Probe] = append(o.Names[target.Probe], name)
		}
	}
	return target
}

func (o *outliner) failuresIn(steps []*step) (found []int) {
	for _, each := range steps {
		found = append(found, each.Checks...)
	}
	return slices.DeleteFunc(found, func(index int) bool { return o.checks[index].Kind != "failure" })
}

// markFailures reports the failures of helpers, with the lines of the test that led to them.
func markFailures(file *rewrite) {
	eachStatement(file.tree, func(statement ast.Stmt) {
		expression, ok := statement.(*ast.ExprStmt)
		if !ok || !isOneOf(lastName(expression.X), "Error Errorf Fatal Fatalf Fail FailNow") {
			return
		}
		if call, ok := expression.X.(*ast.CallExpr); ok {
			if method, ok := call.Fun.(*ast.SelectorExpr); ok && isOneOf(lastName(method.X), "t tb T TB") {
				file.insert(statement.Pos(), "_tc.Failing(); ")
			}
		}
	})
}
