package main

import (
	"go/ast"
	"go/types"
	"strings"
)

var (
	// Functions of two values that hold when both are the same one.
	equalities = set("reflect.DeepEqual", "bytes.Equal", "bytes.EqualFold", "slices.Equal", "maps.Equal", "time.Time.Equal",
		"github.com/google/go-cmp/cmp.Equal", "golang.org/x/exp/slices.Equal", "golang.org/x/exp/maps.Equal",
		"google.golang.org/protobuf/proto.Equal", "strings.EqualFold")
	substrings = set("strings.Contains", "strings.HasPrefix", "strings.HasSuffix",
		"bytes.Contains", "bytes.HasPrefix", "bytes.HasSuffix")
	counts = set("strings.Count", "bytes.Count", "unicode/utf8.RuneCount", "unicode/utf8.RuneCountInString",
		"bytes.Buffer.Len", "strings.Builder.Len", "container/list.List.Len")
	buildsError = set("errors.New", "fmt.Errorf", "github.com/pkg/errors.New", "github.com/pkg/errors.Errorf")
	// Each ends the process; the value is what `recover` could stop.
	crashes = map[string]any{
		"log.Fatal": recorded, "log.Fatalf": recorded, "log.Fatalln": recorded,
		"log.Panic": panicked, "log.Panicf": panicked, "log.Panicln": panicked,
	}
	prints = set("fmt.Print", "fmt.Printf", "fmt.Println", "log.Print", "log.Printf", "log.Println",
		"log/slog.Error", "log/slog.Warn", "log/slog.Info")
)

const cmpDiff = "github.com/google/go-cmp/cmp.Diff"

// libraryCall lowers the functions whose meaning matters, unless they are what the tests are about.
func (l *lowering) libraryCall(c *ast.CallExpr, to target) node {
	if to.qualified() == ".error.Error" && l.dropped == c && !l.frame.isProbe {
		return &Log{Span: l.span(c), Parts: l.operands(c, to)}
	} else if to.qualified() == ".error.Error" && to.receiver != nil {
		return &Message{Of: l.receiver(to)}
	}
	if to.owner == "" || l.isUnderTest(to.owner) {
		return nil
	}
	at, name, operands := l.span(c), to.qualified(), to.operands(c)
	switch {
	case crashes[name] != nil:
		return crash(at, l.expressions(c.Args), crashes[name].(string))
	case name == "os.Exit" && len(c.Args) == 1 && l.info.Types[c.Args[0]].Value != nil && !l.isZero(c.Args[0]):
		return crash(at, nil, recorded)
	case prints[name], strings.HasPrefix(name, "fmt.Sprint") && l.dropped == c && !l.frame.isProbe:
		return l.log(c, 0)
	case strings.HasPrefix(name, "fmt.Fprint") && len(c.Args) > 0 && isStandardStream(c.Args[0]):
		return l.log(c, 1)
	case buildsError[name]:
		return built("error", l.values(c.Args)...)
	case name == "testing/synctest.Test":
		return call(at, nil, l.arguments(c), "")
	case counts[name]:
		return pureCall(at, l.operands(c, to), "uint")
	case name == "math.Abs":
		return pureCall(at, l.operands(c, to), "magnitude")
	case len(operands) != 2 || c.Ellipsis.IsValid():
		return nil
	case name == "reflect.DeepEqual":
		return l.deepEqual(operands[0], operands[1])
	case equalities[name]:
		return l.sameContents(operands[0], operands[1])
	case substrings[name]:
		return l.substring(operands[0], operands[1])
	case name == "errors.Is":
		return l.errorsIs(operands[0], operands[1])
	}
	return nil
}

func (l *lowering) isLibraryCall(c *ast.CallExpr, name string) bool {
	to := l.target(c.Fun)
	return to.qualified() == name && !l.isUnderTest(to.owner)
}

func isStandardStream(e ast.Expr) bool { return strings.HasPrefix(types.ExprString(e), "os.Std") }

func (l *lowering) substring(text, part ast.Expr) node {
	if literal, ok := l.stringValue(l.origin(part)); ok && literal == "" && l.isLiteral(l.origin(part)) {
		return compare("in", constant(""), otherOfKind("str", l.expression(text)), false)
	}
	if l.kind(part) == "str" && l.info.Types[part].Value != nil {
		return compare("in", other(l.expression(part)), other(l.expression(text)), false)
	}
	return l.sameContents(text, part)
}

// A row's expected error may be nil, which `errors.Is` finds in nil. A package's own error is not.
func isSentinel(object types.Object) bool {
	return object != nil && isGlobal(object) && isError(object.Type())
}

func (l *lowering) errorsIs(err, wanted ast.Expr) node {
	if isNamed(wanted, "nil") {
		return l.nilTest("==", err)
	}
	matches := l.sameContents(err, wanted)
	if sentinel := l.info.Uses[lastIdentifier(wanted)]; isSentinel(sentinel) && l.local(err) != nil {
		return both(l.nilTest("!=", err), matches)
	}
	return matches
}
