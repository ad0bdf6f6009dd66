package render

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the golden verdicts")

func clean() health.Result {
	return health.Result{
		Schema: 1, Verdict: health.Proceed, Confidence: 0.95, Next: rules.Merge, Reason: "Every merge standard is met.",
		HeadSHA: "3fa2c1d9e8b7a6f5e4d3c2b1a0f9e8d7c6b5a4f3", Component: "claude", ComponentStatus: health.Active,
		FilesChecked: []string{"cart.py", "notes/plan.md"}, Hits: 4,
		Rules: map[string]health.Standing{
			"checks": health.Passed, "no-reruns": health.Passed, "statistics": health.Skipped, "gate": health.Skipped, "reflex": health.Skipped,
		},
		Skips: map[string]string{"statistics": "it is off in the policy", "reflex": "it is off in the policy", "gate": "the policy names no gate"},
	}
}

func held(verdict health.Verdict, next rules.Next, reason string, findings ...rules.Finding) health.Result {
	result := clean()
	result.Verdict, result.Next, result.Reason, result.Findings = verdict, next, reason, findings
	return result
}

func finding(rule string, level rules.Level, next rules.Next, path string, line int, message, fix string) rules.Finding {
	return rules.Finding{ID: rules.FindingID(rule, path, message), Rule: rule, Level: level, Next: next, Path: path, Line: line, Message: message, Fix: fix}
}

func rider(path string) rules.Finding {
	return finding("file-list", rules.Block, rules.Author, path, 1,
		"This new file of 60 lines is not mentioned, and nothing else in the change uses it.", "Name it in the description, or remove it.")
}

func examples() map[string]health.Result {
	running := finding("checks", rules.Block, rules.Wait, "", 0, "`e2e` is still running.", "Nothing yet.")
	blocked := held(health.Pause, rules.Author, "Two merge standards are not met.",
		rider("notes/plan.md"),
		finding("no-quarantine", rules.Block, rules.Author, "tests/test_cart.py", 14, "`@pytest.mark.skip` turns off `test_total`.", "Remove the skip and mend the test."),
		running,
		finding("parked-work", rules.Note, rules.Author, "cart.py", 9, "A new TODO names no issue.", "File an issue and name it here."),
		finding("linked-issue", rules.Waived, rules.Author, "", 0, "Issue #99 does not exist.", "Correct the number."),
	)
	observing := held(health.Pause, rules.Author, rider("").Message, rider("notes/plan.md"))
	observing.Observing = true
	abort := held(health.Abort, rules.Human, "The reflex vetoed this change.",
		finding("reflex", rules.Block, rules.Human, "deploy.sh", 3, "This line removes a system directory.", "Remove the line."))
	abort.Escalation = &health.Escalation{
		Recommended: health.Option{Action: "Close the pull request.", Cost: "The work must be done again."},
		Alternative: health.Option{Action: "Read the line, then comment `/wiggum waive reflex REASON`.", Cost: "You vouch for a command that can wipe a machine."},
		Why:         "A veto is rarely a false alarm.",
	}
	loop := finding("loop-health", rules.Block, rules.Author, "", 0, "The same error came back 3 times in a row.", "Start again from the base.")
	reset := held(health.Reset, rules.Author, loop.Message+" (And 1 more.)", rider("notes/plan.md"), loop)
	switchMode := held(health.SwitchMode, rules.Author, "15 iterations have passed with no commit.")
	unknown := held(health.Pause, rules.Wait, "CI has not finished.", running)
	unknown.Rules["checks"] = health.Unseen
	return map[string]health.Result{
		"clean": clean(), "blocked": blocked, "observing": observing, "abort": abort, "reset": reset, "switch-mode": switchMode, "waiting": unknown,
	}
}

// TestGoldenVerdicts holds each rendering to its file. Run with -rewrite to accept a change.
func TestGoldenVerdicts(t *testing.T) {
	for name, result := range examples() {
		t.Run(name, func(t *testing.T) {
			for extension, got := range map[string]string{
				".md":  Comment(result),
				".txt": Description(result) + "\n\n" + terminal(t, result, false),
			} {
				path := filepath.Join("testdata", "verdicts", name+extension)
				if *rewrite {
					if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
						t.Fatal(err)
					}
				}
				want, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				if got != string(want) {
					t.Errorf("%s differs; got:\n%s", path, got)
				}
			}
		})
	}
}

func terminal(t *testing.T, result health.Result, colour bool) string {
	t.Helper()
	var out strings.Builder
	if err := Terminal(&out, result, colour); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
