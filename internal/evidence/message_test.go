package evidence

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func goOutput(test string, lines ...string) string {
	var out strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&out, `{"Action":"output","Package":"shop","Test":%q,"Output":%q}`+"\n", test, line+"\n")
	}
	return out.String()
}

const (
	goTestFails    = `{"Action":"fail","Package":"shop","Test":"TestA"}` + "\n"
	goPackageFails = `{"Action":"fail","Package":"shop"}` + "\n"
	cargoFails     = "test result: FAILED. 0 passed; 1 failed; 0 ignored\n"
)

func TestAFailedTestCarriesItsMessage(t *testing.T) {
	inCase := func(inner string) string { return `<testsuite><testcase name="a">` + inner + `</testcase></testsuite>` }
	for name, c := range map[string]struct{ report, want string }{
		"an attribute":     {inCase(`<failure message="1 &lt; 2&#10;  is wanted">trace</failure>`), "1 < 2 is wanted"},
		"text":             {inCase("<error>\n &#x1b;[31mno &amp; no\n</error>"), "no & no"},
		"CDATA":            {inCase(`<failure message="Failed"> <![CDATA[got <a> &amp;]]></failure>`), "got <a> &amp;"},
		"nothing":          {inCase(`<failure/>output`), ""},
		"the last attempt": {`<testsuite><testcase name="a"><error message="one"/></testcase><testcase name="a"><error message="two"/></testcase></testsuite>`, "two"},
		"a suite":          {`<testsuite><error message="cannot import"/></testsuite>`, "cannot import"},
		"TRX": {`<TestRun><UnitTestResult testName="a" outcome="Failed"><Output><ErrorInfo><Message>wanted 2</Message></ErrorInfo></Output></UnitTestResult>` +
			`<UnitTestResult testName="b" outcome="NotExecuted"><Message>later</Message></UnitTestResult></TestRun>`, "wanted 2"},
		"Go": {goOutput("TestA", "=== RUN   TestA", "    a_test.go:4: "+strings.Repeat("log ", 99), "    a_test.go:9: got 1", "        want 2", "--- FAIL: TestA (0.00s)") +
			goOutput("TestB", "other") + goTestFails + goPackageFails, "a_test.go:9: got 1 want 2"},
		"a Go panic":    {goOutput("TestA", "a_test.go:1: log", "panic: nil map", "", "goroutine 7 [running]:", "\ta.go:3 +0x1") + goTestFails + goPackageFails, "panic: nil map"},
		"a Go time-out": {goOutput("TestA", "panic: test timed out after 1s") + goOutput("", "FAIL\tshop\t1s") + goPackageFails, "panic: test timed out after 1s"},
		"a Go build": {`{"ImportPath":"shop [shop.test]","Action":"build-output","Output":"# shop\n"}
{"ImportPath":"shop [shop.test]","Action":"build-output","Output":"./a.go:3:9: undefined: Tax\n"}
{"ImportPath":"shop [shop.test]","Action":"build-fail"}
{"Action":"fail","Package":"shop","FailedBuild":"shop [shop.test]"}`, "./a.go:3:9: undefined: Tax"},
		"cargo": {"running 1 test\ntest a::b ... FAILED\n\nfailures:\n\n---- a::b stdout ----\nlog\n\nthread 'a::b' (7) panicked at src/a.rs:3:5:\n  left: 1\n" +
			"note: run with `RUST_BACKTRACE=1`\n\nfailures:\n    a::b\n\n" + cargoFails, "src/a.rs:3:5: left: 1"},
		"a quiet cargo":    {"running 1 test\nF\nfailures:\n---- b stdout ----\nError: NotFound\n\nfailures:\n    b\n" + cargoFails, "Error: NotFound"},
		"TAP's YAML":       {"not ok 1 - a\n  ---\n  duration_ms: 3\n  error: |-\n    Expected:\n\n    1 !== 2\n  stack: |-\n    at a\n  ...\n1..1\n# fail 1", "Expected: 1 !== 2"},
		"TAP's comparison": {"not ok 1 - a\n  ---\n  message: 'not equal'\n  expected: 1\n  actual: 2\n  ...\n1..1", "not equal expected: 1 actual: 2"},
		"TAP's comments":   {"1..2\nnot ok 1 - a\n#   got: 1\n# wanted: 2\nok 2\n# done", "got: 1 wanted: 2"},
	} {
		if got := tallyOf(t, []string{c.report}, nil).FailedTests; len(got) != 1 || got[0].Message != c.want {
			t.Errorf("%s: got %#v, want %q", name, got, c.want)
		}
	}
}

func TestMessagesAreBoundedAndNameNoTest(t *testing.T) {
	leg := func(message string) string {
		report := "<testsuite>"
		for i := range 2 * maxMessages {
			report += fmt.Sprintf(`<testcase name="t%03d"><failure>%s</failure></testcase>`, i, message)
		}
		return report + "</testsuite>"
	}
	got := tallyOf(t, []string{leg("a" + strings.Repeat("é", 9000)), leg("other")}, nil).FailedTests
	if first := got[0].Message; len(got) != 2*maxMessages || len(first) > maxMessage || !strings.HasSuffix(first, "é…") || !utf8.ValidString(first) ||
		got[maxMessages].Message != "" {
		t.Errorf("got %d tests, with %q and %q", len(got), first, got[maxMessages].Message)
	}
	if gone := tallyOf(t, []string{junit("a")}, []string{leg("said")}).Vanished; gone[0].Message != "" {
		t.Errorf("a vanished test says %q", gone[0].Message)
	}
}
