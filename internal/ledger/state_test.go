package ledger

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
)

const suspendedState = `{"version": 1, "system": "ACTIVE", "components": {"writer": {"status": "SUSPENDED",
"resume_after": "2030-03-02T09:00:00Z", "resume_condition": "80% of last 5", "threat_level": 0.5}}}`

func TestTheStateIsReadAsPeopleSaveIt(t *testing.T) {
	want := health.Breaker{Status: health.Suspended, ResumeAfter: epoch.Add(24 * time.Hour), Resume: health.Condition{Window: 5, Rate: 0.8}, Threat: 0.5}
	for name, file := range map[string]string{
		"clean":                      suspendedState,
		"a byte order mark and CRLF": "\uFEFF" + strings.ReplaceAll(suspendedState, "\n", "\r\n"),
		"UTF-16":                     utf16(t, suspendedState),
		"upper case":                 strings.ToUpper(suspendedState),
		"lower case":                 strings.ToLower(suspendedState),
		"quoted numbers":             strings.NewReplacer(" 1,", ` "1",`, "0.5", `" 0.5"`).Replace(suspendedState),
		"a plain time":               strings.Replace(suspendedState, "T09:00:00Z", " 09:00", 1),
		"a time in a zone":           strings.Replace(suspendedState, "T09:00:00Z", "T11:00:00.000+02:00", 1),
		"nulls":                      strings.Replace(suspendedState, `"status"`, `"suspended_at": null, "entered": null, "status"`, 1),
	} {
		state, err := view(t, folderOf(t, map[string]string{StateFile: file})).Amygdala(t.Context())
		if got := state.Breaker("writer"); err != nil || got != want || state.System != health.Active {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestWiggumsOwnKeysMayBeRespelledToo(t *testing.T) {
	state, err := parseState([]byte(`{"archives": {"CALIBRATION_LOG.JSONL": "2"},
"components": {"writer": {"entered": {"status": "active", "time": "2030-03-01 09:00:00+0000", "lines": 3.0, "last": "0A"}}}}`))
	check(t, err)
	want := health.Place{Status: health.Active, Time: epoch, Lines: 3, Last: "0a"}
	if got := state.amygdala.Breaker("writer").Entered; got != want || state.archives[outcomeLog] != 2 {
		t.Errorf("got %+v and %v", got, state.archives)
	}
}

func TestAStateThatCannotBeReadIsNeverWritten(t *testing.T) {
	edited := func(old, with string) string { return strings.Replace(suspendedState, old, with, 1) }
	for file, want := range map[string]string{
		"":                                       ":1: not valid JSON",
		suspendedState[:100]:                     ":2: not valid JSON",
		"null":                                   "not a JSON object",
		edited("1", "2"):                         "upgrade",
		edited("1", `"one"`):                     `"version"`,
		edited("ACTIVE", "OFF"):                  `"system" is "OFF"`,
		edited("SUSPENDED", "SUSPEND"):           `agent "writer": "status" is "SUSPEND"`,
		edited("2030-03-02T", "soon "):           `"resume_after"`,
		edited("80% of", "most of"):              "no resume condition",
		edited("0.5", `"NaN"`):                   `"threat_level"`,
		edited("0.5", `0.5, "Status": "ACTIVE"`): "stands twice",
		`{"components": []}`:                     "must be a JSON object",
		`{"components": {"writer": "ACTIVE"}}`:   "must be a JSON object",
		`{"archives": {"log": 1000000}}`:         `"archives"`,
		strings.Repeat("[", 100_000):             "not valid JSON",
	} {
		f := folderOf(t, map[string]string{StateFile: file})
		check(t, f.Update(t.Context(), func(book *Book) error {
			_, err := book.Tick(t.Context(), testPolicy(), epoch)
			if !isCorrupt(err) || !strings.HasPrefix(err.Error(), StateFile) || !strings.Contains(err.Error(), want) {
				t.Errorf("%.200s: got %v, want %q", file, err, want)
			}
			if err := book.SetThreat(t.Context(), testPolicy(), "writer", 1); !isCorrupt(err) {
				t.Errorf("%.200s: setting the threat gave %v", file, err)
			}
			book.Write("index.json", []byte("{}"))
			_, err = book.Record(t.Context(), failure(""))
			return err
		}))
		if text(t, f, StateFile) != file || text(t, f, "index.json") != "{}" || text(t, f, outcomeLog) == "" {
			t.Errorf("%.200s: it was overwritten, or the other writes were lost", file)
		}
	}
}

func TestUnknownKeysSurviveAsTheyWereWritten(t *testing.T) {
	f := folderOf(t, map[string]string{StateFile: `{"owner": "R&D", "components": {"Writer": {"ticket": 9007199254740993, "STATUS": "active"}, "gone": null}}`})
	record(t, f, 0, failure(""), failure(""), failure(""))
	wantStory(t, f, 3, health.Suspended)
	got := text(t, f, StateFile)
	for _, want := range []string{"{\n  \"owner\": \"R&D\",", "\"Writer\": {\n      \"ticket\": 9007199254740993,\n      \"status\": \"SUSPENDED\",", `"gone"`, `"version": 1`} {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

func TestAnIdleTickChangesNothingWhateverTheLayout(t *testing.T) {
	f := folderOf(t, nil)
	record(t, f, 0, failure(""), failure(""), failure(""))
	check(t, f.replace(StateFile, []byte(strings.ReplaceAll(text(t, f, StateFile), "\n", "\r\n\t"))))
	book := view(t, f)
	if check(t, book.fill(t.Context(), recording(t.Context(), 5))); book.Changed() {
		t.Errorf("it wrote %s", book.written)
	}
}

func FuzzState(f *testing.F) {
	f.Add([]byte(suspendedState))
	f.Add([]byte(`{"Archives": {"calibration_log.jsonl": 1}, "x": [null], "components": {"Writer": {"entered": {"lines": 3, "last": "0"}}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		state, err := parseState(data)
		if err != nil {
			if !isCorrupt(err) {
				t.Fatalf("got %v", err)
			}
			return
		}
		// Whatever is accepted can be ticked, and what is then written reads back the same.
		state.amygdala, _ = state.amygdala.Tick(testPolicy(), health.History{Outcomes: []health.Outcome{failure("")}}, epoch)
		written, err := state.encode()
		check(t, err)
		again, err := parseState(written)
		check(t, err)
		if !bytes.Equal(again.saved, written) {
			t.Fatalf("%s came back as %s", written, again.saved)
		}
	})
}

func TestDeepNestingIsRefused(t *testing.T) {
	deep := []byte(`{"component":"a","outcome":"failure","x":` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + "}")
	_, stateErr := parseState(deep)
	_, logErr := parseOutcome(deep)
	for _, err := range []error{stateErr, logErr} {
		if err == nil || !strings.Contains(err.Error(), "200") {
			t.Errorf("got %v", err)
		}
	}
}
