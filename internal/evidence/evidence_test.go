package evidence

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

const (
	junitSample = `<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE testsuites>
<!-- <testcase name="commented"/> -->
<testsuites tests="99"><testsuite name="cart">
<testcase classname="c" name="twice"/><testcase classname="c" name="twice"/>
<testcase classname="c" name="again"><failure/></testcase><testcase classname="c" name="again"/>
<testcase classname="c" name="broke"/><testcase classname="c" name="broke"><error message='a > b'/><failure/></testcase>
<testcase name="flaky"><flakyFailure/><system-out><![CDATA[<failure/>]]> 1 < 2 ` + "\x00\x1b[31m&#x1b;" + `</system-out></testcase>
<testcase name="later"><skipped/></testcase><testcase name="off" status="notrun"/>
<testsuite name="inner"><testcase classname="c" name="broke"/></testsuite>
</testsuite></testsuites>
`
	trxSample = `<TestRun xmlns="x"><Results><UnitTestResult testName="a" outcome="Failed"/><UnitTestResult testName="a" outcome="Passed"/>
<UnitTestResult testName="b" outcome="NotExecuted"/></Results></TestRun>
`
	goSample = `{"Action":"start","Package":"shop"}
{"Action":"fail","Package":"shop","Test":"TestA"}
go: a line that is no JSON
{"Action":"pass","Package":"shop","Test":"TestA"}
{"Action":"pass","Package":"shop","Test":"TestB"}
{"Action":"pass","Package":"shop","Test":"TestB"}
{"Action":"skip","Package":"shop","Test":"TestB/slow"}
FAIL	shop/old [build failed]
{"ImportPath":"shop/tax [shop/tax.test]","Action":"build-fail"}
{"Action":"fail","Package":"shop/tax","FailedBuild":"shop/tax [shop/tax.test]"}
{"Action":"fail","Package":"shop"}
`
	cargoSample = `running 3 tests
test cart::adds ... ok
test cart::slow ... ignored, needs a database
test cart::taxes ... FAILED
failures:
    cart::taxes
test result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out
`
	tapSample = `> shop@1.0.0 test
TAP version 14
# Subtest: cart
    ok 1 - adds
    not ok 2 - taxes
      ---
      output: |
        ok 9 - quoted
      ...
    1..2
not ok 1 - cart
ok 2 - braces {
    ok 1 - inside \# SKIP is part of the name
    1..1
}
not ok 3 - yen # TODO
# Subtest: hook
    ok 1 - fine
    1..1
not ok 4 - hook
1..4
`
	sarifSample = `{"version":"2.1.0","runs":[{"results":[
{"ruleId":"inject","rule":{"index":0,"toolComponent":{"index":0}},"message":{"text":"m"}},
{"ruleId":"inject","properties":{"security-severity":7},"message":{"text":"m"}},
{"ruleId":"inject","suppressions":[{"kind":"inSource"}],"message":{"text":"m"}},
{"ruleId":"quiet","message":{"text":"m"}},{"ruleId":"other","kind":"pass"},{"ruleId":"other"}],
"tool":{"driver":{"name":"scan","rules":[{"id":"quiet","defaultConfiguration":{"level":"note"}}]},
"extensions":[{"rules":[{"id":"inject","properties":{"security-severity":"9.0"}}]}]}}]}
`
	clippyLine = `{"reason":"compiler-message","message":{"level":"warning","message":"m","code":{"code":"clippy::x"},` +
		`"spans":[{"file_name":"src/a.rs","line_start":2,"is_primary":true}]}}` + "\n"
	clippySample = `{"reason":"compiler-artifact","manifest_path":"Cargo.toml"}` + "\n" + clippyLine + clippyLine +
		`{"reason":"compiler-message","message":{"level":"error","message":"aborting","code":null,"spans":[]}}
{"reason":"build-finished"}
`
)

func samples() map[string]Summary {
	return map[string]Summary{
		junitSample:  {Format: "junit", Passed: 5, Failed: 1, Skipped: 2, Retried: 2},
		trxSample:    {Format: "trx", Passed: 1, Failed: 1, Skipped: 1},
		goSample:     {Format: "gotest", Passed: 2, Failed: 2, Skipped: 1, Retried: 1},
		cargoSample:  {Format: "cargo", Passed: 1, Failed: 1, Skipped: 1},
		tapSample:    {Format: "tap", Passed: 3, Failed: 2, Skipped: 1},
		nunit3Sample: {Format: "nunit", Passed: 3, Failed: 2, Skipped: 2},
		nunit2Sample: {Format: "nunit", Passed: 1, Failed: 1, Skipped: 2},
		xunitSample:  {Format: "xunit", Passed: 1, Failed: 2, Skipped: 1},
		mochaSample:  {Format: "mocha", Passed: 2, Failed: 2, Skipped: 1, Retried: 1},
		rspecSample:  {Format: "rspec", Passed: 1, Failed: 2, Skipped: 1},
		dartSample:   {Format: "dart", Passed: 1, Failed: 1, Skipped: 1, Retried: 1},
		sarifSample:  {Format: "sarif", Warnings: 1, Critical: 1, High: 1},
		clippySample: {Format: "clippy", Warnings: 1},
		`[{"filePath":"/a.js","messages":[{"severity":1,"line":1},{"severity":2,"line":"2"}],"suppressedMessages":[{"severity":2}]}]`: {Format: "eslint", Warnings: 2},
		`{"Issues":[{"FromLinter":"vet","Severity":""},{"FromLinter":"vet","Severity":"info"}],"Report":{}}`:                          {Format: "golangci", Warnings: 1},
		`<checkstyle><file name="a"><error line="1" severity="error"/><error severity="info"/></file></checkstyle>`:                   {Format: "checkstyle", Warnings: 1},
	}
}

func expectSummary(t *testing.T, variant string, r io.Reader, want Summary) {
	t.Helper()
	if got, err := Summarise("report", r); err != nil || got != want {
		t.Errorf("%s: got %+v, %v; want %+v", variant, got, err, want)
	}
}

func TestFormatsHoweverSaved(t *testing.T) {
	for text, want := range samples() {
		utf16, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		expectSummary(t, "a byte at a time", iotest.OneByteReader(strings.NewReader(text)), want)
		expectSummary(t, "UTF-16", strings.NewReader(utf16), want)
		expectSummary(t, "Windows", strings.NewReader("\uFEFF\r\n"+strings.ReplaceAll(text, "\n", "\r\n")), want)
		expectSummary(t, "banner", strings.NewReader("\n> shop@1.0.0 ci\n> run\n\n"+text), want)
	}
}

func TestStreamsInLogs(t *testing.T) {
	for _, text := range []string{goSample, cargoSample, tapSample, clippySample, dartSample} {
		for _, prefix := range []string{
			"2026-01-02T03:04:05.6789012Z ", "test\tRun tests\t2026-01-02T03:04:05.6789012Z ", "[03:04:05] ",
			"web-1  | ", "#12 3.456 ", "shop:test: ", "\x1b[1;32m", "2026-01-02T03:04:05Z \x1b[36mweb-1  |\x1b[0m ",
		} {
			var log strings.Builder
			for line := range strings.Lines(text) {
				log.WriteString(prefix + line)
			}
			expectSummary(t, prefix, strings.NewReader(log.String()), samples()[text])
		}
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	for text, want := range samples() {
		whole := len(strings.TrimSpace(text))
		if want.Format == "cargo" {
			whole = strings.LastIndex(text, " ignored")
		}
		for size := range whole {
			got, err := Summarise("report", strings.NewReader(text[:size]))
			if err == nil || size > max(whole/2, 150) && errors.Is(err, errUnrecognised) {
				t.Errorf("%s cut at %d: got %+v, %v", want.Format, size, got, err)
				break
			}
		}
	}
}

func TestFailuresOutsideTheUsualPlaces(t *testing.T) {
	const finding = `[{"filePath":"a.js","messages":[{"severity":2}]}]`
	for text, want := range map[string]Summary{
		`<testsuites><testsuite name="a"><error/></testsuite><testsuite><testcase name="b"/></testsuite></testsuites>`: {Format: "junit", Passed: 1, Failed: 1},
		`<testsuite name="a"><system-out>an <error>unescaped</error> tag</system-out></testsuite>`:                     {Format: "junit"},
		"[]\n" + finding + "\n" + finding: {Format: "eslint", Warnings: 2},
		finding + "\n[INFO] done\n":       {Format: "eslint", Warnings: 1},
	} {
		expectSummary(t, text, strings.NewReader(text), want)
	}
}

func TestReportCutBeforeItsRootIsNotPassedOver(t *testing.T) {
	for _, text := range []string{`<?xml version="1.0"?>`, "<?xml ver", "<testsu"} {
		if _, err := Summarise("junit.xml", strings.NewReader(text)); err == nil || errors.Is(err, errUnrecognised) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]error{
		"":                                    errUnrecognised,
		"ok  \tshop/cart\t0.1s\n":             errUnrecognised,
		"starting\nok 200\n":                  errUnrecognised,
		"<html><p>unclosed":                   errUnrecognised,
		`{"version":"2.1.0","name":"shop"}`:   errUnrecognised,
		`{"runs":[{"results":[{"time":1}]}]}`: errUnrecognised,
		`{"results":[],"Issues":"none"}`:      errUnrecognised,
		`{"Action":"start","User":"a"}`:       errUnrecognised,
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR": errUnrecognised,
		"1..2\nok 1\nBail out! no database\n": errCutShort,
		"Running tests/a.rs\n" + cargoSample + "     Running tests/tax.rs (target/debug/deps/tax)\n": errCutShort,
		`{"reason":"compiler-message","manifest_path":"Cargo.toml"}` + "\nerror: could not":          errCutShort,
		"ok 1 - no plan follows\n":              errCutShort,
		"<testsuite><testcase></testsuite>":     errCorrupt,
		`{"version":"2.1.0","runs":[}`:          errCorrupt,
		`{"$schema":"sarif","version":"1.0.0"}`: errNoResults,
		`{"version":"2.1.0","runs":[{"invocations":[{"executionSuccessful":false}],"results":[]}]}`: errNoResults,
		`{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"a"}}}]}`:                             errNoResults,
		`{"version":"2.1.0","runs":[{"results":[]},{"results":null}]}`:                              errNoResults,
		`{"runs":[{"tool":{"driver":{"name":"a"}}}],"version":"2.1.0"}`:                             errNoResults,
		`{"version":"2.1.0","runs":null}`:                                                           errNoResults,
		dartStart + `{"success":null,"type":"done"}`:                                                errCutShort,
		`<TestRun><ResultSummary outcome="Aborted"/></TestRun>`:                                     errCutShort,
		strings.Repeat("<testsuite>", maxDepth+1):                                                   errTooDeep,
		`{"version":"2.1.0","runs":[{"x":` + strings.Repeat("[", maxDepth):                          errTooDeep,
		goSample + `{"Action":"output","x":` + strings.Repeat("[", maxDepth+1):                      errTooDeep,
	} {
		if _, err := Summarise("upload", strings.NewReader(text)); !errors.Is(err, want) || !strings.HasPrefix(err.Error(), "upload: ") {
			t.Errorf("%.60q: got %v, want %v", text, err, want)
		}
	}
}

func TestABrokenStreamIsNeverUnrecognised(t *testing.T) {
	broken := io.MultiReader(strings.NewReader("Compiling\n"), iotest.ErrReader(io.ErrClosedPipe))
	if _, err := Summarise("report", broken); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestSizeLimit(t *testing.T) {
	parts := []io.Reader{strings.NewReader("<testsuite/>")}
	megabyte := strings.Repeat(" ", 1<<20)
	for range maxBytes >> 20 {
		parts = append(parts, strings.NewReader(megabyte))
	}
	if _, err := Summarise("report", io.MultiReader(parts...)); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func FuzzTally(f *testing.F) {
	for text := range samples() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tally := NewTally("", nil)
		tally.BeginArtifact()
		if tally.AddHead("head", strings.NewReader(text)) != nil {
			return
		}
		if err := tally.AddBase("base", strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
		if got := tally.Evidence(); got.VanishedCount+got.UnrunTests != 0 || got.Failed < 0 || got.Retried > got.Passed {
			t.Errorf("a report against itself: %+v", got)
		}
	})
}
