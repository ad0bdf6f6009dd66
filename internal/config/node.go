package config

import (
	"cmp"
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/rules"
)

const maxProblems = 100

// report collects the problems of one file.
type report struct {
	path     string
	problems []rules.Problem
	faults   int // every call of add, also those that repeat a problem or come too late

	instructions int // that its regular expressions have compiled to
}

func (r *report) full() bool { return len(r.problems) > maxProblems }

func (r *report) add(line int, message string) {
	r.faults++
	problem := rules.Problem{Path: r.path, Line: line, Message: message}
	if !r.full() && !slices.Contains(r.problems, problem) {
		r.problems = append(r.problems, problem)
	}
}

func (r *report) sorted() []rules.Problem {
	slices.SortStableFunc(r.problems, func(a, b rules.Problem) int { return cmp.Compare(a.Line, b.Line) })
	if r.full() {
		r.problems[maxProblems].Message = fmt.Sprintf("There are more problems; mend these %d first.", maxProblems)
	}
	return r.problems
}

// node is a YAML value that knows its key, and where to report its faults.
type node struct {
	*yaml.Node
	key    string // such as "rules.file-list.level"; empty at the top
	report *report
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func (n node) with(value *yaml.Node) node { return node{resolve(value), n.key, n.report} }

func (n node) isNull() bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// subject names the value at the start of a sentence.
func (n node) subject() string {
	if n.key == "" {
		return "The policy"
	}
	return rules.Code(n.key)
}

// fail reports a sentence whose subject is this value.
func (n node) fail(predicate string, args ...any) {
	n.report.add(n.Line, n.subject()+" "+fmt.Sprintf(predicate, args...))
}

// found says what was written, for a message that says what should have been.
func (n node) found() string {
	switch {
	case n.Kind == yaml.MappingNode:
		return "a mapping"
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case n.Value == "":
		return "empty"
	}
	return rules.Code(n.Value)
}

// entry is one key of a mapping.
type entry struct {
	name  string
	line  int
	value node
}

// entries returns a mapping's keys in order, then those that `<<` brings in and it does not set itself.
func (n node) entries() []entry {
	if n.Kind != yaml.MappingNode {
		return nil
	}
	var own, merged []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := n.with(pair[0]), n.with(pair[1])
		switch first, repeated := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			key.fail("has %s for a key; write a name.", key.found())
		case key.ShortTag() == "!!merge":
			merged = append(merged, value.merged()...)
		case repeated:
			key.fail("has the key %s twice, first on line %d; keep one.", rules.Code(key.Value), first)
		default:
			lines[key.Value] = key.Line
			value.key = key.Value
			if n.key != "" {
				value.key = n.key + "." + key.Value
			}
			own = append(own, entry{key.Value, key.Line, value})
		}
	}
	for _, each := range merged {
		if _, set := lines[each.name]; !set {
			lines[each.name] = each.line
			own = append(own, each)
		}
	}
	return own
}

// merged returns the keys that the value of a `<<` brings in.
func (n node) merged() []entry {
	sources := []*yaml.Node{n.Node}
	if n.Kind == yaml.SequenceNode {
		sources = n.Content
	}
	var entries []entry
	for _, each := range sources {
		source := n.with(each)
		if source.Kind != yaml.MappingNode {
			source.fail("can merge only mappings with `<<`, not %s.", source.found())
		}
		entries = append(entries, source.entries()...)
	}
	return entries
}
