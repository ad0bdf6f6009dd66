package evidence

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/wiggum/wiggum/internal/textfile"
)

var (
	errorLine = pattern(`(?i:\b(errors?|fail(s|ed|ure|ures)?|fatal|panic(ked)?|exception|timed out|cannot|undefined|not found|denied` +
		`|segmentation fault)\b)|\w(Error|Exception)\b|^(not ok|E {2,}|npm ERR!)|^\s*[✕✗✖×●]|^\s*\S+\.\w+:\d+(:\d+)?: `)
	// emptyLine matches what any failure prints, whatever its cause.
	emptyLine = pattern(`(?i)^(##\[error\]|error:? )?\s*(process completed with exit code|the process .* failed with exit code` +
		`|the operation was canceled|command failed with exit code|g?make(\[\d+\])?: \*\*\* \[|npm (err!|error) ` +
		`(code elifecycle|a complete log|lifecycle script|test failed|command|errno|path|workspace|location)` +
		`|elifecycle|fail(ed|ures?)?:?$|(tests?|build) fail(ed|ure)\.?$|=* ?(failures|errors) ?=*$)`)
	// harmlessLine matches a line that only mentions an error.
	harmlessLine = pattern(`^\s*(ok\b|[✓✔√]|=== (RUN|PAUSE|CONT|NAME)|--- (PASS|SKIP)|PASS|go: downloading|Compiling |Download(ing|ed) ` +
		`|##\[(warning|debug|notice)\]|(?i:(npm )?warn(ing)?\b)|\[command\]|# Subtest)|\bPASSED\b|\.\.\. ok$`)
	varying = pattern(`\d{4}[-/]\d\d[-/]\d\d([T _]\d\d[:_]\d\d[\d:_.,]*(Z|[+-]\d\d:?\d\d)?)?|\b\d\d?:\d\d:\d\d([.,]\d+)?` + // times
		`|\b(\d+(\.\d+)? ?(ns|[µu]s|ms|s|m|h|secs?|mins?|(milli)?seconds?|minutes?))+\b` + // durations
		`|\b0[xX][0-9a-fA-F]+|@[0-9a-f]{6,}\b|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{12,}\b` + // addresses, ids
		`|(\b\d{1,3}(\.\d{1,3}){3}|\blocalhost|\[[0-9a-f:]*:[0-9a-f:]*\])(:\d+)?` + // hosts
		`|(/tmp|/var/folders|[/\\]_temp|\\Temp)[/\\][^\s:'"]*|(?i:\b(goroutine|pid|port|seed)[ =:]+\d+)`)
)

const (
	maxErrorLine  = 2000
	maxErrorLines = 10_000
	contextLines  = 3
	quotedLines   = 20
)

// ErrorDigest returns a digest of the error lines in a job's log, less times, durations and addresses,
// and in whatever order they came. It is empty if no line tells one failure from another.
func ErrorDigest(log io.Reader) (string, error) {
	found, err := ErrorLines(log)
	return found.Digest, err
}

// Errors is what a log says went wrong.
type Errors struct {
	Digest string
	Count  int      // of different lines
	First  []string // the first few of them
}

// IsNoReport reports whether an error says only that what was read is no report.
func IsNoReport(err error) bool { return errors.Is(err, errUnrecognised) }

// ErrorLines finds the lines that ErrorDigest is made of.
func ErrorLines(log io.Reader) (found Errors, _ error) {
	lines := map[[sha256.Size]byte]bool{}
	add := func(text []byte) {
		addErrorLine(lines, text)
		if len(lines) > found.Count && len(found.First) < quotedLines {
			found.First = append(found.First, string(text))
		}
		found.Count = len(lines)
	}
	inScript := false
	context := 0
	err := eachLine(bufio.NewReaderSize(textfile.NewReader(&limitedReader{r: log}), window), func(text []byte) {
		text = text[:min(len(text), maxErrorLine)]
		switch {
		case hasPrefix(text, "##[group]Run "): // The runner echoes a step's script and environment.
			inScript = true
		case hasPrefix(text, "##[endgroup]"):
			inScript = false
		case inScript || len(text) == 0:
		case tells(text):
			context = contextLines
			add(text)
		case context > 0 && (text[0] == ' ' || text[0] == '\t') && !harmlessLine().Match(text):
			context-- // What is indented under an error, such as the values compared, is part of it.
			add(text)
		default:
			context = 0
		}
	})
	if err != nil {
		return Errors{}, fmt.Errorf("the job's log: %w", err)
	}
	if len(lines) == 0 {
		return found, nil
	}
	digest := sha256.New()
	for _, line := range slices.SortedFunc(maps.Keys(lines), func(a, b [sha256.Size]byte) int { return bytes.Compare(a[:], b[:]) }) {
		digest.Write(line[:])
	}
	found.Digest = hex.EncodeToString(digest.Sum(nil)[:8])
	return found, nil
}

func tells(text []byte) bool {
	return mayBeError(text) && errorLine().Match(text) && !harmlessLine().Match(text) && !emptyLine().Match(bytes.TrimSpace(text))
}

// mayBeError spares most lines of a long log the regular expression.
func mayBeError(text []byte) bool {
	lower := bytes.ToLower(text)
	return hasPrefix(text, "E ") || slices.ContainsFunc([]string{
		"err", "fail", "fatal", "panic", "exception", "timed out", "not", "undefined", "denied", "fault", ": ", "\xE2", "×",
	}, func(part string) bool { return bytes.Contains(lower, []byte(part)) })
}

func addErrorLine(lines map[[sha256.Size]byte]bool, text []byte) {
	if len(lines) < maxErrorLines {
		lines[sha256.Sum256(bytes.Join(bytes.Fields(varying().ReplaceAll(text, []byte("*"))), []byte(" ")))] = true
	}
}
