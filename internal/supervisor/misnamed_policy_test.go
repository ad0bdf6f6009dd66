package supervisor

import (
	"strings"
	"testing"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/rules"
)

func TestAMisnamedPolicyHoldsAllButItsRepair(t *testing.T) {
	const policy = "required_checks: [test]\n"
	for name, asApp := range map[string]bool{"amygdala.yaml": false, ".github/Amygdala.yml": true} {
		w := newWorld(t, policy)
		if asApp {
			w.asApp()
		}
		mistake := w.repo.OpenPull(sandbox.PullSpec{Title: "Move the policy", Files: sandbox.Files{"amygdala.yml": sandbox.Deleted, name: policy}})
		mistake.Run(sandbox.Pass("test"))
		if got := w.judge(mistake); got.Next != rules.Author || !strings.Contains(got.Findings[0].Message, "rename it") {
			t.Errorf("the move to %s got %+v", name, got)
		}
		mistake.Merge(sandbox.Maintainer)
		if got := w.judge(w.clean("")); got.Next != rules.Human || got.Observing || !strings.Contains(got.Findings[0].Message, name) {
			t.Errorf("under %s a clean change got %+v", name, got)
		}
		repair := w.repo.OpenPull(sandbox.PullSpec{Title: "Rename the policy", Files: sandbox.Files{name: sandbox.Deleted, "amygdala.yml": policy}})
		repair.Run(sandbox.Pass("test"))
		w.judge(repair)
		w.say(repair.Issue, "/wiggum waive policy it is the same file")
		if got := w.judge(repair); got.Verdict != health.Proceed {
			t.Errorf("the waived repair of %s got %+v", name, got)
		}
	}
}
