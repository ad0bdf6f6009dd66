package config

import (
	"bytes"
	"errors"
	"io"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/internal/textfile"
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
		r.add(syntaxProblem(text, err))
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
