package evidence

import (
	"fmt"
	"html"
	"reflect"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/rules"
)

// junit writes a report of tests given as `name`, `name|failure` or `name|skipped`.
func junit(tests ...string) string {
	var out strings.Builder
	for _, test := range tests {
		name, state, _ := strings.Cut(test, "|")
		fmt.Fprintf(&out, `<testcase classname="cart" name="%s"><%s/></testcase>`, html.EscapeString(name), "x:"+state)
	}
	return "<testsuite>" + out.String() + "</testsuite>"
}

func tallyOf(t *testing.T, head, base []string) rules.Evidence {
	t.Helper()
	hunks := []rules.Hunk{{{Old: 1, New: 1}, {New: 2, Text: "new"}, {Old: 2, Text: "old"}}}
	tally := NewTally("abc", []rules.File{
		{Path: "src/a.rs", Hunks: hunks}, {Path: "src/b c.js", Hunks: hunks}, {Path: "old/src/a.rs"}, {Path: "new.tf", Change: rules.Added},
	})
	for _, text := range head {
		if err := tally.AddHead("head", strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
	}
	for _, text := range base {
		if err := tally.AddBase("base", strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
	}
	return tally.Evidence()
}

func TestVanished(t *testing.T) {
	const goBase = `{"Action":"pass","Package":"shop","Test":"TestA"}`
	for name, c := range map[string]struct {
		head, base []string
		want       string
	}{
		"absent and skipped": {[]string{junit("a", "b|skipped")}, []string{junit("a", "b", "c", "d|skipped"), junit("b", "c")}, "b:true c:false"},
		"ran in another leg": {[]string{junit("a|skipped"), junit("a")}, []string{junit("a")}, ""},
		"numbered tests":     {[]string{junit("test_1", "test_3")}, []string{junit("test_1", "test_2")}, "test_2:false"},
		"a parameter less":   {[]string{junit("t[eur]"), junit("t[eur]")}, []string{junit("t[eur]", "t[yen]")}, "t[yen]:false"},
		"varying names": {
			[]string{junit("a[<C at 0x7f01>]", "b took 12ms", "c in /tmp/qwerty/x", "D/seed=8", "e(9f3c)", "f 0a1b2c3d-aaaa-4bbb")},
			[]string{junit("a[<C at 0x7fee>]", "b took 7ms", "c in /tmp/asdf/x", "D/seed=1234", "e(abcd)", "f deadbeef-1234-4ccc")}, "",
		},
		"a package that broke": {[]string{`{"Action":"fail","Package":"shop"}`}, []string{goBase}, ""},
		"a quiet cargo":        {[]string{"running 3 tests\n...\ntest result: ok. 3 passed; 0 failed; 0 ignored"}, []string{cargoSample}, ""},
		"no tests on the head": {[]string{clippySample}, []string{junit("a")}, ""},
	} {
		got := tallyOf(t, c.head, c.base)
		var listed []string
		for _, test := range got.Vanished {
			listed = append(listed, fmt.Sprint(test.Name, ":", test.Skipped))
		}
		if strings.Join(listed, " ") != c.want || got.VanishedCount != len(listed) {
			t.Errorf("%s: got %v (%d), want %q", name, listed, got.VanishedCount, c.want)
		}
	}
}

func TestFailuresAcrossLegs(t *testing.T) {
	leg := junit("b & caf\xe9|failure", "a|failure", "r|failure", "r")
	got := tallyOf(t, []string{leg, leg}, []string{junit("a|failure", "b & caf\xe9|failure", "b & caf\xe9", "r")})
	want := rules.Evidence{
		TestReports: 2, Passed: 2, Failed: 4, Retried: 2, Compared: true, FailedOnBase: 2,
		FailedTests:  []rules.Test{{Suite: "cart", Name: "a"}, {Suite: "cart", Name: "b & caf\uFFFD"}},
		RetriedTests: []rules.Test{{Suite: "cart", Name: "r"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestListsAreCappedAndCountsAreNot(t *testing.T) {
	var failing, gone []string
	for i := range 5000 {
		failing, gone = append(failing, fmt.Sprintf("f%04d|failure", i)), append(gone, fmt.Sprintf("g%04d", i))
	}
	got := tallyOf(t, []string{junit(failing...)}, []string{junit(gone...), junit(failing...)})
	if got.Failed != 5000 || got.FailedOnBase != 5000 || got.VanishedCount != 5000 ||
		len(got.Vanished) != maxListed || len(got.FailedTests) != maxListed || got.FailedTests[199].Name != "f0199" {
		t.Errorf("got %+v", got)
	}
}

func sarifAt(uri string, line int) string {
	return fmt.Sprintf(`{"version":"2.1.0","runs":[{"results":[{"ruleId":"r","message":{"text":"m"},"properties":{"security-severity":9.5},`+
		`"locations":[{"physicalLocation":{"artifactLocation":{"uri":%q},"region":{"startLine":%d}}}]}]}]}`, uri, line)
}

func TestFindingsCountOnAddedLines(t *testing.T) {
	for at, want := range map[place]int{
		{"src/a.rs", 2}: 1, {"./src/a.rs", 2}: 1, {"/ci/shop/src/a.rs", 2}: 1, {`D:\a\shop\src\a.rs`, 2}: 1,
		{"file:///D:/a/src/b%20c.js", 2}: 1, {"src/b%20c.js", 2}: 1, {"new.tf", 0}: 1,
		{"b c.js", 2}: 1, {"./a.rs", 2}: 1, {"../a.rs", 2}: 1, {"a.rs", 1}: 0, {"c.js", 2}: 0, {"/elsewhere/a.rs", 2}: 0,
		{"src/a.rs", 1}: 0, {"src/a.rs", 0}: 0, {"/ci/mysrc/a.rs", 2}: 0, {"lib/src/a.rs", 2}: 0, {"/ci/old/src/a.rs", 2}: 0,
	} {
		if got := tallyOf(t, []string{sarifAt(at.path, at.line)}, nil); got.Critical != want || len(got.Security) != want {
			t.Errorf("%v: got %+v, want %d", at, got, want)
		}
	}
}

func TestAFindingInTwoReportsCountsOnce(t *testing.T) {
	const message = `{"ruleId":"semi","message":"Missing.","severity":2,"line":2}`
	got := tallyOf(t, []string{
		clippySample, clippySample, `[{"filePath":"/ci/src/b c.js","messages":[` + message + "," + message + `]}]`,
		`<checkstyle><file name="src/b c.js"><error line="2" message="Missing. (semi)" source="eslint.rules.semi"/></file></checkstyle>`,
	}, nil)
	if got.Warnings != 3 || got.ClippyWarnings != 1 || got.LintReports != 4 {
		t.Errorf("got %+v", got)
	}
}

func TestProofsAreTiedToTheHead(t *testing.T) {
	const proof = `{"wiggum_prove":1,"head_sha":%q,"fails_on_base":%t,"passes_on_head":true}`
	got := tallyOf(t, []string{fmt.Sprintf(proof, "abc", true), fmt.Sprintf(proof, "old", false)}, nil)
	if !reflect.DeepEqual(got.Proofs, []rules.Proof{{FailsOnBase: true, PassesOnHead: true}}) {
		t.Errorf("got %+v", got)
	}
}

func TestAHunkIsUnprovenIfNoProofNeedsIt(t *testing.T) {
	const proof = `{"wiggum_prove":1,"head_sha":"abc","fails_on_base":true,"passes_on_head":%t,%s}`
	const api, web = `{"path":"api.go","line":3}`, `{"path":"web.js","line":7}`
	got := tallyOf(t, []string{
		fmt.Sprintf(proof, true, `"old_tests":"fail","hunks_left":2,"unproven":[`+api+`,`+web+`]`),
		fmt.Sprintf(proof, true, `"old_tests":"pass","hunks_needed":[`+api+`],"unproven":[`+web+`]`),
		fmt.Sprintf(proof, true, `"unproven":["src/lib.rs"]`),
		fmt.Sprintf(proof, false, `"base_build_fails":true`),
	}, nil)
	want := rules.ProofDetail{OldTestsFail: true, HunksLeft: 2, Unproven: []rules.Place{{Path: "web.js", Line: 7}}}
	if !reflect.DeepEqual(got.ProofDetail, want) {
		t.Errorf("got %+v", got.ProofDetail)
	}
}

func TestALineThatOnlyChangedItsSpacingIsNotAdded(t *testing.T) {
	added := newAddedLines([]rules.File{{Path: "a.py", Hunks: []rules.Hunk{{
		{Old: 1, Text: "import os\r"}, {New: 1, Text: "  import os"}, {New: 2, Text: "import re"},
	}}}})
	if added.adds("a.py", 1) || !added.adds("a.py", 2) {
		t.Errorf("got the lines %v, want only 2", added.byFile)
	}
}
