package reporter

import (
	"errors"
	"reflect"
	"unsafe"
)

// The ways in which a value can be wrong. None depends on chance, so two calls of a broken function agree.
const (
	near = iota
	empty
	far
	large
)

const maxDepth = 3

var (
	errorType = reflect.TypeOf((*error)(nil)).Elem()
	errBroken = errors.New("broken by testcritic")
)

func isSigned(kind reflect.Kind) bool   { return kind >= reflect.Int && kind <= reflect.Int64 }
func isUnsigned(kind reflect.Kind) bool { return kind >= reflect.Uint && kind <= reflect.Uint64 }

// spoil changes a settable value, but nothing that it points to, and tells whether it did.
func spoil(value reflect.Value, variant, depth int) bool {
	if depth > maxDepth || value.Type().PkgPath() == "sync" {
		return false
	}
	if variant == empty {
		wasZero := value.IsZero()
		value.Set(reflect.Zero(value.Type()))
		return !wasZero
	}
	switch kind := value.Kind(); {
	case kind == reflect.Bool && variant == near:
		value.SetBool(!value.Bool())
	case isSigned(kind):
		value.SetInt([]int64{near: value.Int() + 1, far: -value.Int() - 1, large: value.Int()*100 + 1000}[variant])
	case isUnsigned(kind):
		value.SetUint([]uint64{near: value.Uint() + 1, far: value.Uint() / 2, large: value.Uint()*100 + 1000}[variant])
	case kind == reflect.Float32 || kind == reflect.Float64:
		value.SetFloat([]float64{near: value.Float() + 1, far: -value.Float() - 1, large: value.Float()*100 + 1000}[variant])
	case kind == reflect.String && variant != large:
		value.SetString([]string{near: "?" + value.String(), far: value.String() + "X" + value.String()}[variant])
	default:
		return spoilComposite(value, variant, depth)
	}
	return true
}

func spoilComposite(value reflect.Value, variant, depth int) bool {
	switch value.Kind() {
	case reflect.Slice:
		return spoilSlice(value, variant, depth)
	case reflect.Map:
		return spoilMap(value, variant, depth)
	case reflect.Array:
		return spoilEach(value.Len(), value.Index, variant, depth)
	case reflect.Struct:
		field := func(index int) reflect.Value {
			// Unexported fields can be set only through their address.
			return reflect.NewAt(value.Field(index).Type(), unsafe.Pointer(value.Field(index).UnsafeAddr())).Elem()
		}
		return spoilEach(value.NumField(), field, variant, depth)
	case reflect.Ptr:
		if depth > 1 {
			// Following it would copy half of the program's state.
			return variant == large && spoil(value, empty, depth)
		}
		return spoilPointer(value, variant, depth)
	case reflect.Interface:
		return spoilInterface(value, variant, depth)
	}
	return false
}

func spoilEach(count int, part func(int) reflect.Value, variant, depth int) bool {
	changed := false
	for index := 0; index < count; index++ {
		changed = spoil(part(index), variant, depth+1) || changed
	}
	return changed
}

func copyOf(value reflect.Value) reflect.Value {
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	return copied
}

func spoilSlice(value reflect.Value, variant, depth int) bool {
	copied := reflect.AppendSlice(reflect.MakeSlice(value.Type(), 0, value.Len()), value)
	if variant == far {
		value.Set(reflect.Append(copied, reflect.Zero(value.Type().Elem())))
		return true
	}
	changed := spoilEach(copied.Len(), copied.Index, variant, depth)
	if changed {
		value.Set(copied)
	}
	return changed
}

func spoilMap(value reflect.Value, variant, depth int) bool {
	copied, changed := reflect.MakeMap(value.Type()), variant == far
	for _, key := range value.MapKeys() {
		item := copyOf(value.MapIndex(key))
		changed = variant == near && spoil(item, variant, depth+1) || changed
		copied.SetMapIndex(key, item)
	}
	if variant == far {
		copied.SetMapIndex(reflect.Zero(value.Type().Key()), reflect.Zero(value.Type().Elem()))
	}
	if changed {
		value.Set(copied)
	}
	return changed
}

func spoilPointer(value reflect.Value, variant, depth int) bool {
	copied := reflect.New(value.Type().Elem())
	changed := depth == 0 && variant == near
	if !value.IsNil() {
		copied.Elem().Set(value.Elem())
		changed = spoil(copied.Elem(), variant, depth+1)
	}
	if changed {
		value.Set(copied)
	}
	return changed
}

func spoilInterface(value reflect.Value, variant, depth int) bool {
	if value.Type() == errorType {
		if variant == near {
			value.Set(reflect.ValueOf(errBroken))
		}
		return variant == near
	}
	if value.IsNil() {
		return false
	}
	inner := copyOf(value.Elem())
	changed := spoil(inner, variant, depth+1)
	value.Set(inner)
	return changed
}
