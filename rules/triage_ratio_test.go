package rules

import (
	"testing"
)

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
