package evidence

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// artifactsOf tallies zips, each given as its files' names and contents.
func artifactsOf(t *testing.T, changed string, head, base [][]string) rules.Evidence {
	t.Helper()
	tally := NewTally("", []rules.File{{Path: changed}})
	for i, files := range append(head, base...) {
		add := tally.AddHead
		if i >= len(head) {
			add = tally.AddBase
		}
		tally.BeginArtifact()
		if err := Unpack(strings.NewReader(zipped(t, nil, files...)), add); err != nil {
			t.Fatal(err)
		}
	}
	return tally.Evidence()
}

func TestARetryInALaterReport(t *testing.T) {
	red := junit("a|failure", "b")
	for name, c := range map[string]struct {
		artifacts [][]string
		want      string // passed, failed, retried, and those two lists
	}{
		"passes":            {[][]string{{"try-2.xml", junit("a"), "try-1.xml", red}}, "2 0 1 [] [cart a]"},
		"by its number":     {[][]string{{"try-10.xml", junit("a"), "try-9.xml", red}}, "2 0 1 [] [cart a]"},
		"by its suffix":     {[][]string{{"junit-retry.xml", junit("a"), "junit.xml", red}}, "2 0 1 [] [cart a]"},
		"at the third":      {[][]string{{"1", red, "2", junit("a|failure"), "3", junit("a")}}, "2 0 1 [] [cart a]"},
		"never passes":      {[][]string{{"1", red, "2", junit("a|failure")}}, "1 1 0 [cart a] []"},
		"fails once more":   {[][]string{{"1", red, "2", junit("a"), "3", junit("a|failure")}}, "1 1 0 [cart a] []"},
		"is skipped":        {[][]string{{"1", red, "2", junit("a|skipped")}}, "1 1 0 [cart a] []"},
		"one of two":        {[][]string{{"1", junit("a|failure", "b|failure"), "2", junit("a", "b|failure")}}, "1 1 1 [cart b] [cart a]"},
		"an earlier report": {[][]string{{"1", junit("a"), "2", red}}, "2 1 0 [cart a] []"},
		"another leg":       {[][]string{{"linux", red, "mac", junit("a", "b")}}, "3 1 0 [cart a] []"},
		"another artifact":  {[][]string{{"1", red}, {"2", junit("a")}}, "2 1 0 [cart a] []"},
		"no name":           {[][]string{{"1", junit("|failure"), "2", junit("")}}, "1 1 0 [cart (no name)] []"},
		"only a number":     {[][]string{{"1", "1..1\nnot ok 1", "2", "1..1\nok 1"}}, "1 1 0 [1] []"},
	} {
		e := artifactsOf(t, "", c.artifacts, nil)
		if got := fmt.Sprint(e.Passed, e.Failed, e.Retried, e.FailedTests, e.RetriedTests); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	if e := artifactsOf(t, "", [][]string{{"1", red}}, [][]string{{"1", red, "2", junit("a")}}); e.FailedOnBase != 0 {
		t.Error("a test that passed on the base's retry is said to fail there")
	}
}

func TestAPackageThatDidNotRun(t *testing.T) {
	in := func(classes ...string) string {
		report := "<testsuite>"
		for _, class := range classes {
			class, name, _ := strings.Cut(class, "|")
			report += fmt.Sprintf(`<testcase classname=%q name="test%s"/>`, class, name)
		}
		return report + "</testsuite>"
	}
	one := func(classes ...string) []string { return []string{"junit.xml", in(classes...)} }
	apart := func(other string, classes ...string) []string {
		return []string{"out/api/junit.xml", in("tests.test_tax"), other, in(classes...)}
	}
	api := apart("", "")[:2]
	for name, c := range map[string]struct {
		changed    string
		head, base []string
		want       string // vanished, then the tests and packages that did not run
	}{
		"Go":                  {"api/tax.go", one("x.io/shop/api"), one("x.io/shop/api", "x.io/shop/web", "x.io/shop/web|B"), "0 2 [x.io/shop/web]"},
		"Go, changed":         {"web/app.go", one("x.io/shop/api"), one("x.io/shop/api", "x.io/shop/web"), "1 0 []"},
		"Go, a namesake":      {"api/util/a.go", one("x.io/api/util"), one("x.io/api/util", "x.io/web/util"), "0 1 [x.io/web/util]"},
		"Go, at the root":     {"shop.go", one("x.io/shop/api"), one("x.io/shop/api", "x.io/shop"), "1 0 []"},
		"Python":              {"api/tax.py", one("api.tests.test_tax"), one("api.tests.test_tax", "web.tests.test_app.TestApp"), "0 1 [web.tests]"},
		"Python, changed":     {"web/app.py", one("api.tests.test_tax"), one("api.tests.test_tax", "web.tests.test_app"), "1 0 []"},
		"one file of several": {"tax.py", one("api.test_tax"), one("api.test_tax", "api.test_cart.TestCart"), "1 0 []"},
		"Java, changed":       {"web/src/main/java/io/web/App.java", one("io.api.TaxTest"), one("io.api.TaxTest", "io.web.AppTest"), "1 0 []"},
		"files":               {"api/src/a.ts", one("api/src/a.test.ts"), one("api/src/a.test.ts", "web/src/a.test.ts"), "0 1 [web/src]"},
		"its report":          {"api/tax.py", api, apart("out/web/junit.xml", "tests.test_app"), "0 1 [web]"},
		"its report's name":   {"api/tax.py", api, apart("out/junit-web.xml", "the app"), "0 1 [web]"},
		"its report, changed": {"web/app.py", api, apart("out/web/junit.xml", "tests.test_app"), "1 0 []"},
		"a shard":             {"api/tax.py", api, apart("out/api/junit-2.xml", "tests.test_app"), "1 0 []"},
		"a class's report":    {"api/tax.py", api, apart("out/api/TEST-tests.AppTest.xml", "tests.AppTest"), "1 0 []"},
		"the only report":     {"tax.py", one("the cart"), []string{"base/junit.xml", in("the app")}, "1 0 []"},
	} {
		e := artifactsOf(t, c.changed, [][]string{c.head}, [][]string{c.base, c.base})
		if got := fmt.Sprint(e.VanishedCount, e.UnrunTests, e.UnrunPackages); got != c.want || len(e.Vanished) != e.VanishedCount {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestSurefiresSecondCopyIsPassedOver(t *testing.T) {
	if e := artifactsOf(t, "", [][]string{{"a/TEST-Suite.xml", junit("a"), "a/testng-results.xml", "<testng-results/>"}}, nil); e.Passed != 1 {
		t.Errorf("got %+v", e)
	}
}

func TestWhichArtifactsAreRead(t *testing.T) {
	for name, want := range map[string]bool{
		"pytest-results-3.12": true, "Unit Test Results": true, "unittests": true, "scalatest": true, "tests-ubuntu-latest": true,
		"Surefire": true, "JUnit": true, "eslint": true, "results.sarif": true, "wiggum-proof": true,
		"ubuntu-latest": false, "dist-macOS-Latest": false, "attestation": false, "fastest": false, "site": false,
	} {
		if got := ReadsArtifact(health.DefaultPolicy().Artifacts, name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
	if !ReadsArtifact([]string{"*-Latest"}, "ubuntu-latest") || ReadsArtifact(nil, "tests") {
		t.Error("a policy's own globs are not taken as they are")
	}
}
