package prose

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
		for _, c := range Ratios(Plain(text), false) {
			got = append(got, fmt.Sprintf("%d/%d", c.Real, c.Triaged))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q reads as %q, want %q", text, got, want)
		}
	}
}

func FuzzRatios(f *testing.F) {
	f.Add("# Triage\n66 sites in\n2 files, 16 real (24%). 1 of 2 hits were real", true)
	f.Fuzz(func(t *testing.T, text string, sweep bool) {
		if got := Ratios("Triage: 2 real of 9.\n\n"+text, sweep); len(got) == 0 || got[0] != (Ratio{Real: 2, Triaged: 9}) {
			t.Errorf("read %+v", got)
		}
	})
}
