package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/rules"
)

// kind is one sort of value: how to read it, and how to describe it to people and editors.
type kind[T any] struct {
	// read reports its faults through the node, and returns whether it changed into.
	read func(n node, into *T) bool
	// schema describes the kind, given the value that holds when the policy says nothing.
	schema func(standard T) schema
}

// key is one key of a mapping that is read into a T.
type key[T any] struct {
	name     string
	required bool
	kind[T]
}

// field declares a key that is kept in a field of T.
func field[T, V any](name string, k kind[V], at func(*T) *V, doc string) key[T] {
	return property(name, k, func(t *T) V { return *at(t) }, func(t *T, v V) { *at(t) = v }, doc)
}

// property declares a key that is kept somewhere that has no address, such as in a map.
func property[T, V any](name string, k kind[V], get func(*T) V, set func(*T, V), doc string) key[T] {
	return key[T]{name: name, kind: kind[T]{
		read: func(n node, into *T) bool {
			value := get(into)
			ok := k.read(n, &value)
			if ok {
				set(into, value)
			}
			return ok
		},
		schema: func(standard T) schema {
			s := k.schema(get(&standard))
			s.Description = doc
			return s
		},
	}}
}

// section declares a key whose own keys are kept in the same T.
func section[T any](name, doc string, keys ...key[T]) key[T] {
	return field(name, mapping(keys...), func(t *T) *T { return t }, doc)
}

func required[T any](k key[T]) key[T] {
	k.required = true
	return k
}

// mapping is a value with fixed keys. A key with no value counts as not written.
func mapping[T any](keys ...key[T]) kind[T] {
	var names []string
	for _, k := range keys {
		names = append(names, k.name)
	}
	read := func(n node, into *T) bool {
		if n.Kind != yaml.MappingNode {
			n.fail("must be a mapping, not %s; its keys are %s.", n.found(), series(names, "and"))
			return false
		}
		given := map[string]bool{}
		for _, entry := range n.entries() {
			switch i := slices.Index(names, entry.name); {
			case i >= 0 && !entry.value.isNull():
				given[entry.name] = true
				keys[i].read(entry.value, into)
			case i < 0 && !n.report.full():
				n.report.add(entry.line, fmt.Sprintf("%s has no key %s; %s", n.subject(), rules.Code(entry.name), suggest(entry.name, names)))
			}
		}
		for _, k := range keys {
			if k.required && !given[k.name] {
				n.fail("needs the key %s here; add it.", rules.Code(k.name))
			}
		}
		return true
	}
	return kind[T]{read, func(standard T) schema {
		s := schema{Type: []string{"object", "null"}, AdditionalProperties: new(false), Properties: map[string]schema{}, order: names}
		for _, k := range keys {
			s.Properties[k.name] = k.schema(standard)
			if k.required {
				s.Required = append(s.Required, k.name)
			}
		}
		return s
	}}
}

// suggest names the valid key that is nearest to a mistaken one, and all of them unless it is a plain slip.
func suggest(mistake string, names []string) string {
	const longest, slip = 64, 2
	mistake = strings.ToLower(strings.TrimSpace(mistake[:min(len(mistake), longest)]))
	distance := func(name string) int {
		if len(mistake) > slip && (strings.Contains(name, mistake) || strings.Contains(mistake, name)) {
			return min(slip+1, levenshtein.ComputeDistance(mistake, name))
		}
		return levenshtein.ComputeDistance(mistake, name)
	}
	nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= slip || len(names) == 1 {
		return fmt.Sprintf("did you mean %s?", rules.Code(nearest))
	}
	return fmt.Sprintf("the nearest is %s, of %s.", rules.Code(nearest), series(names, "and"))
}

// series quotes some words and joins them as in a sentence.
func series(words []string, conjunction string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = rules.Code(word)
	}
	last := len(quoted) - 1
	if last == 0 {
		return quoted[0]
	}
	return strings.Join(quoted[:last], ", ") + " " + conjunction + " " + quoted[last]
}

// list is a sequence, which replaces the one before it. Empty items are left out.
func list[T any](item kind[T]) kind[[]T] {
	read := func(n node, into *[]T) bool {
		if n.Kind != yaml.SequenceNode {
			n.fail("must be a list, not %s; put its items in square brackets.", n.found())
			return false
		}
		*into = nil
		for _, each := range n.Content {
			var value T
			if child := n.with(each); !child.isNull() && item.read(child, &value) {
				*into = append(*into, value)
			}
		}
		return true
	}
	return kind[[]T]{read, func(standard []T) schema {
		var zero T
		items := item.schema(zero)
		s := schema{Type: []string{"array", "null"}, Items: &items, about: "a list, each " + cmp.Or(items.about, "a mapping")}
		if len(standard) > 0 {
			s.Default = literal(standard)
		}
		return s
	}}
}

// checked adds a test of the whole value to a kind. It runs only if the parts had no fault.
func checked[T any](k kind[T], check func(n node, value T)) kind[T] {
	return kind[T]{func(n node, into *T) bool {
		before := n.report.faults
		ok := k.read(n, into)
		if n.report.faults == before {
			check(n, *into)
		}
		return ok
	}, k.schema}
}
