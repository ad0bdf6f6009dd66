package workflow

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

var adjacent = lazy.Pattern(`\*\*+`)

func (j Job) title(id string) string { return strings.TrimSpace(cmp.Or(j.Name, id)) }

// CheckGlob matches the names of the checks that the job of this id makes when it runs.
func (j Job) CheckGlob(id string) string {
	parts := embedded().Split(j.title(id), -1)
	for i, part := range parts {
		parts[i] = glob.Quote(part)
	}
	name := adjacent().ReplaceAllString(strings.Join(parts, "*"), "*")
	if _, has := j.matrix(); has && len(parts) == 1 {
		name += " (*)"
	}
	return name + j.calledJobs()
}

func (j Job) calledJobs() string {
	if j.Uses != "" {
		return " / *"
	}
	return ""
}

// SkippedName is the name of the one check that the job makes when it is skipped.
func (j Job) SkippedName(id string) string { return j.title(id) }

// LegGlobs spells out the names of the checks of a job that is named after its matrix. It returns none
// if one of them depends on more.
func (j Job) LegGlobs(id string) []string {
	if !embedded().MatchString(j.Name) {
		return nil
	}
	var names []string
	for _, leg := range j.legs() {
		known := true
		name := embedded().ReplaceAllStringFunc(j.title(id), func(expression string) string {
			value := evaluate(expression, leg.lookup)
			known = known && value.hasText
			return value.text
		})
		if name = strings.TrimSpace(name); !known || name == "" {
			return nil
		}
		if name = glob.Quote(name) + j.calledJobs(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// leg holds the values of one run of a matrix, by key in lower case.
type leg map[string]*yaml.Node

func (l leg) lookup(name string) operand {
	keys := strings.Split(name, ".")
	if keys[0] != "matrix" || len(keys) < 2 {
		return operand{}
	}
	node := l[keys[1]]
	for _, key := range keys[2:] {
		node = entries(node)[key]
	}
	switch {
	case node == nil:
		return text("")
	case node.Kind != yaml.ScalarNode || embedded().MatchString(node.Value):
		return operand{}
	}
	if literal, ok := bare(node.Value); ok && node.Tag != "!!str" {
		return literal
	}
	return text(node.Value)
}

// agrees reports whether the leg has the other's value under each of some keys that the other has.
func (l leg) agrees(other leg, keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool {
		return other[key] != nil && (l[key] == nil || l[key].Value != other[key].Value)
	})
}

func entries(mapping *yaml.Node) leg {
	found := leg{}
	if mapping != nil && mapping.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(mapping.Content, 2) {
			found[strings.ToLower(pair[0].Value)] = pair[1]
		}
	}
	return found
}

func (j Job) matrix() (leg, bool) {
	matrix := entries(&j.Strategy)["matrix"]
	return entries(matrix), matrix != nil
}

// legs expands the matrix as GitHub does. It returns none if that is not all written out in place.
func (j Job) legs() []leg {
	const most = 256 // GitHub's limit
	matrix, _ := j.matrix()
	var legs []leg
	var axes []string
	for _, key := range slices.Sorted(maps.Keys(matrix)) {
		if matrix[key].Kind != yaml.SequenceNode || len(legs)*len(matrix[key].Content) > most*most {
			return nil
		}
		if key != "include" && key != "exclude" {
			axes, legs = append(axes, key), multiply(legs, key, matrix[key].Content)
		}
	}
	excluded, plainExcluded := adjustments(matrix["exclude"], axes)
	included, plainIncluded := adjustments(matrix["include"], axes)
	if !plainExcluded || !plainIncluded || max(len(excluded), len(included)) > most {
		return nil
	}
	legs = slices.DeleteFunc(legs, func(l leg) bool { return slices.ContainsFunc(excluded, func(e leg) bool { return l.agrees(e, axes) }) })
	if len(legs) > most {
		return nil
	}
	original := len(legs)
	for _, extra := range included {
		extended := false
		for _, l := range legs[:original] {
			if l.agrees(extra, axes) {
				maps.Copy(l, extra)
				extended = true
			}
		}
		if !extended {
			legs = append(legs, extra)
		}
	}
	return legs
}

func multiply(legs []leg, key string, values []*yaml.Node) (product []leg) {
	if legs == nil {
		legs = []leg{{}}
	}
	for _, l := range legs {
		for _, value := range values {
			next := maps.Clone(l)
			next[key] = value
			product = append(product, next)
		}
	}
	return product
}

// adjustments reads `include` or `exclude`, and reports whether each item names the axes' values in plain words.
func adjustments(list *yaml.Node, axes []string) (items []leg, plain bool) {
	if list == nil {
		return nil, true
	}
	for _, node := range list.Content {
		item := entries(node)
		if len(item) == 0 || slices.ContainsFunc(axes, func(key string) bool { return item[key] != nil && !item.lookup("matrix."+key).hasText }) {
			return nil, false
		}
		items = append(items, item)
	}
	return items, true
}
