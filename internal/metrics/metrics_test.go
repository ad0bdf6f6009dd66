package metrics

import (
	"strings"
	"testing"

	"github.com/wiggum/wiggum/health"
)

func TestReadsMetricsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		`{"test_pass_rate": 0.5, "clippy_warnings": 21, "lint_warnings": null, "agent": "any"}`,
		"\uFEFF{\r\n\"Test_Pass_Rate\": \"0.5\", \"lint_warnings\": 21.0}\r\n",
	} {
		got, err := Read(strings.NewReader(text), func(string) {})
		if err != nil || got.TestPassRate == nil || *got.TestPassRate != 0.5 || got.LintWarnings != 21 {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		`{}`:                                 "no metric",
		`{"iterations": null}`:               "no metric",
		`{"test_pass_rate": 98}`:             "from 0 to 1",
		`{"test_pass_rate": "NaN"}`:          "from 0 to 1",
		`{"iterations": 1.5}`:                "whole number",
		`{"iterations": true}`:               "whole number",
		`{"iterations": 1, "Iterations": 2}`: "twice",
		`{"iterations": 1, "mode_switch":9}`: `"mode_switches"`,
		"{\n\"iterations\": 1,\n}":           "line 3",
		`[1]`:                                "no JSON object",
	} {
		if _, err := Read(strings.NewReader(text), func(string) {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"test_pass_rate": "0.4", "iterations": 1e1}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Read(strings.NewReader(text), func(string) {})
		if rate := got.TestPassRate; err == nil && rate != nil && *rate < 0.8 && health.Decide(got, health.DefaultPolicy().Verdicts).Verdict == health.Proceed {
			t.Errorf("%q proceeds", text)
		}
	})
}
