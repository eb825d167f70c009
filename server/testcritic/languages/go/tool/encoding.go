package main

import (
	"encoding/json"
	"reflect"
	"strconv"
)

// The form is sent as arrays: a node as its class name and then its fields, and any other struct as its fields alone.

func (f *Function) MarshalJSON() ([]byte, error) { return appendJSON(nil, reflect.ValueOf(f)), nil }

func (u *Uncollected) MarshalJSON() ([]byte, error) { return appendJSON(nil, reflect.ValueOf(u)), nil }

func (e *Expression) MarshalJSON() ([]byte, error) { return appendJSON(nil, reflect.ValueOf(e)), nil }

func appendJSON(out []byte, value reflect.Value) []byte {
	switch value.Kind() {
	case reflect.Interface, reflect.Pointer:
		if value.IsNil() {
			return append(out, "null"...)
		}
		if n, isNode := value.Interface().(node); isNode {
			return appendNode(out, n)
		}
		return appendJSON(out, value.Elem())
	case reflect.Struct:
		return appendElements(append(out, '['), value.NumField(), value.Field)
	case reflect.Slice, reflect.Array:
		return appendElements(append(out, '['), value.Len(), value.Index)
	case reflect.Int:
		return strconv.AppendInt(out, value.Int(), 10)
	case reflect.Bool:
		return strconv.AppendBool(out, value.Bool())
	case reflect.String:
		if text := value.String(); value.Type() == reflect.TypeOf(text) && needsNoEscape(text) {
			return append(append(append(out, '"'), text...), '"')
		}
	}
	encoded, _ := json.Marshal(value.Interface())
	return append(out, encoded...)
}

func appendNode(out []byte, n node) []byte {
	fields := reflect.ValueOf(n).Elem()
	count := fields.NumField()
	for count > n.fewestFields() && fields.Field(count-1).IsZero() {
		count--
	}
	out = append(append(append(out, `["`...), fields.Type().Name()...), '"')
	return appendElements(out, count, fields.Field)
}

// appendElements ends the array that out has begun.
func appendElements(out []byte, count int, element func(int) reflect.Value) []byte {
	for i := range count {
		if out[len(out)-1] != '[' {
			out = append(out, ',')
		}
		out = appendJSON(out, element(i))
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
