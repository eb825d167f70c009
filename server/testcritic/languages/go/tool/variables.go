package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
)

// A variable is a local one, or a parameter.
type variable struct {
	id string
	// What it is declared with, if it has an expression to itself.
	value ast.Expr
	// It is declared with no value.
	startsZero bool
	// It is assigned after its declaration, or its address is taken.
	changes bool
}

func (l *lowering) object(id *ast.Ident) types.Object {
	if object := l.info.ObjectOf(id); object != nil {
		return object
	}
	return l.latest[id.Name]
}

// local returns nil for anything but the name of a local variable.
func (l *lowering) local(e ast.Expr) *variable {
	id, ok := ast.Unparen(e).(*ast.Ident)
	if !ok || id.Name == "_" {
		return nil
	}
	return l.variableFor(l.object(id))
}

func (l *lowering) variableFor(object types.Object) *variable {
	if declared, ok := object.(*types.Var); !ok || declared.IsField() || isGlobal(declared) || l.isShared(declared) {
		return nil
	}
	if l.variables[object] == nil {
		l.variables[object] = &variable{id: object.Name() + "#" + strconv.Itoa(len(l.variables))}
	}
	l.latest[object.Name()] = object
	return l.variables[object]
}

// id names the variable that e stands for, or else one that nothing reads.
func (l *lowering) id(e ast.Expr) string {
	if v := l.local(e); v != nil {
		return v.id
	}
	return l.temporary()
}

func (l *lowering) temporary() string {
	l.temporaries++
	return "#" + strconv.Itoa(l.temporaries)
}

func (l *lowering) countWrites() {
	write := func(target, value ast.Expr) {
		v := l.local(target)
		if id, ok := target.(*ast.Ident); v != nil && ok && l.info.Defs[id] != nil {
			v.value = value
		} else if v != nil {
			v.changes = true
		}
	}
	ast.Inspect(l.syntax(), func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Field:
			for _, parameter := range n.Names {
				l.local(parameter)
			}
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				write(target, pairedValue(n.Rhs, i, len(n.Lhs)))
			}
		case *ast.ValueSpec:
			for i, target := range n.Names {
				write(target, pairedValue(n.Values, i, len(n.Names)))
				if v := l.local(target); v != nil {
					v.startsZero = n.Values == nil
				} else {
					l.constants[l.info.Defs[target]] = pairedValue(n.Values, i, len(n.Names))
				}
			}
		case *ast.RangeStmt:
			write(n.Key, nil)
			write(n.Value, nil)
		case *ast.SelectorExpr:
			// Its method may have a pointer receiver.
			if t := l.typeOf(n.X); !is[*types.Pointer](t) && !is[*types.Interface](t) && !isCopied(t) {
				write(n.X, nil)
			}
		case *ast.IncDecStmt:
			write(n.X, nil)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				write(n.X, nil)
			}
		}
		return true
	})
	clear(l.latest)
}

func pairedValue(values []ast.Expr, index, targets int) ast.Expr {
	if len(values) == targets {
		return values[index]
	}
	return nil
}

// origin follows variables that never change back to the expression that gave their value.
func (l *lowering) origin(e ast.Expr) ast.Expr {
	for {
		v := l.local(e)
		if v == nil || v.changes || v.value == nil || v.value.Pos() >= e.Pos() {
			return ast.Unparen(e)
		}
		e = v.value
	}
}

// alias returns the first of the variables that always hold the same pointer, slice or map as e.
func (l *lowering) alias(e ast.Expr) *variable {
	v, t := l.local(e), l.typeOf(e)
	for v != nil && !v.changes && (isContainer(t) || is[*types.Pointer](t)) {
		earlier := l.local(v.value)
		if earlier == nil || earlier.changes || v.value.Pos() >= e.Pos() || !types.Identical(l.typeOf(v.value), t) {
			break
		}
		v, e = earlier, v.value
	}
	return v
}

// owner returns the local variable whose own memory e is: `s` for `s.items[2]`, unless a pointer or slice is between.
func (l *lowering) owner(e ast.Expr) *variable {
	var base ast.Expr
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		base = e.X
	case *ast.IndexExpr:
		base = e.X
	default:
		return l.local(e)
	}
	if t := l.typeOf(base); isCopied(t) || isUnknown(t) {
		return l.owner(base)
	}
	return nil
}

func zeroOf(t types.Type) node {
	switch kind := kindOf(t); {
	case kind == "bool":
		return constant(false)
	case kind == "str":
		return constant("")
	case kind != "":
		return constant(0)
	case isContainer(t):
		return sized(0)
	}
	if _, isParameter := types.Unalias(t).(*types.TypeParam); isParameter || isCopied(t) || is[*types.Basic](t) {
		return other()
	}
	return constant(nil)
}
