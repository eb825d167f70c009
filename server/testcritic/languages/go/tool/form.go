package main

// A node is one of ir/form.py. Its type is in nodes.go, where a field that is not set is zero, whatever its default.
type node interface {
	// How many of its fields must be sent. The rest default to zero.
	fewestFields() int
}

// What carries a failure: `recover` stops a panic, and nothing stops what the runner has recorded.
const (
	recorded = ""
	panicked = "panic"
)

func constant(value any) node      { return &Const{Value: value} }
func name(id, kind string) node    { return &Name{Id: id, Kind: kind} }
func not(operand node) node        { return &Not{Operand: operand} }
func other(parts ...node) node     { return &OpaqueValue{Parts: parts} }
func either(operands ...node) node { return &Logic{Op: "or", Operands: operands} }
func both(operands ...node) node   { return &Logic{Op: "and", Operands: operands} }

func otherOfKind(kind string, parts ...node) node { return &OpaqueValue{Parts: parts, Kind: kind} }
func built(kind string, parts ...node) node       { return &NewValue{Kind: kind, Parts: parts} }
func assign(id string, value node) node           { return &Assign{Name: id, Value: value} }
func fallback(body ...node) node                  { return &IfNoOtherCheck{Body: body} }

func sized(size int, parts ...node) node { return &NewValue{Kind: "list", Parts: parts, Size: size} }

func tuple(parts ...node) node {
	return &NewValue{Kind: "tuple", Parts: parts, Size: len(parts), Literal: true}
}

func compare(op string, left, right node, reflexive bool) *Compare {
	return &Compare{Op: op, Left: left, Right: right, Reflexive: reflexive}
}

func call(at span, callee node, arguments []node, kind string) *Call {
	return &Call{Span: at, Callee: callee, Arguments: arguments, Kind: kind}
}

// pureCall does nothing but compute its result.
func pureCall(at span, arguments []node, kind string) node {
	return &Call{Span: at, Arguments: arguments, Kind: kind, Pure: true}
}

// check lets the test go on when it fails.
func check(at span, holds node) node { return &Check{Span: at, Holds: holds, Throws: recorded} }

func fail(at span, parts []node, stops bool) node {
	return &Fail{Span: at, Parts: parts, Throws: recorded, Stops: stops, Deliberate: true}
}

// crash ends the test binary. That is a check only where it is guarded.
func crash(at span, parts []node, throws string) node {
	return &Fail{Span: at, Parts: parts, Throws: throws, Stops: true}
}

func unknown(at span, what string, parts ...node) node {
	return &Unknown{Span: at, What: what, Parts: parts}
}

func isNode[N node](n node) bool {
	_, ok := n.(N)
	return ok
}
