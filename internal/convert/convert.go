// Package convert copies between the types that the code works with and those of a stored format.
package convert

import (
	"fmt"
	"reflect"
)

// To is a Go conversion that also reaches into fields, pointers, arrays, slices and maps. Parts that have the same
// type on both sides are shared, and nil stays nil.
//
// Structs must have the same exported fields, by name and in order. To panics otherwise, so that a field which is
// added or renamed on one side fails the format's golden test and is never silently lost.
func To[T any](from any) T {
	var to T
	assign(reflect.ValueOf(&to).Elem(), reflect.ValueOf(from))
	return to
}

func assign(to, from reflect.Value) {
	switch kind := to.Kind(); {
	case to.Type() == from.Type():
		to.Set(from)
	case kind != from.Kind():
		panic(fmt.Sprintf("convert: %v is not of the kind of %v", from.Type(), to.Type()))
	case kind == reflect.Struct:
		assignFields(to, from)
	case kind == reflect.Array:
		assignElements(to, from)
	case kind != reflect.Pointer && kind != reflect.Slice && kind != reflect.Map:
		to.Set(from.Convert(to.Type()))
	case from.IsNil():
	case kind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		assign(to.Elem(), from.Elem())
	case kind == reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		assignElements(to, from)
	default:
		to.Set(reflect.MakeMapWithSize(to.Type(), from.Len()))
		for key, value := range from.Seq2() {
			converted := reflect.New(to.Type().Elem()).Elem()
			assign(converted, value)
			to.SetMapIndex(key, converted)
		}
	}
}

func assignElements(to, from reflect.Value) {
	for i := range from.Len() {
		assign(to.Index(i), from.Index(i))
	}
}

func assignFields(to, from reflect.Value) {
	for i := range max(to.NumField(), from.NumField()) {
		name, other := exportedName(to.Type(), i), exportedName(from.Type(), i)
		if name != other {
			panic(fmt.Sprintf("convert: %v has the field %q where %v has %q", from.Type(), other, to.Type(), name))
		}
		if name != "" {
			assign(to.Field(i), from.Field(i))
		}
	}
}

func exportedName(t reflect.Type, field int) string {
	if field < t.NumField() && t.Field(field).IsExported() {
		return t.Field(field).Name
	}
	return ""
}
