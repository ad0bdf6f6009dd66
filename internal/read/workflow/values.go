package workflow

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/read/script"
	"github.com/wiggum/wiggum/internal/read/source"
)

// Value is a scalar with its place. Anything else that stands there has no text.
type Value struct {
	Text    string
	Line    int
	literal bool // its text starts on the next line
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (v *Value) UnmarshalYAML(n *yaml.Node) error {
	*v = Value{n.Value, n.Line, n.Style&yaml.LiteralStyle != 0}
	return nil
}

// LineOf returns the line of the file on which a command of the value stands.
func (v Value) LineOf(c script.Command) int {
	if v.literal {
		return v.Line + c.Line
	}
	return v.Line
}

// Truth works out a condition that depends on nothing.
func (v Value) Truth() (holds, constant bool) {
	return source.ConstantTruth(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(v.Text), "${{"), "}}"))
}

// Words is a list that may be written as one word.
type Words []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (w *Words) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*w = Words{n.Value}
		return nil
	}
	return n.Decode((*[]string)(w))
}

// Permissions holds a token's rights by scope, and is nil where none are stated.
// `read-all` and `write-all` are kept as "read" and "write" under "".
type Permissions map[string]string

// UnmarshalYAML implements yaml.Unmarshaler.
func (p *Permissions) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*p = Permissions{"": strings.TrimSuffix(n.Value, "-all")}
		return nil
	}
	return n.Decode((*map[string]string)(p))
}

// Triggers holds a workflow's events, which may be written as a word, a list or a mapping.
type Triggers map[string]Filter

// Filter says which of an event's occasions start the workflow.
type Filter struct {
	Types          Words
	Branches       Words
	BranchesIgnore Words `yaml:"branches-ignore"`
	Tags           Words
	TagsIgnore     Words `yaml:"tags-ignore"`
	Paths          Words
	PathsIgnore    Words `yaml:"paths-ignore"`
	Workflows      Words
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (t *Triggers) UnmarshalYAML(n *yaml.Node) error {
	*t = Triggers{}
	if n.Kind != yaml.MappingNode {
		var events Words
		err := n.Decode(&events)
		for _, event := range events {
			(*t)[event] = Filter{}
		}
		return err
	}
	for pair := range slices.Chunk(n.Content, 2) {
		var f Filter
		if pair[1].Kind != yaml.SequenceNode { // A schedule is a list, and filters nothing.
			if err := pair[1].Decode(&f); err != nil {
				return err
			}
		}
		(*t)[pair[0].Value] = f
	}
	return nil
}

// OnlyTags reports whether no push to a branch passes the filter.
func (f Filter) OnlyTags() bool {
	return len(f.Tags)+len(f.TagsIgnore) > 0 && len(f.Branches)+len(f.BranchesIgnore) == 0
}

// TakesBranch reports whether the filter lets a branch through.
func (f Filter) TakesBranch(branch string) bool {
	return !f.OnlyTags() && (len(f.Branches) == 0 || glob.MatchAny(f.Branches, branch)) && !glob.MatchAny(f.BranchesIgnore, branch)
}

// TakesPath reports whether a change to a file passes the filter.
func (f Filter) TakesPath(file string) bool {
	return (len(f.Paths) == 0 || glob.MatchAny(f.Paths, file)) && !glob.MatchAny(f.PathsIgnore, file)
}
