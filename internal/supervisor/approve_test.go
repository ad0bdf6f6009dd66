package supervisor

import (
	"testing"

	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

const reserving = lanes + "rules: {boundaries: {reserved: ['billing/**']}}\n"

func (w *world) reaching(author string) *sandbox.Pull {
	pull := w.open(sandbox.PullSpec{Author: author, Files: sandbox.Files{"billing/fee.py": "FEE = 1\n"}})
	pull.Run(sandbox.Pass("test"))
	return pull
}

func TestAnApprovalHoldsUntilTheBoundaryMovesAgain(t *testing.T) {
	everyWay(t, reserving, func(w *world) {
		pull := w.reaching(agent)
		pull.Comment(sandbox.Maintainer, "/wiggum approve")
		w.asks(pull, rules.Human, "reserves")
		w.lastReply(pull.Issue, "was asking for a person when you wrote")
		w.say(pull.Issue, "/wiggum approve")
		w.expect(pull, state.Green)
		pull.Push("Elsewhere", sandbox.Files{"tax.py": "RATE = 2\n"})
		pull.Run(sandbox.Pass("test"))
		w.asks(pull, rules.Merge, "")
		pull.Push("Further", sandbox.Files{"billing/fee.py": "FEE = 9\n"})
		pull.Run(sandbox.Pass("test"))
		w.asks(pull, rules.Human, "reserves")
		pull.Close(agent)
		w.send(pull.Event("closed"))
		w.logged()
	})
}

func TestOnlyAMaintainersStandingReviewApproves(t *testing.T) {
	everyWay(t, reserving+"maintainers: ["+sandbox.Maintainer+"]\n", func(w *world) {
		pull := w.reaching(agent)
		w.asks(pull, rules.Human, "reserves")
		pull.Review("erin", sandbox.Approved, "")
		w.asks(pull, rules.Human, "reserves")
		review := pull.Review(sandbox.Maintainer, sandbox.Approved, "")
		w.asks(pull, rules.Merge, "")
		review.Dismiss(sandbox.Maintainer)
		w.asks(pull, rules.Human, "reserves")
	})
}

func TestAnApprovalClearsNothingThatIsTheAuthors(t *testing.T) {
	w := newWorld(t, reserving)
	pull := w.open(sandbox.PullSpec{Files: sandbox.Files{"billing/fee.py": "FEE = 1\n", "notes/plan.md": rider}})
	pull.Run(sandbox.Pass("test"))
	w.judge(pull)
	w.say(pull.Issue, "/wiggum approve")
	w.asks(pull, rules.Author, "notes/plan.md")
}

func TestAMaintainersOwnBoundaryIsANote(t *testing.T) {
	everyWay(t, reserving, func(w *world) {
		w.asks(w.reaching(sandbox.Maintainer), rules.Merge, "")
		w.asks(w.reaching("visitor"), rules.Human, "reserves")
	})
}
