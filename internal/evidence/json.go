package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/nesting"
)

// readJSON reads a document whose keys, in whatever order they come, tell its format.
func readJSON(in io.Reader, rep *report) error {
	d := jsonStream{json.NewDecoder(nesting.NewReader(in))}
	err := readJSONDocument(d, rep)
	// A tool that ran once for each package leaves several in one file.
	for err == nil && rep.Format != "" && rep.Format != formatProof && d.atDocument() {
		err = readJSONDocument(d, rep)
	}
	rep.countCases(separateTests)
	switch {
	case err == nil, errors.Is(err, errTooDeep), errors.Is(err, errNoResults):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("its JSON does not end: %w", errCutShort)
	}
	return fmt.Errorf("near byte %d: %w: %w", d.InputOffset(), err, errCorrupt)
}

func readJSONDocument(d jsonStream, rep *report) error {
	first, err := d.Token()
	switch {
	case err != nil:
		return err
	case first == json.Delim('['):
		return readESLintFiles(d, rep)
	}
	return readJSONObject(d, rep)
}

func readJSONObject(d jsonStream, rep *report) error {
	sarif := sarifLog{rep: rep}
	mocha, rspec := mochaLog{rep: rep}, rspecLog{rep: rep}
	first := rep.Format == ""
	var proof Proof
	err := d.members(func(key string) error {
		switch key {
		case "$schema", "version", "runs":
			return sarif.member(d, key)
		case "Issues":
			return readGolangciIssues(d, rep)
		case "results": // ESLint's json-with-metadata
			return d.nested('[', func() error { return readESLintFiles(d, rep) })
		case "stats", "passes", "failures", "pending":
			return mocha.member(d, key)
		case "examples", "summary", "messages":
			return rspec.member(d, key)
		case "wiggum_prove":
			rep.Format, rep.Proof = formatProof, &proof
		}
		if rep.Format != "" && rep.Format != formatProof {
			return d.skip()
		}
		return proof.member(d, key)
	})
	switch {
	case err != nil:
		return err
	case rep.Format == formatSARIF && first:
		return sarif.check()
	case rep.Format == formatProof:
		return proof.check()
	case rep.Format == formatMocha:
		mocha.end()
	case rep.Format == formatRSpec:
		rspec.end()
	}
	return nil
}

// jsonStream walks a document, so that only one element of a long array is in memory at a time.
type jsonStream struct{ *json.Decoder }

// atDocument tells another document from the chatter that may follow one. The buffer may end just inside it.
func (d jsonStream) atDocument() bool {
	if !d.More() {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(d.Buffered(), maxPrefix)) // Memory cannot fail.
	return jsonStart().Match(start) || strings.Trim(string(start), "{[ \r\n") == ""
}

// nested calls read just inside the array or object that comes next. Null is an empty one.
func (d jsonStream) nested(open json.Delim, read func() error) error {
	token, err := d.Token()
	switch {
	case err != nil || token == nil:
		return err
	case token != open:
		return fmt.Errorf("expected %s", open)
	}
	return read()
}

// elements calls read before each element of an array that is open, and closes it.
func (d jsonStream) elements(read func() error) error {
	for d.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := d.Token()
	return err
}

// members calls read before each value of an object that is open, and closes it.
func (d jsonStream) members(read func(key string) error) error {
	return d.elements(func() error {
		token, err := d.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string) // The decoder allows no other kind of key.
		return read(key)
	})
}

func (d jsonStream) array(read func() error) error {
	return d.nested('[', func() error { return d.elements(read) })
}

func (d jsonStream) object(read func(key string) error) error {
	return d.nested('{', func() error { return d.members(read) })
}

// skip passes over a value, one of its parts at a time.
func (d jsonStream) skip() error {
	token, err := d.Token()
	part := func() error { return d.Decode(&json.RawMessage{}) }
	switch token {
	case json.Delim('['):
		return d.elements(part)
	case json.Delim('{'):
		return d.members(func(string) error { return part() })
	}
	return err
}

// loosely decodes a value, and leaves empty those of its parts that have another type.
func (d jsonStream) loosely(value any) error {
	err := d.Decode(value)
	if _, misfit := errors.AsType[*json.UnmarshalTypeError](err); misfit {
		return nil
	}
	return err
}

// anyText is a JSON string, or any other value as it is written. Null is empty.
type anyText []byte

func (t *anyText) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		text = string(data)
	}
	*t = anyText(text)
	return nil
}

// number is a JSON number that may be quoted. Anything else reads as absent.
type number struct {
	value float64
	given bool
}

func (n *number) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseFloat(strings.Trim(string(data), `" `), 64)
	*n = number{value, err == nil}
	return nil
}

func (n number) int() int { return int(n.value) }
