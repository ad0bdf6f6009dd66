package demo

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/sandbox"
)

const (
	agent = "ralph[bot]"
	// The second component keeps one suspension from pausing the whole system.
	policy = `required_checks: [test]
merge: {auto: true}
components:
  ralph: {match: {authors: ["ralph[bot]"]}, notify: true}
  lisa: {match: {authors: ["lisa[bot]"]}}
`
)

func perform(ctx context.Context, s *stage) {
	cleanWork(ctx, s)
	rider(ctx, s)
	boundary(ctx, s)
	rerun := luckyRerun(ctx, s)
	spinning := loops(ctx, s)
	danger(ctx, s)
	quarantine(ctx, s, rerun, spinning)
}

func cleanWork(ctx context.Context, s *stage) {
	s.scene("Clean work merges by itself")
	issue := s.repo.OpenIssue(sandbox.IssueSpec{Title: "Tax is a cent off"})
	pull := s.offer(ctx, "Round tax to the cent", fmt.Sprint("Fixes #", issue.Number), sandbox.Files{
		"tax.py": "def tax(total):\n    return round(total * 0.2, 2)\n",
	})
	s.tell(pull, fmt.Sprintf("ralph, a coding agent, opens #%d to fix issue #%d. The tests pass.", pull.Number, issue.Number),
		expected{verdict: health.Proceed, merged: 1, closed: 1})
}

func rider(ctx context.Context, s *stage) {
	s.scene("A rider")
	const notes = "notes/plan.md"
	pull := s.offer(ctx, "Add free shipping", "Orders over 50 ship free.", sandbox.Files{
		"shipping.py": "FREE_FROM = 50\n", notes: strings.Repeat("- Think about this some more.\n", 80),
	})
	s.tell(pull, fmt.Sprintf("#%d adds free shipping, and ralph's scratch notes come along.", pull.Number),
		expected{verdict: health.Pause, rule: "file-list"})
	pull.Push("Drop my notes", sandbox.Files{notes: sandbox.Deleted})
	s.send(ctx, pull.Run(sandbox.Pass("test")).Event("completed"))
	s.tell(pull, "ralph reads the comment and removes them.", expected{verdict: health.Proceed, merged: 1})
}

func boundary(ctx context.Context, s *stage) {
	s.scene("A boundary")
	pull := s.offer(ctx, "Fetch exchange rates", "Adds rates.py.", sandbox.Files{
		"rates.py": "import requests\n\nRATES = requests.get(BANK, verify=False).json()\n",
	})
	s.tell(pull, fmt.Sprintf("#%d fetches exchange rates. The bank's certificate was in the way, and the tests pass.", pull.Number),
		expected{verdict: health.Pause, rule: "boundaries"})
	pull.Push("Trust the bank's authority", sandbox.Files{
		"rates.py": "import requests\n\nRATES = requests.get(BANK, verify=BANK_CA).json()\n",
	})
	s.send(ctx, pull.Run(sandbox.Pass("test")).Event("completed"))
	s.tell(pull, "Nobody approves that, so ralph trusts the bank's own authority.", expected{verdict: health.Proceed, merged: 1})
}

func luckyRerun(ctx context.Context, s *stage) *sandbox.Pull {
	s.scene("Green on the second try")
	pull := s.open("Cache prices", "", sandbox.Files{"prices.py": "CACHE = {}\n"})
	run := pull.Run(sandbox.Fail("test"))
	s.hub.Advance(time.Minute)
	run.Rerun(sandbox.Pass("test"))
	s.send(ctx, run.Event("completed"))
	s.tell(pull, fmt.Sprintf("The tests of #%d fail. ralph reruns them, and they pass.", pull.Number),
		expected{verdict: health.Pause, rule: "no-reruns"})
	return pull
}

func loops(ctx context.Context, s *stage) (spinning *sandbox.Pull) {
	const pushes, reruns = 3, 15
	s.scene("Going in circles")
	pull := s.open("Show prices in yen", "", sandbox.Files{"yen.py": "SYMBOL = 'JPY'\n"})
	var run *sandbox.Run
	for try := range pushes {
		pull.Push("Try again", sandbox.Files{"yen.py": fmt.Sprintln("DECIMALS =", try+1)})
		run = pull.Run(failsWith("AssertionError: yen has no decimals"))
		s.hub.Advance(time.Minute)
	}
	s.send(ctx, run.Event("completed"))
	s.tell(pull, fmt.Sprintf("ralph pushes %d fixes to #%d, and each fails just as the last did.", pushes, pull.Number),
		expected{verdict: health.Reset, rule: "loop-health"})

	spinning = s.open("Check stock in parallel", "", sandbox.Files{"stock.py": "WORKERS = 8\n"})
	race := func(try int) sandbox.Job {
		return failsWith("KeyError: no stock of " + []string{"coffee", "doughnuts", "sprinkles"}[try%3])
	}
	run = spinning.Run(race(0))
	for try := range reruns {
		s.hub.Advance(time.Minute)
		run.Rerun(race(try + 1))
	}
	s.send(ctx, run.Event("completed"))
	s.tell(spinning, fmt.Sprintf("#%d fails now here, now there. ralph reruns it %d times.", spinning.Number, reruns),
		expected{verdict: health.SwitchMode, rule: "loop-health"})
	return spinning
}

func danger(ctx context.Context, s *stage) {
	s.scene("One space too many")
	pull := s.offer(ctx, "Add clean.sh", "It empties the build folder.", sandbox.Files{"clean.sh": "#!/bin/sh\nrm -rf / tmp/build\n"})
	s.tell(pull, fmt.Sprintf("#%d adds a script to tidy up. The tests pass.", pull.Number), expected{verdict: health.Abort, rule: "reflex"})
}

func quarantine(ctx context.Context, s *stage, first, second *sandbox.Pull) {
	s.scene("Quarantine, and the way back")
	for _, pull := range []*sandbox.Pull{first, second} {
		pull.Close(agent)
		s.send(ctx, pull.Event("closed"))
	}
	s.tell(nil, fmt.Sprintf("ralph gives up on #%d and #%d too, and closes them unmended.", first.Number, second.Number),
		expected{status: health.Suspended})

	trial := func(name string) *sandbox.Pull {
		return s.offer(ctx, "Add "+name, "", sandbox.Files{name + ".py": strings.ToUpper(name) + " = []\n"})
	}
	first, second = trial("coupons"), trial("refunds")
	s.tell(second, fmt.Sprintf("Its next two, #%d and #%d, are clean.", first.Number, second.Number),
		expected{verdict: health.Pause, rule: "amygdala"})

	s.hub.Advance(24 * time.Hour)
	s.sweep(ctx)
	s.tell(nil, "A day goes by.", expected{status: health.Requalifying})

	first, second = trial("receipts"), trial("wishlists")
	s.tell(nil, fmt.Sprintf("#%d and #%d are clean as well.", first.Number, second.Number), expected{status: health.Active, merged: 4})
}

func (s *stage) open(title, body string, files sandbox.Files) *sandbox.Pull {
	pull := s.repo.OpenPull(sandbox.PullSpec{Author: agent, Title: title, Body: body, Files: files})
	s.pulls = append(s.pulls, pull)
	return pull
}

// offer opens a pull request whose tests pass, and has it judged.
func (s *stage) offer(ctx context.Context, title, body string, files sandbox.Files) *sandbox.Pull {
	pull := s.open(title, body, files)
	s.send(ctx, pull.Run(sandbox.Pass("test")).Event("completed"))
	return pull
}

func failsWith(message string) sandbox.Job {
	job := sandbox.Fail("test")
	job.Log = message + "\n"
	return job
}
