package gql

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

// GitHub's limits on one request.
const (
	maxPage  = 100
	maxNodes = 500_000
)

// Schema checks requests. It is safe for concurrent use.
type Schema struct {
	types     *ast.Schema
	documents sync.Map // the text of a valid request, to its *ast.QueryDocument
}

// Load reads a schema's definition.
func Load(definition string) (*Schema, error) {
	types, err := gqlparser.LoadSchema(&ast.Source{Name: "schema", Input: definition})
	return &Schema{types: types}, err
}

// Operation is a request that the schema allows.
type Operation struct {
	Name     string
	Mutation bool
	Points   int

	schema     *ast.Schema
	selections ast.SelectionSet
	variables  map[string]any
	places     map[string]bool // the fields that it asks for, as Type.name
}

// Prepare reads the body of a request. The error is GitHub's refusal of all of it.
func (s *Schema) Prepare(body []byte) (*Operation, *Error) {
	var request struct {
		Query, OperationName string
		Variables            map[string]any
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, Errorf("", "Problems parsing JSON: %v", err)
	}
	document, refusal := s.document(request.Query)
	if refusal != nil {
		return nil, refusal
	}
	chosen := document.Operations.ForName(request.OperationName)
	if chosen == nil {
		return nil, Errorf("", "No operation named %q", request.OperationName)
	}
	variables, err := validator.VariableValues(s.types, chosen, request.Variables)
	if err != nil {
		return nil, Errorf("", "%v", err)
	}
	o := &Operation{
		Name: chosen.Name, Mutation: chosen.Operation == ast.Mutation,
		schema: s.types, selections: chosen.SelectionSet, variables: variables, places: map[string]bool{},
	}
	var total price
	if refusal := o.price(o.selections, 1, &total); refusal != nil {
		return nil, refusal
	}
	if total.nodes > maxNodes {
		return nil, Errorf("MAX_NODE_LIMIT_EXCEEDED", "This query requests up to %d possible nodes which exceeds the limit of %d.", total.nodes, maxNodes)
	}
	o.Points = max(1, (total.connections+50)/100)
	return o, nil
}

func (s *Schema) document(query string) (*ast.QueryDocument, *Error) {
	if known, found := s.documents.Load(query); found {
		return known.(*ast.QueryDocument), nil
	}
	document, faults := gqlparser.LoadQueryWithRules(s.types, query, nil)
	if len(faults) > 0 {
		return nil, Invalid(faults[0].Rule, faults[0].Message)
	}
	s.documents.Store(query, document)
	return document, nil
}

// Invalid is the refusal of a request that the schema does not allow.
func Invalid(code, message string) *Error {
	refusal := &Error{Message: message}
	refusal.Extensions.Code = code
	return refusal
}

// Asks reports whether the operation asks for a field, written as Type.name.
func (o *Operation) Asks(place string) bool { return o.places[place] }

type price struct{ connections, nodes int }

// price counts each connection once for every parent that it could have.
func (o *Operation) price(selections ast.SelectionSet, parents int, total *price) *Error {
	for _, field := range o.collect(selections, nil) {
		o.places[field.ObjectDefinition.Name+"."+field.Name] = true
		children := parents
		if isConnection(field.Definition) {
			f := Field{arguments: field.ArgumentMap(o.variables)}
			size := cmp.Or(Argument[int](f, "first"), Argument[int](f, "last"))
			listed := slices.ContainsFunc(o.collect(field.SelectionSet, nil), func(f ast.Field) bool { return f.Name == "nodes" })
			switch {
			case size == 0 && listed:
				return Errorf("MISSING_PAGINATION_BOUNDARIES", "You must provide a `first` or `last` value to properly paginate the `%s` connection.", field.Name)
			case size > maxPage:
				return Errorf("EXCESSIVE_PAGINATION", "Requesting %d records on the `%s` connection exceeds the limit of %d records.", size, field.Name, maxPage)
			}
			children *= size
			total.connections += parents
			total.nodes += children
		}
		if refusal := o.price(field.SelectionSet, children, total); refusal != nil {
			return refusal
		}
	}
	return nil
}

func isConnection(field *ast.FieldDefinition) bool {
	return field.Arguments.ForName("first") != nil || field.Arguments.ForName("last") != nil
}

// collect returns the fields that are asked of an object of some type, or with nil of any type.
// A key that is asked for twice comes once, with all that is asked beneath it.
func (o *Operation) collect(selections ast.SelectionSet, object *ast.Definition) []ast.Field {
	var fields []ast.Field
	applies := func(condition string) bool {
		return object == nil || condition == "" || slices.Contains(o.schema.PossibleTypes[condition], object)
	}
	var add func(ast.SelectionSet)
	add = func(selections ast.SelectionSet) {
		for _, selection := range selections {
			switch s := selection.(type) {
			case *ast.Field:
				earlier := slices.IndexFunc(fields, func(f ast.Field) bool { return f.Alias == s.Alias })
				switch {
				case !o.included(s.Directives):
				case earlier < 0:
					fields = append(fields, *s)
				default:
					fields[earlier].SelectionSet = slices.Concat(fields[earlier].SelectionSet, s.SelectionSet)
				}
			case *ast.InlineFragment:
				if o.included(s.Directives) && applies(s.TypeCondition) {
					add(s.SelectionSet)
				}
			case *ast.FragmentSpread:
				if o.included(s.Directives) && applies(s.Definition.TypeCondition) {
					add(s.Definition.SelectionSet)
				}
			default:
				panic(fmt.Sprintf("gql: a selection is a %T", s))
			}
		}
	}
	add(selections)
	return fields
}

func (o *Operation) included(directives ast.DirectiveList) bool {
	for _, directive := range directives {
		if holds := directive.ArgumentMap(o.variables)["if"] == true; holds == (directive.Name == "skip") {
			return false
		}
	}
	return true
}
