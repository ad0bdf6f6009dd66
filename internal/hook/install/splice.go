package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/wiggum/wiggum/internal/read/agents"
)

// The settings are edited as text, so that their order, comments, indentation and line endings stay.

// appendTo adds an item to the array at a path of keys, and creates what is missing on the way.
func appendTo(text []byte, keys []string, item entry) ([]byte, error) {
	at, err := agents.Parse(text)
	if err != nil {
		return nil, err
	}
	for i, key := range keys {
		empty, kind := "{}", "object"
		if i == len(keys)-1 {
			empty, kind = "[]", "array"
		}
		switch next := agents.Member(at, key); {
		case next == nil:
			text, err = addMember(text, at, key, empty)
		case next.Value.Kind() == 'n':
			text = slices.Concat(text[:next.StartOffset], []byte(empty), text[next.EndOffset:])
		case byte(next.Value.Kind()) != empty[0]:
			err = fmt.Errorf("line %d: %q is no %s", 1+bytes.Count(text[:next.StartOffset], []byte("\n")), key, kind)
		default:
			at = next
			continue
		}
		if err != nil {
			return nil, err
		}
		return appendTo(text, keys, item)
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indentUnit(text))
	if err := encoder.Encode(item); err != nil {
		return nil, err
	}
	var last *hujson.Value
	if items := at.Value.(*hujson.Array).Elements; len(items) > 0 {
		last = &items[len(items)-1]
	}
	return insert(text, at, last, strings.TrimSpace(encoded.String())), nil
}

func addMember(text []byte, to *hujson.Value, key, value string) ([]byte, error) {
	object, ok := to.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is no JSON object")
	}
	var last *hujson.Value
	if n := len(object.Members); n > 0 {
		last = &object.Members[n-1].Value
	}
	return insert(text, to, last, fmt.Sprintf("%q: %s", key, value)), nil
}

// insert puts an item at the end of an object or array, whose last value so far may be nil.
func insert(text []byte, into, last *hujson.Value, item string) []byte {
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	margin := newline + indentation(text[bytes.LastIndexByte(text[:into.StartOffset], '\n')+1:])
	item = strings.ReplaceAll("\n"+item, "\n", margin+indentUnit(text)) + margin

	closing := into.EndOffset - 1
	before := bytes.TrimRight(text[:closing], " \t\r\n")
	// A value has text after it only where a trailing comma follows.
	if last != nil && last.AfterExtra == nil {
		before = slices.Concat(before[:last.EndOffset], []byte(","), before[last.EndOffset:])
	}
	return slices.Concat(before, []byte(item), text[closing:])
}

func indentation(line []byte) string {
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// indentUnit returns the indentation of the first key that has any.
func indentUnit(text []byte) string {
	for line := range bytes.Lines(text) {
		if unit := indentation(line); unit != "" && bytes.HasPrefix(line[len(unit):], []byte(`"`)) {
			return unit
		}
	}
	return "  "
}
