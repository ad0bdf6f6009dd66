package gql

import (
	"encoding/json"
	"strings"
	"testing"
)

const shelves = `
type Query { shelves(first: Int, last: Int, after: String): ShelfConnection!, lost: Shelf }
type ShelfConnection { totalCount: Int!, nodes: [Shelf], pageInfo: PageInfo! }
type PageInfo { hasNextPage: Boolean!, endCursor: String }
type Shelf { number: Int!, keeper: Keeper, shelves(first: Int): ShelfConnection }
interface Keeper { name: String! }
type Person implements Keeper { name: String!, age: Int }
type Robot implements Keeper { name: String! }
`

func shelf(number int) Value {
	return Object{"Shelf", func(f Field) Value {
		switch {
		case f.Name == "number":
			return Scalar(number)
		case f.Name == "shelves":
			return Connection(f, []int{1, 2, 3}, shelf)
		case f.Name == "lost":
			return Errorf("NOT_FOUND", "gone")
		case number%2 == 0:
			return Fields("Robot", map[string]Value{"name": Scalar("R")})
		}
		return Fields("Person", map[string]Value{"name": Scalar("P"), "age": Optional(0)})
	}}
}

func prepare(t *testing.T, query string) (*Operation, *Error) {
	t.Helper()
	schema, err := Load(shelves)
	if err != nil {
		t.Fatal(err)
	}
	return schema.Prepare([]byte(`{"variables": {"no": false}, "query": ` + string(encode(query)) + `}`))
}

func TestAnswers(t *testing.T) {
	for _, c := range []struct{ query, failing, want string }{
		{`{ shelves(first: 1, after: "1") { totalCount pageInfo { hasNextPage endCursor } nodes { number } } }`, "",
			`{"data":{"shelves":{"totalCount":3,"pageInfo":{"hasNextPage":true,"endCursor":"2"},"nodes":[{"number":2}]}}}`},
		{`{ shelves(last: 2) { nodes { keeper { __typename ...Aged } keeper { name } } } } fragment Aged on Person { age }`, "",
			`{"data":{"shelves":{"nodes":[{"keeper":{"__typename":"Robot","name":"R"}},{"keeper":{"__typename":"Person","age":null,"name":"P"}}]}}}`},
		{`query($no: Boolean!) { a: shelves @include(if: $no) { totalCount } b: shelves @skip(if: $no) { totalCount } lost { number } }`, "",
			`{"data":{"b":{"totalCount":3},"lost":null},"errors":[{"type":"NOT_FOUND","message":"gone","path":["lost"]}]}`},
		// A null where none is allowed takes its parent with it.
		{`{ shelves(first: 1) { totalCount nodes { number } } }`, "Shelf.number",
			`{"data":{"shelves":{"totalCount":3,"nodes":[null]}},"errors":[{"message":"staged","path":["shelves","nodes",0,"number"]}]}`},
	} {
		operation, refusal := prepare(t, c.query)
		if refusal != nil {
			t.Fatalf("%s: %s", c.query, refusal.Message)
		}
		got, err := json.Marshal(operation.Run(Object{"Query", shelf(0).(Object).Resolve}, func(place string) *Error {
			if place == c.failing {
				return Errorf("", "staged")
			}
			return nil
		}))
		if err != nil || string(got) != c.want {
			t.Errorf("%s\n got %s (%v)\nwant %s", c.query, got, err, c.want)
		}
	}
}

func TestPoints(t *testing.T) {
	for query, want := range map[string]int{
		`{ lost { number } }`: 1,
		`{ shelves(first: 74) { nodes { a: shelves(first: 1) { totalCount } b: shelves(first: 1) { totalCount } } } }`: 1,
		`{ shelves(first: 75) { nodes { a: shelves(first: 1) { totalCount } b: shelves(first: 1) { totalCount } } } }`: 2,
		// The example in GitHub's manual: 1 + 100 + 5,000 connections.
		`{ shelves(first: 100) { nodes { shelves(first: 50) { nodes { shelves(first: 60) { nodes { number } } } } } } }`: 51,
	} {
		if operation, refusal := prepare(t, query); refusal != nil || operation.Points != want {
			t.Errorf("%s: got %+v, %+v, want %d points", query, operation, refusal, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for query, want := range map[string]string{
		`{ lost { colour } }`:                          `Cannot query field "colour"`,
		`{ shelves { nodes { number } } }`:             "You must provide a `first` or `last`",
		`{ shelves(first: 101) { nodes { number } } }`: "exceeds the limit of 100 records",
		`{ shelves(first: 100) { nodes { shelves(first: 100) { nodes { shelves(first: 50) { nodes { number } } } } } } }`: "510100 possible nodes",
	} {
		if _, refusal := prepare(t, query); refusal == nil || !strings.Contains(refusal.Message, want) {
			t.Errorf("%s: got %+v, want %q", query, refusal, want)
		}
	}
}
