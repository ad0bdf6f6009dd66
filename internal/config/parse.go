package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sort"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/internal/textfile"
	"github.com/wiggum/wiggum/rules"
)

const (
	maxBytes    = 1 << 20
	maxDepth    = 200
	maxExpanded = 2 * maxBytes // no file within maxBytes gets here without aliases

	tooDeep = "Values are nested more than 200 deep; flatten them."
)

// parse returns the top of a file's one document, if it has one that is within the limits.
func parse(data []byte, r *report) (node, bool) {
	if len(data) > maxBytes {
		r.add(0, "The file is larger than the limit of 1 MB; make it smaller.")
		return node{}, false
	}
	text := textfile.Decode(data)
	roots, err := documents(bytes.NewReader(text))
	if err != nil {
		line, content := locate(text)
		r.add(line, explain(err, content))
		return node{}, false
	}
	if len(roots) == 0 {
		return node{}, false
	}
	if len(roots) > 1 {
		r.add(roots[1].Line, "A second YAML document starts here; remove the `---` above it, so that the policy is one document.")
	}
	if _, ok := measure(roots[0], 1, map[*yaml.Node]extent{}, r); !ok {
		return node{}, false
	}
	return node{Node: roots[0], report: r}, true
}

// documents returns the first two documents that are not empty.
func documents(text io.Reader) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	decoder := yaml.NewDecoder(text)
	for len(roots) < 2 {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if root := (node{Node: document.Content[0]}); !root.isNull() {
			roots = append(roots, root.Node)
		}
	}
	return roots, nil
}

// locate finds the first line at which the text fails as the whole of it does. The parser's own
// line is often that of the enclosing block, or missing.
func locate(text []byte) (line int, content string) {
	ends := []int{0} // by line, counting from 1
	for each := range bytes.Lines(text) {
		ends = append(ends, ends[len(ends)-1]+len(each))
	}
	failure := func(end int) string {
		// The parser words a fault differently when its block starts on the very first line.
		_, err := documents(io.MultiReader(strings.NewReader("\n"), bytes.NewReader(text[:end])))
		return fmt.Sprint(err)
	}
	whole := failure(len(text))
	line = 1 + sort.Search(len(ends)-2, func(i int) bool { return failure(ends[i+1]) == whole })
	return line, string(text[ends[line-1]:ends[line]])
}

// explain words a syntax error, with the cure where the line shows a usual cause.
func explain(err error, line string) string {
	reason := strings.TrimPrefix(err.Error(), "yaml: ")
	if place, rest, ok := strings.Cut(reason, ": "); ok && strings.HasPrefix(place, "line ") {
		reason = rest
	}
	cure := "check the indentation, brackets and quotes"
	switch {
	case strings.Contains(reason, "max depth"):
		return tooDeep
	case strings.Contains(reason, "UTF-"), strings.Contains(reason, "control characters"):
		cure = "save the file as UTF-8 text"
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		cure = "indent with spaces, not tabs"
	case strings.HasPrefix(line, "<<<<<<<"), strings.HasPrefix(line, "======="):
		cure = "resolve the merge conflict"
	case strings.Contains(reason, "escape"):
		cure = "put a value with backslashes in single quotes"
	case strings.Contains(line, "[bot]"), strings.ContainsAny(line, "*@`"):
		cure = "put quotes around a value that holds brackets, a star, an at sign or a backtick"
	}
	return fmt.Sprintf("This is not valid YAML (%s); %s.", rules.Code(reason), cure)
}

// extent is how large a value is once its aliases are written out.
type extent struct{ bytes, depth int }

// measure refuses a value that is past the limits, without writing its aliases out.
func measure(n *yaml.Node, depth int, anchors map[*yaml.Node]extent, r *report) (extent, bool) {
	line := n.Line
	n = resolve(n)
	size, known := anchors[n]
	if depth+size.depth > maxDepth {
		r.add(line, tooDeep)
		return size, false
	}
	if known {
		return size, true
	}
	size.bytes = len(n.Value) + 1
	for _, child := range n.Content {
		inner, ok := measure(child, depth+1, anchors, r)
		if !ok {
			return size, false
		}
		size = extent{size.bytes + inner.bytes, max(size.depth, inner.depth+1)}
		if size.bytes > maxExpanded {
			r.add(child.Line, "Aliases make the policy larger than the limit of 1 MB; use fewer of them.")
			return size, false
		}
	}
	if n.Anchor != "" {
		anchors[n] = size
	}
	return size, true
}
