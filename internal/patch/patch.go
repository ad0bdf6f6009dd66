// Package patch turns unified diffs, or the two sides of a file, into hunks.
package patch

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/wiggum/wiggum/internal/textfile"
	"github.com/wiggum/wiggum/rules"
)

// sniffed is how many bytes git looks at to tell binary from text.
const sniffed = 8000

// span is the part of one side of a hunk that is still to be read.
type span struct{ next, left int }

// take returns the number of the span's next line.
func (s *span) take() int {
	s.next++
	s.left--
	return s.next - 1
}

// Hunks reads the hunks of one file, with no file header, as in GitHub's `patch` field.
// A hunk that is shorter or longer than its header says is an error, since lines would go unseen.
func Hunks(patch string) ([]rules.Hunk, error) {
	var (
		hunks         []rules.Hunk
		before, after span
		number        int
	)
	for text := range strings.Lines(patch) {
		number++
		if text[0] == '\\' { // No newline at end of file
			continue
		}
		if before.left == 0 && after.left == 0 {
			var ok bool
			if before, after, ok = header(text); !ok {
				return nil, fmt.Errorf("line %d of the patch is no hunk header", number)
			}
			hunks = append(hunks, make(rules.Hunk, 0, min(max(before.left, after.left), len(patch)/2)))
			continue
		}
		line := rules.Line{Text: strings.TrimSuffix(strings.TrimSuffix(text[1:], "\n"), "\r")}
		switch text[0] {
		case '+':
			line.New = after.take()
		case '-':
			line.Old = before.take()
		case ' ', '\n': // Some tools drop the space before an empty line.
			line.Old, line.New = before.take(), after.take()
		}
		if line.Old+line.New == 0 || before.left < 0 || after.left < 0 {
			return nil, fmt.Errorf("line %d of the patch does not fit its hunk's header", number)
		}
		if line.Old == 1 || line.New == 1 {
			line.Text = strings.TrimPrefix(line.Text, "\uFEFF")
		}
		hunks[len(hunks)-1] = append(hunks[len(hunks)-1], line)
	}
	if before.left > 0 || after.left > 0 {
		return nil, fmt.Errorf("the patch is cut short after line %d", number)
	}
	return hunks, nil
}

// header reads "@@ -1,3 +1,4 @@".
func header(text string) (before, after span, ok bool) {
	fields := strings.SplitN(text, " ", 4)
	if len(fields) < 4 || fields[0] != "@@" || !strings.HasPrefix(fields[3], "@@") {
		return span{}, span{}, false
	}
	before, okBefore := readSpan(fields[1], "-")
	after, okAfter := readSpan(fields[2], "+")
	return before, after, okBefore && okAfter && before.left+after.left > 0
}

func readSpan(field, sign string) (span, bool) {
	field, signed := strings.CutPrefix(field, sign)
	first, length, counted := strings.Cut(field, ",")
	if !counted {
		length = "1"
	}
	next, errNext := strconv.ParseUint(first, 10, 30)
	left, errLeft := strconv.ParseUint(length, 10, 30)
	return span{int(next), int(left)}, signed && errNext == nil && errLeft == nil && (next > 0 || left == 0)
}

// Between compares the two sides of a text file. It anchors on the lines that occur once, so its time
// is O(n log n) on any input, though its hunks may be longer than git's.
func Between(before, after []byte) []rules.Hunk {
	unified := diff.Diff("a", textfile.Decode(before), "b", textfile.Decode(after))
	_, body, differ := bytes.Cut(unified, []byte("+++ b\n"))
	if !differ {
		return nil
	}
	hunks, err := Hunks(string(body))
	if err != nil {
		panic(fmt.Sprintf("patch: the diff that was just written is unreadable: %v", err))
	}
	return hunks
}

// IsBinary tells from the start of a file whether it is no text. It goes by a NUL byte as git does,
// except that UTF-16 is text, and so is a script: a shell runs it all the same.
func IsBinary(content []byte) bool {
	start := textfile.Decode(content[:min(len(content), sniffed)])
	return bytes.IndexByte(start, 0) >= 0 && !bytes.HasPrefix(start, []byte("#!"))
}
