//go:build openapi

package schema

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/wiggum/wiggum/internal/testkit"
)

const heading = `# Cut from schema.graphql of @octokit/graphql-schema 16.0.0 by trim_test.go. Do not edit.
# Copyright (c) GitHub 2025, under the MIT licence: see LICENSE.md.

`

// With -update, this is the tool that cuts the schema.
func TestTheSchemaIsThePartOfGitHubsThatTheOperationsUse(t *testing.T) {
	whole, err := os.ReadFile(os.Getenv("WIGGUM_GRAPHQL_SCHEMA"))
	if err != nil {
		t.Fatalf("set WIGGUM_GRAPHQL_SCHEMA to schema.graphql of the npm package @octokit/graphql-schema: %v", err)
	}
	// It is parsed and not loaded, since GitHub's schema breaks rules of GraphQL in parts that go unused here.
	github, err := parser.ParseSchema(&ast.Source{Name: "GitHub's schema", Input: string(whole)})
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile("../operations.graphql")
	if err != nil {
		t.Fatal(err)
	}
	operations, err := parser.ParseQuery(&ast.Source{Name: "operations.graphql", Input: string(text)})
	if err != nil {
		t.Fatal(err)
	}

	u := usage{TB: t, whole: github.Definitions, used: map[string]bool{}, types: map[string]bool{}}
	for _, operation := range operations.Operations {
		u.selections(map[ast.Operation]string{ast.Query: "Query", ast.Mutation: "Mutation"}[operation.Operation], operation.SelectionSet)
	}
	for _, fragment := range operations.Fragments {
		u.selections(fragment.TypeCondition, fragment.SelectionSet)
	}
	cut := bytes.NewBufferString(heading)
	formatter.NewFormatter(cut, formatter.WithIndent("  ")).FormatSchemaDocument(&ast.SchemaDocument{Definitions: u.definitions()})

	schema, err := validator.LoadSchema(validator.Prelude, &ast.Source{Name: "schema.graphql", Input: cut.String()})
	if err != nil {
		t.Fatal(err)
	}
	if faults := validator.ValidateWithRules(schema, operations, nil); len(faults) > 0 {
		t.Fatal(faults)
	}
	testkit.Golden(t, "schema.graphql", cut.Bytes())
}

// usage is what some operations use of a schema.
type usage struct {
	testing.TB
	whole ast.DefinitionList
	types map[string]bool
	used  map[string]bool // fields as Type.field, and arguments as Type.field.argument
}

func (u usage) selections(owner string, selections ast.SelectionSet) {
	u.keep(owner)
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.InlineFragment:
			u.selections(s.TypeCondition, s.SelectionSet)
		case *ast.Field:
			if s.Name == "__typename" {
				continue
			}
			field := u.field(owner, s.Name)
			for _, argument := range field.Arguments {
				if given := s.Arguments.ForName(argument.Name); given != nil || isRequired(argument.Type, argument.DefaultValue) {
					u.used[owner+"."+s.Name+"."+argument.Name] = true
					u.input(argument.Type.Name(), given)
				}
			}
			u.selections(field.Type.Name(), s.SelectionSet)
		}
	}
}

func isRequired(kind *ast.Type, fallback *ast.Value) bool { return kind.NonNull && fallback == nil }

// input keeps the fields of an input object that are written out or required. A variable may hold any.
func (u usage) input(name string, given *ast.Argument) {
	u.keep(name)
	definition := u.whole.ForName(name)
	if definition == nil || definition.Kind != ast.InputObject {
		return
	}
	for _, field := range definition.Fields {
		var inner *ast.Argument
		literal := given != nil && given.Value.Kind == ast.ObjectValue
		if literal && given.Value.Children.ForName(field.Name) != nil {
			inner = &ast.Argument{Value: given.Value.Children.ForName(field.Name)}
		}
		if !literal || inner != nil || isRequired(field.Type, field.DefaultValue) {
			u.input(u.field(name, field.Name).Type.Name(), inner)
		}
	}
}

func (u usage) field(owner, name string) *ast.FieldDefinition {
	field := u.whole.ForName(owner).Fields.ForName(name)
	if field == nil {
		u.Fatalf("GitHub's %s has no field %s", owner, name)
	}
	u.used[owner+"."+name] = true
	return field
}

// keep takes an interface with all that implement it, since GitHub may answer with any of them. Of a union,
// and of Node, which nearly all implement, only the members that an operation names are kept.
func (u usage) keep(name string) {
	if u.whole.ForName(name) == nil || u.types[name] {
		return
	}
	u.types[name] = true
	for _, other := range u.whole {
		if slices.Contains(other.Interfaces, name) && name != "Node" {
			u.keep(other.Name)
		}
	}
}

func (u usage) definitions() (kept ast.DefinitionList) {
	unused := func(name string) bool { return !u.types[name] }
	for _, name := range slices.Sorted(maps.Keys(u.types)) {
		whole := u.whole.ForName(name)
		cut := &ast.Definition{
			Kind: whole.Kind, Name: name,
			Interfaces: slices.DeleteFunc(slices.Clone(whole.Interfaces), unused), Types: slices.DeleteFunc(slices.Clone(whole.Types), unused),
		}
		for _, value := range whole.EnumValues {
			cut.EnumValues = append(cut.EnumValues, &ast.EnumValueDefinition{Name: value.Name})
		}
		for _, field := range whole.Fields {
			if slices.ContainsFunc(append([]string{name}, cut.Interfaces...), func(owner string) bool { return u.used[owner+"."+field.Name] }) {
				cut.Fields = append(cut.Fields, u.cutField(name, field))
			}
		}
		kept = append(kept, cut)
	}
	return kept
}

func (u usage) cutField(owner string, field *ast.FieldDefinition) *ast.FieldDefinition {
	cut := &ast.FieldDefinition{Name: field.Name, Type: field.Type, DefaultValue: field.DefaultValue}
	for _, argument := range field.Arguments {
		if u.used[owner+"."+field.Name+"."+argument.Name] {
			cut.Arguments = append(cut.Arguments, &ast.ArgumentDefinition{Name: argument.Name, Type: argument.Type, DefaultValue: argument.DefaultValue})
		}
	}
	return cut
}
