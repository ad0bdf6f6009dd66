package config

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/wiggum/wiggum/health"
)

func TestEncodingsChangeNothing(t *testing.T) {
	want := valid(t, everything)
	windows := strings.ReplaceAll(everything, "\n", "\r\n")
	same(t, valid(t, "\uFEFF"+windows), want)
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			text, err := unicode.UTF16(order, mark).NewEncoder().String(windows)
			if err != nil {
				t.Fatal(err)
			}
			same(t, valid(t, text), want)
		}
	}
}

func TestSpellingsThatMeanTheSame(t *testing.T) {
	for _, spellings := range [][]string{
		{"mode: observe", "mode: Observe", "mode:\t' OBSERVE '", "---\nmode: observe\n...\n", "---\n---\nmode: observe\n---\n", `{"mode": "observe"}`},
		{"system_pause_threshold: 0.25", `system_pause_threshold: "0.25"`, "system_pause_threshold: 25%", "system_pause_threshold: 25 %", "system_pause_threshold: .25"},
		{"merge: {auto: true}", "merge: {auto: yes}", "merge: {auto: On}", `merge: {auto: "TRUE"}`},
		{"rules: {gate: {level: off}}", "rules: {gate: {level: OFF}}", "rules: {gate: {level: false}}"},
		{"verdicts: {iterations: 12}", "verdicts: {iterations: '12'}", "verdicts: {iterations: 12.0}", "verdicts: {iterations: 012}"},
		{"maintainers: [octocat]", "maintainers: ['@octocat']", "maintainers:\n  - octocat\n  -\n"},
		{"paths: {docs: ['site/**']}", "paths: {docs: [site/]}", "paths: {docs: [./site/**]}", "paths: {docs: [/site/]}"},
		{"required_checks: [test]", "required_checks: [{name: test}]"},
		{
			"components: {a: {notify: no, suspension_hours: 1}, b: {notify: no, suspension_hours: 2}}",
			"components: {a: &a {notify: no, suspension_hours: 1}, b: {suspension_hours: 2, <<: *a}}",
			"components: {a: &a {notify: &n no, suspension_hours: 1}, b: {<<: [{suspension_hours: 2}, *a], notify: *n}}",
		},
	} {
		want := valid(t, spellings[0])
		for _, spelling := range spellings[1:] {
			t.Run(spelling, func(t *testing.T) { same(t, valid(t, spelling), want) })
		}
	}
}

func TestSayingNothingGivesTheDefaults(t *testing.T) {
	for _, text := range []string{"", "# later\n", "---\n", "{}", "~", "mode:\ncomponents:\nextends:\nrules: {checks: null}\nevidence: {artifacts: ~}"} {
		same(t, valid(t, text), health.DefaultPolicy())
	}
}

func TestAnEmptyMappingTurnsTheBuiltInComponentsOff(t *testing.T) {
	if policy := valid(t, "components: {}"); policy.BuiltIn || len(policy.Components) > 0 {
		t.Errorf("got %+v", policy.Components)
	}
}

func TestAWrittenKeyBeatsThePresetWhereverItStands(t *testing.T) {
	const preset, key = "preset: strict\n", "rules: {linked-issue: {require: false}}\n"
	want := map[string]bool{"file-list": true, "triage-ratio": true, "linked-issue": false, "positive-control": true}
	same(t, valid(t, preset+key).Rules.Require, want)
	same(t, valid(t, key+preset).Rules.Require, want)
}
