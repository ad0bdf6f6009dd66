// Package evidence reads test, lint and security reports. It recognises them by content and streams
// them, so memory does not grow with the text that they hold.
package evidence

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"

	"github.com/wiggum/wiggum/internal/nesting"
	"github.com/wiggum/wiggum/internal/textfile"
)

const (
	maxBytes = 256 << 20 // of a report, and of an artifact once unpacked
	maxDepth = nesting.Limit
	window   = 64 << 10 // how much is looked at to choose a reader
)

// errUnrecognised says that a file is no report.
var errUnrecognised = errors.New("not a report that wiggum knows; give it the XML of JUnit, NUnit, xUnit.net or Checkstyle, TRX, TAP, SARIF, " +
	"the output of `go test -json` or `cargo test`, or the JSON of Mocha, RSpec, Dart, clippy, golangci-lint or ESLint")

var (
	errEmpty    = errors.New("the report is empty; check the step that writes it")
	errCutShort = errors.New("the report is cut short; let the run finish and write it again")
	errCorrupt  = errors.New("the report is corrupt; write it again")
	errTooLarge = fmt.Errorf("larger than the limit of %d MB; split it, or leave captured output out of it", maxBytes>>20)
	errTooDeep  = nesting.ErrTooDeep
)

// Summary is what one report holds.
type Summary struct {
	Format   string `json:"format"`
	Passed   int    `json:"passed"`
	Failed   int    `json:"failed"`
	Skipped  int    `json:"skipped"`
	Retried  int    `json:"retried"`
	Warnings int    `json:"warnings"`
	Critical int    `json:"critical"`
	High     int    `json:"high"`
	// Proof is set for a report of `wiggum prove`.
	Proof *Proof `json:"proof,omitempty"`
}

// HoldsTests reports whether the format is one of test results.
func (s Summary) HoldsTests() bool {
	switch s.Format {
	case formatJUnit, formatTRX, formatGoTest, formatCargo, formatTAP, formatNUnit, formatXUnit, formatMocha, formatRSpec, formatDart:
		return true
	}
	return false
}

const (
	formatJUnit      = "junit"
	formatTRX        = "trx"
	formatGoTest     = "gotest"
	formatCargo      = "cargo"
	formatTAP        = "tap"
	formatNUnit      = "nunit"
	formatXUnit      = "xunit"
	formatMocha      = "mocha"
	formatRSpec      = "rspec"
	formatDart       = "dart"
	formatSARIF      = "sarif"
	formatClippy     = "clippy"
	formatGolangci   = "golangci"
	formatESLint     = "eslint"
	formatCheckstyle = "checkstyle"
	formatProof      = "prove"
)

// Summarise counts everything in one report, wherever its findings fall.
func Summarise(name string, r io.Reader) (Summary, error) {
	rep, err := read(name, r, purpose{})
	if err != nil {
		return Summary{}, err
	}
	return rep.Summary, nil
}

// read reads a report to its end. Its errors begin with the name.
func read(name string, r io.Reader, p purpose) (*report, error) {
	source := &limitedReader{r: r}
	text := bufio.NewReaderSize(textfile.NewReader(source), window)
	rep, err := dispatch(text, p)
	if err == nil {
		_, err = io.Copy(io.Discard, text) // An archive checks its checksum only at the end.
	}
	if source.err != nil {
		err = source.err // What a reader made of a broken stream is beside the point.
	}
	if errors.Is(err, errEmpty) && !namedLikeReport(name) {
		err = fmt.Errorf("it is empty, so %w", errUnrecognised)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return rep, nil
}

func dispatch(text *bufio.Reader, p purpose) (*report, error) {
	start, _ := text.Peek(window) // The source keeps any error.
	if len(start) < window && len(bytes.Trim(start, " \t\r\n\x00")) == 0 {
		return nil, errEmpty
	}
	kind, offset := sniff(start)
	start = bytes.Clone(start)  // Reading overwrites it.
	_, _ = text.Discard(offset) // These bytes were just peeked.
	rep := &report{purpose: p}
	var err error
	switch kind {
	case xmlSyntax:
		err = readXML(text, rep)
	case jsonSyntax:
		err = readJSON(text, rep)
	case lineSyntax:
		rep, err = readLines(text, p)
	case binarySyntax:
	}
	if rep.Format == "" && !errors.Is(err, errEmpty) {
		return nil, whyUnread(kind, start)
	}
	return rep, err
}

// limitedReader fails past maxBytes, and remembers its first failure.
type limitedReader struct {
	r    io.Reader
	read int64
	err  error
}

func (l *limitedReader) Read(p []byte) (int, error) {
	if l.err != nil {
		return 0, l.err
	}
	n, err := l.r.Read(p)
	if l.read += int64(n); l.read > maxBytes {
		err = errTooLarge
	}
	if !errors.Is(err, io.EOF) {
		l.err = err
	}
	return n, err
}

// pattern compiles on first use, so that the program starts quickly.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
