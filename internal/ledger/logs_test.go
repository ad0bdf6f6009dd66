package ledger

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/wiggum/wiggum/health"
)

// filler is exactly size bytes of the reviewer's successes.
func filler(size int) string {
	line := func(size int) string {
		const frame = `{"component": "reviewer", "outcome": "success"}` + "\n"
		return strings.Repeat(" ", size-len(frame)) + frame
	}
	const usual = 20_000
	return strings.Repeat(line(usual), size/usual-1) + line(usual+size%usual)
}

func utf16(t *testing.T, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	check(t, err)
	return encoded
}

func TestALogIsReadAsPeopleSaveIt(t *testing.T) {
	two := failureLine + failureLine
	for name, log := range map[string]string{
		"a byte order mark and CRLF":  "\uFEFF" + strings.ReplaceAll(two, "\n", "\r\n"),
		"two such files joined":       "\uFEFF" + failureLine + "\uFEFF" + failureLine,
		"UTF-16":                      utf16(t, two),
		"blank lines, no last break":  "\n \t\n" + strings.TrimSpace(two),
		"upper case and spaces":       strings.ToUpper(failureLine) + `{"component": " writer", "outcome": "Failure "}`,
		"extra keys and loose values": `{"component": "writer", "outcome": "failure", "id": 7, "time": "noon", "reason": [1], "cost": {}}` + "\n" + failureLine,
		"null ids, which are none":    strings.ReplaceAll(two, "}", `, "id": null}`),
		"Latin-1":                     strings.ReplaceAll(two, "}", ", \"reason\": \"caf\xe9\"}"),
	} {
		t.Run(name, func(t *testing.T) {
			f := folderOf(t, map[string]string{outcomeLog: log})
			record(t, f, 0)
			wantStory(t, f, 2)
			record(t, f, 0, failure(""))
			wantStory(t, f, 3, health.Suspended)
			if name != "UTF-16" && !strings.HasPrefix(text(t, f, outcomeLog), log) {
				t.Error("the old lines were changed")
			}
		})
	}
}

func TestABadLineIsNamedAndNothingChanges(t *testing.T) {
	for _, bad := range []struct{ path, line, want string }{
		{outcomeLog, "writer failed", "not a JSON object"},
		{outcomeLog, utf16(t, failureLine), "UTF-16"},
		{outcomeLog, "null", "not a JSON object"},
		{outcomeLog, `{"component": "writer", "outc`, "not valid JSON"},
		{outcomeLog, strings.TrimSpace(failureLine) + failureLine, "not valid JSON"},
		{outcomeLog, `{"outcome": "failure"}`, `"component" is missing`},
		{outcomeLog, `{"component": "writer", "outcome": "meh"}`, "success, failure or void"},
		{archivePath(outcomeLog, 1), "[]", "not a JSON object"},
		{supervisorLog, `{"component": "writer", "to": "SYSTEM_PAUSED"}`, "must be one of"},
	} {
		f := folderOf(t, map[string]string{bad.path: "\r\n\n" + bad.line})
		err := f.Update(t.Context(), recording(t.Context(), 0, failure("")))
		corrupt, ok := errors.AsType[*Corrupt](err)
		if !ok || corrupt.Path != bad.path || corrupt.Line != 3 || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%s: got %v, want %s:3 and %q", bad.line, err, bad.path, bad.want)
		}
		if text(t, f, StateFile) != "" || strings.Contains(text(t, f, outcomeLog), "2030") {
			t.Errorf("%s: something was written", bad.line)
		}
	}
}

func TestRollingOverBreaksNoStreakPlaceOrID(t *testing.T) {
	f := folderOf(t, nil)
	outcomes := 0
	overflow := func() {
		lines := filler(logLimit + logLimit/2)
		appendText(t, f, outcomeLog, lines)
		outcomes += strings.Count(lines, "\n")
		record(t, f, 0)
	}
	void := failure("b")
	void.Grade = health.Void

	record(t, f, 0, failure("a"), failure("b"))
	overflow()
	record(t, f, 0, failure("a"), void, failure("c")) // The first is old news, and the second reaches into the archive.
	wantStory(t, f, outcomes+4)
	record(t, f, 0, failure("d"))
	wantStory(t, f, outcomes+5, health.Suspended)
	appendText(t, f, outcomeLog, successLine)
	overflow()
	appendText(t, f, outcomeLog, successLine)
	record(t, f, 25)
	wantStory(t, f, outcomes+7, health.Suspended, health.Requalifying)

	for _, path := range []string{archivePath(outcomeLog, 1), archivePath(outcomeLog, 2), archivePath(outcomeLog, 3), outcomeLog} {
		if size := len(text(t, f, path)); size == 0 || size >= logLimit {
			t.Errorf("%s has %d bytes", path, size)
		}
	}

	// Removing an archive shortens the log, and must not hide what comes next.
	outcomes -= strings.Count(text(t, f, archivePath(outcomeLog, 1)), "\n")
	check(t, os.Remove(f.path(archivePath(outcomeLog, 1))))
	record(t, f, 26)
	appendText(t, f, outcomeLog, successLine+successLine)
	record(t, f, 26)
	wantStory(t, f, outcomes+9, health.Suspended, health.Requalifying, health.Active)
}

func TestTheOtherLogsRollOverToo(t *testing.T) {
	f := folderOf(t, map[string]string{notificationLog: strings.Repeat("x", logLimit)})
	record(t, f, 0, failure(""), failure(""), failure(""))
	appendText(t, f, supervisorLog, strings.Repeat(strings.Repeat(" ", 999)+"\n", 1000))
	record(t, f, 1)
	record(t, f, 2)
	wantStory(t, f, 3, health.Suspended)
	if strings.Contains(text(t, f, supervisorLog), "writer") || !strings.HasPrefix(text(t, f, notificationLog), "2030") {
		t.Error("a log did not roll over")
	}
}

func FuzzLogs(f *testing.F) {
	f.Add([]byte(failureLine))
	f.Add([]byte("\uFEFF" + `{"Time": "2030-03-01 09:00", "component": "a", "outcome": "VOID", "id": 4, "to": "active", "lines": "2"}` + "\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		rewrites(t, data, parseOutcome)
		rewrites(t, data, parseTransition)
	})
}

// rewrites demands that a log is refused with a line, or else can be written and read again with no line lost.
func rewrites[T comparable](t *testing.T, data []byte, parse func([]byte) (T, error)) {
	lines, err := parseLines("log", data, parse)
	if err != nil {
		if corrupt, ok := errors.AsType[*Corrupt](err); !ok || corrupt.Line < 1 {
			t.Fatalf("got %v", err)
		}
		return
	}
	written, err := jsonLines(lines...)
	check(t, err)
	if again, err := parseLines("log", written, parse); err != nil || !slices.Equal(again, lines) {
		t.Fatalf("%v came back as %v, %v", lines, again, err)
	}
}
