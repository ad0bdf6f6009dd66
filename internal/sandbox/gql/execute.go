package gql

import (
	"encoding/json"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// Answer is the body of GitHub's answer, whose status is 200 whatever the errors.
type Answer struct {
	Data   json.RawMessage `json:"data,omitempty"`
	Errors []*Error        `json:"errors,omitempty"`
}

// Run executes the operation. fault is asked before each field, written as Type.name, and may fail it.
func (o *Operation) Run(root Object, fault func(place string) *Error) Answer {
	e := &execution{Operation: o, fault: fault}
	e.value(root, ast.NamedType(root.Type, nil), o.selections)
	return Answer{e.data, e.errors}
}

type execution struct {
	*Operation
	fault  func(place string) *Error
	path   []json.RawMessage
	data   []byte
	errors []*Error
}

// value writes a value. It reports false for a null where the schema allows none, which makes its parent null.
func (e *execution) value(value Value, kind *ast.Type, selections ast.SelectionSet) (allowed bool) {
	start, written := len(e.data), false
	switch v := value.(type) {
	case scalar:
		e.data, written = append(e.data, v...), true
	case Object:
		written = e.object(v, selections)
	case List:
		written = e.list(v, kind.Elem, selections)
	case *Error:
		placed := *v
		placed.Path = slices.Clone(e.path)
		e.errors = append(e.errors, &placed)
	case nil:
		if kind.NonNull {
			return e.value(Errorf(LackingType, "null for %s", kind), kind, nil)
		}
	}
	if !written {
		e.data = append(e.data[:start], "null"...)
	}
	return written || !kind.NonNull
}

func (e *execution) within(step json.RawMessage, value Value, kind *ast.Type, selections ast.SelectionSet) (allowed bool) {
	e.path = append(e.path, step)
	allowed = e.value(value, kind, selections)
	e.path = e.path[:len(e.path)-1]
	return allowed
}

func (e *execution) list(items List, kind *ast.Type, selections ast.SelectionSet) (whole bool) {
	e.data = append(e.data, '[')
	for i, item := range items {
		if i > 0 {
			e.data = append(e.data, ',')
		}
		if !e.within(encode(i), item, kind, selections) {
			return false
		}
	}
	e.data = append(e.data, ']')
	return true
}

func (e *execution) object(object Object, selections ast.SelectionSet) (whole bool) {
	e.data = append(e.data, '{')
	for i, field := range e.collect(selections, e.schema.Types[object.Type]) {
		if i > 0 {
			e.data = append(e.data, ',')
		}
		key := json.RawMessage(`"` + field.Alias + `"`)
		e.data = append(append(e.data, key...), ':')
		if !e.within(key, e.resolve(object, &field), field.Definition.Type, field.SelectionSet) {
			return false
		}
	}
	e.data = append(e.data, '}')
	return true
}

func (e *execution) resolve(object Object, field *ast.Field) Value {
	if field.Name == "__typename" {
		return Scalar(object.Type)
	}
	f := Field{Name: field.Name, place: object.Type + "." + field.Name, result: field.Definition.Type.Name()}
	if failure := e.fault(f.place); failure != nil {
		return failure
	}
	if len(field.Arguments) > 0 {
		f.arguments = field.ArgumentMap(e.variables)
	}
	return object.Resolve(f)
}
