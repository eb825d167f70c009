package main

import (
	"encoding/json"
	"go/ast"
	values "go/constant"
	"go/types"
	"math"
	"strconv"
	"strings"
)

// Longer strings are not worth sending.
const longestString = 200

func (l *lowering) constantExpression(e ast.Expr, value values.Value) node {
	if l.isLiteral(e) && !l.doc.isOwnLanguage() {
		switch value.Kind() {
		case values.Bool:
			return constant(values.BoolVal(value))
		case values.String:
			// Python would count another length for other characters.
			if text := values.StringVal(value); len(text) <= longestString && isASCII(text) {
				return constant(text)
			}
		case values.Int:
			if _, fits := values.Int64Val(value); fits {
				return constant(json.Number(value.ExactString()))
			}
		case values.Float:
			if number, _ := values.Float64Val(value); !math.IsInf(number, 0) {
				return constant(json.Number(strconv.FormatFloat(number, 'e', -1, 64)))
			}
		}
	}
	return otherOfKind(l.kind(e))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '~' })
}

// isLiteral reports whether a constant expression is spelt out in this file. Any other may be the thing under test,
// or differ between platforms.
func (l *lowering) isLiteral(e ast.Expr) bool {
	return !contains(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			return !l.info.Types[n.Fun].IsType()
		case *ast.UnaryExpr:
			return n.Op.String() == "^"
		case *ast.Ident:
			named, ok := l.info.Uses[n].(*types.Const)
			return ok && named.Pkg() != nil && !l.isLiteralConstant(named)
		}
		return false
	})
}

func (l *lowering) isLiteralConstant(named *types.Const) bool {
	var value ast.Expr
	if _, f := l.doc.home(named); isGlobal(named) && f != nil && f.isTest() && f.source == l.source {
		if found, ok := l.doc.locate(named); ok {
			value = found.initial()
		}
	} else {
		value = l.constants[named]
	}
	_, isBasic := value.(*ast.BasicLit)
	return isBasic || isNamed(value, "true") || isNamed(value, "false")
}

// readsFlag reports whether a constant condition names a boolean that this file declares outside its functions.
func (l *lowering) readsFlag(e ast.Expr) bool {
	return l.kind(e) == "bool" && l.isLiteral(e) && contains(e, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		named, ok := l.info.Uses[id].(*types.Const)
		return ok && isGlobal(named) && l.kind(id) == "bool"
	})
}

func (l *lowering) isZero(e ast.Expr) bool {
	value := l.info.Types[e].Value
	return value != nil && value.String() == "0" && l.isLiteral(e)
}

func (l *lowering) stringValue(e ast.Expr) (string, bool) {
	if value := l.info.Types[e].Value; value != nil && value.Kind() == values.String {
		return values.StringVal(value), true
	}
	return "", false
}

func (l *lowering) composite(e *ast.CompositeLit) node {
	t := pointee(l.typeOf(e))
	if fields, ok := t.Underlying().(*types.Struct); ok {
		return l.structLiteral(e, fields)
	}
	var parts []node
	for _, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if is[*types.Map](t) {
				parts = appendEffects(parts, l.expression(pair.Key))
			}
			element = pair.Value
		}
		parts = appendEffects(parts, l.valueAs(element, elementOf(t)))
	}
	if isContainer(t) && len(e.Elts) == 0 {
		return sized(0)
	}
	return other(parts...)
}

// appendEffects leaves out what is inert. Tables have thousands of rows, and the analysis looks into none.
func appendEffects(parts []node, part node) []node {
	switch part := part.(type) {
	case *Const:
		return parts
	case *OpaqueValue:
		return appendAllEffects(parts, part.Parts)
	case *NewValue:
		return appendAllEffects(parts, part.Parts)
	}
	return append(parts, part)
}

func appendAllEffects(parts, inner []node) []node {
	for _, part := range inner {
		parts = appendEffects(parts, part)
	}
	return parts
}

func (l *lowering) structLiteral(e *ast.CompositeLit, fields *types.Struct) node {
	var keys []string
	var parts []node
	for i, element := range e.Elts {
		var field types.Object
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if key, ok := pair.Key.(*ast.Ident); ok {
				field = l.info.Uses[key]
			}
			element = pair.Value
		} else if i < fields.NumFields() {
			field = fields.Field(i)
		}
		if field == nil {
			field = types.NewVar(e.Pos(), nil, "", types.Typ[types.Invalid])
		}
		part := l.valueAs(element, field.Type())
		if isNode[*Function](part) && l.isNeverRead(field) {
			part = &NeverRead{Value: part}
		}
		keys, parts = append(keys, field.Name()), append(parts, part)
	}
	return &NewValue{Kind: "object", Parts: parts, Keys: keys}
}

// isNeverRead reports whether no code selects a field of a struct that the function declares for its own table.
func (l *lowering) isNeverRead(field types.Object) bool {
	if l.function == nil || field.Exported() || field.Name() == "" || !encloses(l.syntax(), field.Pos()) {
		return false
	}
	isSelected := contains(l.syntax(), func(n ast.Node) bool {
		selector, ok := n.(*ast.SelectorExpr)
		return ok && selector.Sel.Name == field.Name()
	})
	return !isSelected && !l.passesOn(field)
}

// passesOn reports whether a value that holds the field is an argument, which a function of the same type could read.
func (l *lowering) passesOn(field types.Object) bool {
	hasField := func(t types.Type) bool {
		found, _, _ := types.LookupFieldOrMethod(t, true, field.Pkg(), field.Name())
		return found == field
	}
	return contains(l.syntax(), func(n ast.Node) bool {
		var given []ast.Expr
		if c, ok := n.(*ast.CallExpr); ok {
			given = c.Args
		} else if s, ok := n.(*ast.ReturnStmt); ok {
			given = s.Results
		}
		for _, e := range given {
			if holds(l.typeOf(e), hasField) {
				return true
			}
		}
		return false
	})
}
