package rules

import (
	"fmt"
	"strings"
	"testing"
)

func TestRatioForms(t *testing.T) {
	for text, want := range map[string]string{
		"Triage: 16 real of 66":                             "16/66",
		"TRIAGE : 16 / 66":                                  "16/66",
		"- **Triage:** 66/16":                               "16/66",
		"Triage: 16 of 66":                                  "16/66",
		"## Triage\n\n16/66":                                "16/66",
		"66 triaged, 16 real":                               "16/66",
		"66 triaged / 16 real":                              "16/66",
		"16 real, 66 triaged":                               "16/66",
		"Triage: 16 real, 50 false positives, 66 hits":      "16/66",
		"In 3 packages, 66 hits, 16 real findings.":         "16/66",
		"I triaged 66 call sites, of which 16 were real":    "16/66",
		"Only 16 out of the 66 hits were real.":             "16/66",
		"Triage: 66 call sites in 26 files, 16 real":        "16/66",
		"Triage: 66 call sites in\n26 files, 16 real":       "16/66",
		"Triage: 26 files, 66 call sites, 30 real":          "30/66",
		"Triage: 3 modules, 26 files and 66 calls, 30 real": "30/66",
		"Triage: 66 files, 50 fine, 16 real":                "16/66",
		"Triage: 26 files, 30 real":                         "30/26",
		"Triage: 66 files, 9,000 lines, 16 real":            "16/66",
		"Triage: 5 calls in 200 functions, 5 real":          "5/5",
		"Triage: 16 real of 1,066":                          "16/1066",
		"Triage: 1,066 hits, 16 real":                       "16/1066",
		"40 hits, none real":                                "0/40",
		"None of the 40 hits were real":                     "0/40",
		"40 hits, all real":                                 "40/40",
		"All 40 hits were real":                             "40/40",
		"Triage: 2/9\nTriage: 3/9\nTriage: 2 real of 9":     "2/9 3/9",
		"Triage: 9 hits, 9 not real":                        "",
		"Triage: 12/25/2026":                                "",
		"Triage: see #66, 16 real":                          "",
		"100 cache hits, 200 real requests":                 "",
		"6 hits, 6 real-time streams":                       "",
		"6 of 6 accounts are real":                          "",
		"Ran 5 suites on 5 real devices":                    "",
		"Passed 66/66":                                      "",
	} {
		var got []string
		for _, c := range readRatios(Prose(text), false) {
			got = append(got, fmt.Sprintf("%d/%d", c.real, c.triaged))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q reads as %q, want %q", text, got, want)
		}
	}
}

func TestTriageRatio(t *testing.T) {
	const sweep = "Sweep for lost errors"
	for _, c := range []struct {
		title, body, label string
		required           bool
		want               string
	}{
		{title: sweep, want: "block"},
		{label: "Audit", want: "block"},
		{title: sweep + ": 2 of 9 hits were real"},
		{title: sweep, body: "2 of 9 call sites were real."},
		{title: sweep, body: "`Triage: 2/9`", want: "block"},
		{title: sweep, body: "Triage: none", required: true, want: "block"},
		{title: "Speed up mark-and-sweep in sweep.go and `sweep`, add --sweep to the sweeper"},
		{body: "Triage: 4/4"},
		{body: "Triage: 5/5", want: "block"},
		{body: "Triage: 66 real of 16", want: "block"},
		{body: "Triage: 0 real of 40 (0%)", want: "note"},
		{body: "Triage: 1 real of 4 (26%)"},
		{body: "Triage: 1 real of 4 (26.1 %)", want: "block"},
		{body: "4 hits, 1 real finding, ~40%", want: "block"},
		{body: "1 of 4 hits (40%) was real", want: "block"},
		{body: "Triage: 1/4 (75% false positives)"},
		{body: "Triage: 1/4, and coverage rose to 80%"},
		{body: "Triage: 1/4, coverage 80%"},
		{body: "Triage: 1/4, 80% coverage"},
		{body: "Triage: 1 real of 4 call sites (40%)", want: "block"},
		{body: "Triage: 1/4, a hit rate of 40%", want: "block"},
		{body: "Triage: 40% (1/4)", want: "block"},
		{title: sweep, body: "Triage: 25% (1/4)"},
		{title: sweep, body: "Triage:\n- 9 hits\n- 2 real\n- 7 false positives"},
		{required: true, want: "block"},
		{required: true, body: "**Triage**: None"},
		{required: true, body: "## Triage\n\nNone"},
	} {
		options := DefaultOptions()
		if c.required {
			options = requiring(triageRatio())
		}
		if got := outcomeOf(triageRatio(), Facts{Title: c.title, Body: c.body, Labels: []string{c.label}}, options, nil); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func FuzzRatios(f *testing.F) {
	f.Add("# Triage\n66 sites in\n2 files, 16 real (24%). 1 of 2 hits were real", true)
	f.Fuzz(func(t *testing.T, text string, sweep bool) {
		if got := readRatios("Triage: 2 real of 9.\n\n"+text, sweep); len(got) == 0 || got[0] != (ratio{real: 2, triaged: 9}) {
			t.Errorf("read %+v", got)
		}
	})
}
