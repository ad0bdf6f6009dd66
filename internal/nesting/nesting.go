// Package nesting refuses JSON that nests too deep, which costs far more to handle than its size.
package nesting

import (
	"fmt"
	"io"
)

// Limit is how deep any input may nest.
const Limit = 200

// ErrTooDeep is the refusal.
var ErrTooDeep = fmt.Errorf("nested deeper than the limit of %d; flatten it", Limit)

// Check refuses JSON that is in memory.
func Check(data []byte) error {
	if len(data) > Limit && new(guard).scan(data) < len(data) {
		return ErrTooDeep
	}
	return nil
}

// NewReader returns a reader that fails once the JSON that passes through it nests too deep.
func NewReader(r io.Reader) io.Reader { return &guard{r: r} }

type guard struct {
	r                 io.Reader
	depth             int
	inString, escaped bool
}

func (g *guard) Read(p []byte) (int, error) {
	if g.depth > Limit {
		return 0, ErrTooDeep
	}
	n, err := g.r.Read(p)
	if allowed := g.scan(p[:n]); allowed < n {
		return allowed, ErrTooDeep
	}
	return n, err
}

// scan returns how many of the bytes come before the limit is passed.
func (g *guard) scan(data []byte) int {
	for i, c := range data {
		switch {
		case g.escaped:
			g.escaped = false
		case c == '"':
			g.inString = !g.inString
		case g.inString:
			g.escaped = c == '\\'
		case c == '[' || c == '{':
			if g.depth++; g.depth > Limit {
				return i
			}
		case c == ']' || c == '}':
			g.depth--
		}
	}
	return len(data)
}
