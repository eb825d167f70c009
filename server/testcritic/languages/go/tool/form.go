package main

import (
	"encoding/json"
	"strconv"
)

// A node is one of ir/form.py: its class name, then its fields. That file documents them.
type node []any

// What carries a failure: `recover` stops a panic, and nothing stops what the runner has recorded.
const (
	recorded = ""
	panicked = "panic"
)

func constant(value any) node      { return node{"Const", value} }
func name(id, kind string) node    { return node{"Name", id, kind} }
func length(of node) node          { return node{"Length", of} }
func not(operand node) node        { return node{"Not", operand} }
func other(parts ...node) node     { return node{"OpaqueValue", parts} }
func either(operands ...node) node { return node{"Logic", "or", operands} }
func both(operands ...node) node   { return node{"Logic", "and", operands} }
func label() node                  { return node{"Label"} }

func otherOfKind(kind string, parts ...node) node { return node{"OpaqueValue", parts, kind} }
func built(kind string, parts ...node) node       { return node{"NewValue", kind, parts} }
func sized(size int, parts ...node) node          { return node{"NewValue", "list", parts, size} }
func tuple(parts ...node) node                    { return node{"NewValue", "tuple", parts, len(parts), nil, true} }
func assign(id string, value node) node           { return node{"Assign", id, value} }
func deferred(body ...node) node                  { return node{"Defer", body} }
func fallback(body ...node) node                  { return node{"IfNoOtherCheck", body} }
func exit(at span, how string, value node) node   { return node{"Exit", at, how, value} }

func compare(op string, left, right node, reflexive bool) node {
	return node{"Compare", op, left, right, reflexive}
}

func call(at span, callee node, arguments []node, kind string) node {
	return node{"Call", at, callee, arguments, kind}
}

func discard(at span, value node) node { return node{"Discard", at, value} }

// pure marks a call that does nothing but compute its result.
func pure(call node) node { return append(call, true) }

func check(at span, holds node, stops bool, message node) node {
	return node{"Check", at, holds, recorded, stops, message}
}

func fail(at span, parts []node, stops bool) node { return node{"Fail", at, parts, recorded, stops} }

// crash ends the test binary. That is a check only where it is guarded.
func crash(at span, parts []node, throws string) node {
	return node{"Fail", at, parts, throws, true, false}
}

func unknown(at span, what string, parts ...node) node { return node{"Unknown", at, what, parts} }

func nearCheck(at span, lacks, name string, parts []node) node {
	return node{"NearCheck", at, lacks, name, parts}
}

// MarshalJSON is several times as fast as reflection, and nodes are most of what is sent.
func (n node) MarshalJSON() ([]byte, error) { return appendJSON(nil, n), nil }

func appendJSON(out []byte, value any) []byte {
	switch value := value.(type) {
	case node:
		if value == nil {
			return append(out, "null"...)
		}
		return appendList(out, value)
	case []node:
		return appendList(out, value)
	case []string:
		return appendList(out, value)
	case span:
		return appendList(out, value[:])
	case int:
		return strconv.AppendInt(out, int64(value), 10)
	case bool:
		return strconv.AppendBool(out, value)
	case json.Number:
		return append(out, value...)
	case string:
		if needsNoEscape(value) {
			return append(append(append(out, '"'), value...), '"')
		}
	}
	encoded, _ := json.Marshal(value)
	return append(out, encoded...)
}

func appendList[T any](out []byte, items []T) []byte {
	out = append(out, '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendJSON(out, item)
	}
	return append(out, ']')
}

func needsNoEscape(text string) bool {
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}
