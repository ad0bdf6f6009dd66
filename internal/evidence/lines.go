package evidence

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/wiggum/wiggum/internal/nesting"
)

// lineReader reads a format that shares its stream with other output.
type lineReader interface {
	line(text []byte) error
	end() error
}

// readLines offers every line to the reader of each such format, and takes the first that knew its own.
func readLines(in *bufio.Reader, p purpose) (*report, error) {
	reports := [...]*report{{purpose: p}, {purpose: p}, {purpose: p}, {purpose: p}, {purpose: p}}
	readers := [...]lineReader{
		newGoTestReader(reports[0]), &cargoReader{rep: reports[1]}, &tapReader{rep: reports[2]}, &clippyReader{rep: reports[3]},
		&dartReader{rep: reports[4]},
	}
	var failures [len(readers)]error
	number := 0
	err := eachLine(in, func(text []byte) {
		number++
		for i, reader := range readers {
			if failures[i] != nil {
				continue
			}
			if err := reader.line(text); err != nil {
				failures[i] = fmt.Errorf("line %d: %w", number, err)
			}
		}
	})
	for i, reader := range readers {
		if failures[i] == nil {
			failures[i] = reader.end()
		}
		if reports[i].Format != "" {
			return reports[i], errors.Join(err, failures[i])
		}
	}
	return &report{}, err
}

// maxLine is how much of a line is read. Only a compiler's message in JSON comes near it.
const maxLine = 8 << 20

// eachLine visits each line without its ending, its colours, and the prefix that a log gave it.
func eachLine(in *bufio.Reader, visit func(text []byte)) error {
	var long []byte
	for {
		text, err := in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) || len(long) > 0 {
			long = append(long, text[:min(len(text), maxLine-len(long))]...)
			if errors.Is(err, bufio.ErrBufferFull) {
				continue
			}
			text, long = long, long[:0]
		}
		if len(text) > 0 {
			visit(undecorate(text))
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

var (
	ansiCode  = pattern(`\x1b(\[[0-9;:?]*[ -/]*[@-~]|\([A-Z]|\][^\x07\x1b]*(\x07|\x1b\\))`)
	logPrefix = pattern(`^(?:` +
		`(?:[^\t]+\t[^\t]+\t)?\x{FEFF}?\[?\d{4}-\d\d-\d\d[T ]\d\d:[\d:.,]+(?:Z|[+-]\d\d:?\d\d)?\]?` + // GitHub, gh run view
		`|\[\d\d:\d\d:[\d.]+\]|\d\d:\d\d:[\d.]+` + // Jenkins, ts
		`|#\d+ \d+\.\d+` + // docker build
		`|[\w.-]+ +\|` + // docker compose
		`|[@\w/.-]+:test[\w:-]*:` + // turbo
		`)(?: |$)`)
)

const maxPrefix = 200

func undecorate(text []byte) []byte {
	if bytes.IndexByte(text, '\x1b') >= 0 {
		text = ansiCode().ReplaceAll(text, nil)
	}
	text = bytes.TrimPrefix(bytes.TrimRight(text, " \t\r\n"), []byte("\uFEFF"))
	for range 2 { // Logs nest, as when GitHub runs docker compose.
		if isPlainlyBare(text) {
			break
		}
		prefix := logPrefix().Find(text[:min(len(text), maxPrefix)])
		if prefix == nil {
			break
		}
		text = text[len(prefix):]
	}
	return text
}

// isPlainlyBare spares most lines of a report the search for a prefix.
func isPlainlyBare(text []byte) bool {
	if name, isTest := bytes.CutPrefix(text, []byte("test ")); isTest {
		return len(name) > 0 && isWord(name[0])
	}
	return len(text) == 0 || text[0] == '{' || text[0] == ' ' || hasPrefix(text, "ok ") ||
		!bytes.ContainsAny(text[:min(len(text), maxPrefix)], ":|#")
}

// eventDecoder decodes the lines of JSON in a stream, and notices when the last one is broken off.
type eventDecoder struct{ brokenOff bool }

// decode reports whether the line is an object that fits the event.
func decode[T any](d *eventDecoder, text []byte, event *T) (bool, error) {
	if len(text) == 0 {
		return false, nil
	}
	if d.brokenOff = false; text[0] != '{' {
		return false, nil
	}
	if err := nesting.Check(text); err != nil {
		return false, err
	}
	err := json.Unmarshal(text, event)
	_, d.brokenOff = errors.AsType[*json.SyntaxError](err)
	return err == nil, nil
}

func (d *eventDecoder) end() error {
	if d.brokenOff {
		return fmt.Errorf("its last line breaks off: %w", errCutShort)
	}
	return nil
}
