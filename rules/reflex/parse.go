package reflex

import (
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// script reads a text as shell, and what is not valid shell as well as it can.
func (s *shell) script(text string, at origin) {
	if rest, ok := s.parse(text, at); !ok {
		s.salvage(text, rest, at)
	}
}

// after returns the origin of what follows some text.
func (o origin) after(text string) origin {
	if o.inline {
		o.first += strings.Count(text, "\n")
	}
	return o
}

func (o origin) lines(first, last int) span {
	if !o.inline {
		return o.span
	}
	return span{o.first + first - 1, o.first + max(first, last) - 1}
}

type parser struct {
	*syntax.Parser
	source shallowReader
}

var parsers = sync.Pool{New: func() any { return &parser{Parser: syntax.NewParser()} }}

// parse reads the valid statements at the start of a text. Unless that is all of it, it returns where they end.
func (s *shell) parse(text string, at origin) (end int, ok bool) {
	if !s.spend(len(text)) {
		return 0, true
	}
	if s.skimmed { // The text is refused already, so only a hit in plain sight is worth the time.
		if mayCommand, _ := s.sift(text); !mayCommand {
			return 0, true
		}
	}
	p := parsers.Get().(*parser)
	p.source = shallowReader{}
	p.source.Reset(text)
	defer parsers.Put(p)
	defer func(outer origin) { s.origin = outer }(s.origin)
	s.origin = at

	// Reading a statement at a time keeps memory small, but here-documents are known only once their line has ended.
	documents := strings.Contains(text, "<<")
	var line []*syntax.Stmt
	var last *syntax.Stmt
	ok = true
	for stmt, err := range p.StmtsSeq(&p.source) {
		if ok = ok && err == nil; !ok {
			continue
		}
		if line, last = append(line, stmt), stmt; !documents || !stmt.Semicolon.IsValid() {
			s.list(line, stream{})
			line, p.source.parts = line[:0], 0
		}
	}
	s.list(line, stream{})
	if p.source.tooDeep && s.err == nil {
		s.err = errTooDeep
	}
	s.skimmed = s.skimmed || p.source.parts > maxParts
	if !ok && last != nil {
		end = min(int(last.End().Offset()), len(text))
	}
	return end, ok
}

// shallowReader stops the parser before its recursion, which has no limit of its own, overflows the
// stack and so kills the process, and before one statement fills the memory. The parser reads a kilobyte at a time.
type shallowReader struct {
	strings.Reader
	tooDeep bool
	parts   int // about how many words and operators the parser holds
}

func (r *shallowReader) Read(buffer []byte) (int, error) {
	const framesPerLevel = 40
	if int64(r.Len()) < r.Size() && r.Len() > 0 && runtime.Callers(maxDepth*framesPerLevel, make([]uintptr, 1)) > 0 {
		r.tooDeep = true
		return 0, errTooDeep
	}
	if r.parts > maxParts {
		return 0, errTooInvolved
	}
	n, err := r.Reader.Read(buffer)
	for _, b := range buffer[:n] {
		if startsPart[b] {
			r.parts++
		}
	}
	return n, err
}

var startsPart = [256]bool{
	' ': true, '\t': true, '\n': true, ';': true, '&': true, '|': true, '<': true, '>': true, '(': true, '$': true, '`': true, '"': true, '\'': true,
}
