package evidence

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"
)

// xmlScanner yields the tags of a document and skips the rest. encoding/xml will not do: it holds
// each run of text in memory, and refuses the control characters that test output is full of.
type xmlScanner struct {
	in   *bufio.Reader
	open []byte // the names of the open elements, end to end
	ends []int  // where each of those names ends

	// The current tag, valid until the next one.
	name       []byte
	closing    bool
	attributes []byte // names and values, end to end
	spans      []attributeSpan
	selfClosed bool
	peeked     []byte
}

type attributeSpan struct{ name, value, end int }

const (
	maxXMLName    = 256
	maxXMLValue   = 16 << 10 // the rest of a value is skipped
	maxAttributes = 64
)

// depth is the number of open elements: with an opening tag's own, and without a closing tag's.
func (s *xmlScanner) depth() int { return len(s.ends) }

// is reports whether the tag has this name, in any namespace.
func (s *xmlScanner) is(name string) bool {
	return string(s.name[bytes.IndexByte(s.name, ':')+1:]) == name
}

func (s *xmlScanner) attribute(name string) []byte {
	for i, span := range s.spans {
		if string(s.attributes[span.name:span.value]) == name {
			value := s.attributes[span.value:span.end]
			s.spans[i].name = span.value // It is decoded in place, so it can be asked for only once.
			return unescapeXML(value)
		}
	}
	return nil
}

// text returns the start of the text that follows an opening tag, valid until the next call.
func (s *xmlScanner) text() []byte {
	if s.selfClosed {
		return nil
	}
	ahead, _ := s.in.Peek(maxRawMessage) // An error comes back with the next tag.
	if raw, quoted := bytes.CutPrefix(bytes.TrimSpace(ahead), []byte("<![CDATA[")); quoted {
		raw, _, _ = bytes.Cut(raw, []byte("]]>"))
		s.peeked = append(s.peeked[:0], raw...)
		return s.peeked
	}
	ahead, _, _ = bytes.Cut(ahead, []byte("<"))
	s.peeked = append(s.peeked[:0], ahead...)
	return unescapeXML(s.peeked)
}

// next moves to the next tag; `<a/>` is two. It returns io.EOF only when every element is closed.
func (s *xmlScanner) next() error {
	if s.selfClosed {
		s.selfClosed = false
		return s.pop()
	}
	for {
		if err := s.skipPast("<"); err != nil {
			if errors.Is(err, io.EOF) && s.depth() == 0 {
				return io.EOF
			}
			return s.cutShort()
		}
		found, err := s.markup()
		if errors.Is(err, io.EOF) {
			return s.cutShort()
		}
		if found || err != nil {
			return err
		}
	}
}

func (s *xmlScanner) cutShort() error {
	if s.depth() == 0 {
		return fmt.Errorf("it ends inside a tag: %w", errCutShort)
	}
	return fmt.Errorf("<%s> is never closed: %w", readable(s.innermost()), errCutShort)
}

// markup reads what follows a `<`, and reports whether that was a tag.
func (s *xmlScanner) markup() (bool, error) {
	ahead, err := s.in.Peek(len("![CDATA["))
	switch {
	case len(ahead) == 0:
		return false, err
	case hasPrefix(ahead, "![CDATA["):
		return false, s.skipPast("]]>")
	case hasPrefix(ahead, "!--"):
		return false, s.skipPast("-->")
	case ahead[0] == '!' || ahead[0] == '?':
		return false, s.skipPast(">")
	case ahead[0] == '/':
		_, _ = s.in.Discard(1) // This byte was just peeked.
		if s.name, err = s.readName(s.name[:0]); err != nil {
			return false, err
		}
		if err := s.skipPast(">"); err != nil {
			return false, err
		}
		return true, s.pop()
	case isLetter(ahead[0]) || ahead[0] == '_':
		return true, s.push()
	}
	return false, nil // A `<` that its writer did not escape.
}

func (s *xmlScanner) push() (err error) {
	s.closing, s.attributes, s.spans = false, s.attributes[:0], s.spans[:0]
	if s.name, err = s.readName(s.name[:0]); err != nil {
		return err
	}
	if s.depth() == maxDepth {
		return errTooDeep
	}
	s.open = append(s.open, s.name...)
	s.ends = append(s.ends, len(s.open))

	start := 0 // of the attribute that is being read
	for {
		c, err := s.in.ReadByte()
		switch {
		case err != nil:
			return err
		case c == '>':
			return nil
		case c == '"' || c == '\'':
			if err := s.readValue(start, c); err != nil {
				return err
			}
			start = len(s.attributes)
		case c == '<':
			return fmt.Errorf("a <%s> tag does not end: %w", readable(s.name), errCorrupt)
		case c > ' ' && c != '=' && len(s.attributes)-start < maxXMLName:
			s.attributes = append(s.attributes, c)
		}
		s.selfClosed = c == '/'
	}
}

func (s *xmlScanner) readValue(start int, quote byte) error {
	value := len(s.attributes)
	for {
		part, err := s.in.ReadSlice(quote)
		if err == nil {
			part = part[:len(part)-1]
		}
		s.attributes = append(s.attributes, part[:min(len(part), value+maxXMLValue-len(s.attributes))]...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(s.spans) == maxAttributes {
			s.attributes = s.attributes[:start]
		} else {
			s.spans = append(s.spans, attributeSpan{start, value, len(s.attributes)})
		}
		return err
	}
}

func (s *xmlScanner) pop() error {
	if s.depth() == 0 || !bytes.Equal(s.name, s.innermost()) {
		return fmt.Errorf("</%s> is out of place: %w", readable(s.name), errCorrupt)
	}
	s.closing, s.spans = true, s.spans[:0]
	s.open, s.ends = s.open[:len(s.open)-len(s.name)], s.ends[:s.depth()-1]
	return nil
}

func (s *xmlScanner) innermost() []byte {
	if s.depth() < 2 {
		return s.open
	}
	return s.open[s.ends[s.depth()-2]:]
}

func (s *xmlScanner) readName(name []byte) ([]byte, error) {
	for {
		c, err := s.in.ReadByte()
		if err != nil {
			return name, err
		}
		if c <= ' ' || c == '>' || c == '/' {
			return name, s.in.UnreadByte()
		}
		if len(name) < maxXMLName {
			name = append(name, c)
		}
	}
}

func (s *xmlScanner) skipPast(end string) error {
	for {
		if _, err := s.in.Peek(len(end)); err != nil {
			return err
		}
		buffered, _ := s.in.Peek(s.in.Buffered()) // What is buffered cannot fail, here or below.
		if i := bytes.Index(buffered, []byte(end)); i >= 0 {
			_, _ = s.in.Discard(i + len(end))
			return nil
		}
		_, _ = s.in.Discard(len(buffered) - len(end) + 1)
	}
}

// unescapeXML decodes references in place. It keeps those that XML does not predefine, so no entity expands.
func unescapeXML(value []byte) []byte {
	if bytes.IndexByte(value, '&') < 0 {
		return value
	}
	out := value[:0]
	for len(value) > 0 {
		if value[0] == '&' {
			if name, _, found := bytes.Cut(value[1:min(len(value), 12)], []byte(";")); found {
				if r, known := entity(name); known {
					out, value = utf8.AppendRune(out, r), value[len(name)+2:]
					continue
				}
			}
		}
		out, value = append(out, value[0]), value[1:]
	}
	return out
}

func entity(name []byte) (rune, bool) {
	switch string(name) {
	case "lt":
		return '<', true
	case "gt":
		return '>', true
	case "amp":
		return '&', true
	case "quot":
		return '"', true
	case "apos":
		return '\'', true
	}
	digits, numeric := bytes.CutPrefix(name, []byte("#"))
	base := 10
	if hasPrefix(digits, "x") {
		digits, base = digits[1:], 16
	}
	code, err := strconv.ParseUint(string(digits), base, 21)
	return rune(code), numeric && err == nil
}
