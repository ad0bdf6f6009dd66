// Package gql checks, prices and executes GraphQL as GitHub does. It knows no type of GitHub's: the
// caller gives it a schema, and objects that resolve their own fields.
package gql

import (
	"encoding/json"
	"fmt"
	"strconv"
)

// Value is what a field resolves to: an Object, a List, an *Error, a scalar, or nil for null.
type Value interface{ isValue() }

// Object is a value of one of the schema's object types.
type Object struct {
	Type    string
	Resolve func(Field) Value
}

// List is a list of values.
type List []Value

// Error is GitHub's refusal of one field, or of a whole request.
type Error struct {
	Type       string            `json:"type,omitempty"`
	Message    string            `json:"message"`
	Path       []json.RawMessage `json:"path,omitempty"`
	Extensions struct {
		Code string `json:"code"`
	} `json:"extensions,omitzero"`
}

type scalar []byte

func (Object) isValue() {}
func (List) isValue()   {}
func (*Error) isValue() {}
func (scalar) isValue() {}

// Errorf returns an error of a type such as NOT_FOUND.
func Errorf(kind, format string, args ...any) *Error {
	return &Error{Type: kind, Message: fmt.Sprintf(format, args...)}
}

// Scalar returns a number, a text, a time or an enum's name as a value.
func Scalar[T any](value T) Value { return scalar(encode(value)) }

// Optional is like Scalar, but the zero value is null.
func Optional[T comparable](value T) Value {
	var zero T
	if value == zero {
		return nil
	}
	return Scalar(value)
}

// ListOf returns a list with a value for each item.
func ListOf[T any](items []T, node func(T) Value) Value {
	list := make(List, len(items))
	for i, item := range items {
		list[i] = node(item)
	}
	return list
}

// Fields returns an object whose fields take no arguments and cost nothing to work out.
func Fields(kind string, values map[string]Value) Value {
	return Object{kind, func(f Field) Value {
		if value, known := values[f.Name]; known {
			return value
		}
		return f.Lacking()
	}}
}

// Field is one field that is asked of an object.
type Field struct {
	Name      string
	place     string // as Type.name
	result    string // the name of its type
	arguments map[string]any
}

// LackingType is the type of the error for a field that the schema has and its resolver does not.
const LackingType = "LACKING"

// Lacking is the answer of a resolver that does not know the field.
func (f Field) Lacking() Value { return Errorf(LackingType, "no resolver for %s", f.place) }

// Argument returns an argument of a field, or the zero value if it was not given. An input object fits a struct.
func Argument[T any](f Field, name string) T {
	var value T
	if err := json.Unmarshal(encode(f.arguments[name]), &value); err != nil {
		panic(fmt.Sprintf("gql: the argument %s of %s is no %T: %v", name, f.place, value, err))
	}
	return value
}

// Connection returns the page of items that a field asks for.
func Connection[T any](f Field, items []T, node func(T) Value) Value {
	return CappedConnection(f, items, len(items), node)
}

// CappedConnection is a Connection that counts more items than it lists.
func CappedConnection[T any](f Field, items []T, total int, node func(T) Value) Value {
	from, to := 0, len(items)
	if after := Argument[string](f, "after"); after != "" {
		place, err := strconv.Atoi(after)
		if err != nil || place < 0 {
			return Errorf("INVALID_CURSOR_ARGUMENTS", "`%s` does not appear to be a valid cursor.", after)
		}
		from = min(place, to)
	}
	if first := Argument[*int](f, "first"); first != nil {
		to = min(from+*first, to)
	}
	if last := Argument[*int](f, "last"); last != nil {
		from = max(from, to-*last)
	}
	return Object{f.result, func(f Field) Value {
		switch f.Name {
		case "totalCount":
			return Scalar(total)
		case "nodes":
			return ListOf(items[from:to], node)
		case "pageInfo":
			return Fields("PageInfo", map[string]Value{"hasNextPage": Scalar(to < len(items)), "endCursor": Scalar(strconv.Itoa(to))})
		}
		return f.Lacking()
	}}
}

func encode[T any](value T) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("gql: encode %T: %v", value, err))
	}
	return data
}
