package supervisor

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/rules"
)

// A dealer makes up a repository around one pull request.
type dealer struct {
	*world
	*rand.Rand
	pull *sandbox.Pull
}

func pick[T any](d *dealer, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *dealer) job(name string) sandbox.Job {
	return sandbox.Job{Name: name, Conclusion: pick(d, "success", "success", "success", "failure", "cancelled", "skipped"), Log: "Error: " + name}
}

func (d *dealer) person() string {
	return pick(d, sandbox.Maintainer, "passerby", "reviewer[bot]", agent)
}

func (d *dealer) workflow(n int) sandbox.RunSpec {
	return sandbox.RunSpec{Workflow: fmt.Sprint("Flow", n), Jobs: []sandbox.Job{d.job(fmt.Sprint("job", n))}}
}

// A growth adds one more of something that GraphQL reads a page of.
type growth struct {
	name  string
	pages []int // the sizes at which the source changes its way
	add   func(d *dealer, n int)
}

var growths = []growth{
	{"commits", []int{10, 100}, func(d *dealer, n int) {
		if d.pull.Push("Go on", sandbox.Files{"step.py": fmt.Sprintln("STEP =", n)}); n < 12 {
			d.pull.Run(d.job("test"))
		}
	}},
	{"comments", []int{100}, func(d *dealer, n int) { d.pull.Comment(d.person(), fmt.Sprint("Thought ", n)) }},
	{"reviews", []int{100}, func(d *dealer, _ int) {
		d.pull.Review(pick(d, sandbox.Maintainer, "passerby"), pick(d, "APPROVED", "CHANGES_REQUESTED", "COMMENTED"), "Read it.")
	}},
	{"labels", []int{100}, func(d *dealer, n int) { d.pull.AddLabel(d.person(), fmt.Sprint("area-", n)) }},
	{"label events", []int{50}, func(d *dealer, _ int) { d.pull.AddLabel(d.person(), "hold"); d.pull.RemoveLabel(d.person(), "hold") }},
	{"workflows", []int{25, 100}, func(d *dealer, n int) { d.pull.RunWorkflow(d.workflow(n)) }},
	{"check runs", []int{100}, func(d *dealer, n int) {
		d.repo.AddCheck(d.pull.Head(), sandbox.Check{Name: fmt.Sprint("scan", n), Conclusion: pick(d, "success", "neutral", "failure")})
	}},
	{"statuses", []int{100}, func(d *dealer, n int) {
		d.repo.AddStatus(d.pull.Head(), sandbox.Status{Context: fmt.Sprint("ci/", n/2), State: pick(d, "success", "failure", "pending")})
	}},
	{"closing references", []int{50}, func(d *dealer, _ int) {
		d.pull.SetBody(fmt.Sprint(d.pull.Spec().Body, "\nFixes #", d.repo.OpenIssue(sandbox.IssueSpec{Title: "Rates"}).Number))
	}},
	{"newer pull requests", []int{10, 200}, func(d *dealer, _ int) { d.open(sandbox.PullSpec{Files: sandbox.Files{"cart.py": "total = 2\n"}}) }},
	{"commits on the default branch", []int{7, 10, 100}, func(d *dealer, n int) {
		d.repo.Commit(sandbox.DefaultBranch, "Bump", sandbox.Files{"VERSION": fmt.Sprint(n)})
	}},
	{"workflows on the default branch", []int{6, 100}, func(d *dealer, n int) { d.repo.RunWorkflow(sandbox.DefaultBranch, d.workflow(n)) }},
}

// events happen to a pull request in any order.
var events = []func(*dealer){
	func(d *dealer) { d.pull.Run(d.job("test"), d.job("lint")).Upload("test-results", junit(1+d.IntN(5))) },
	func(d *dealer) { d.pull.Run(sandbox.Fail("test")).Rerun(d.job("test")) },
	func(d *dealer) { d.pull.Run(sandbox.Running("test")) },
	func(d *dealer) { d.pull.RunWorkflow(sandbox.RunSpec{Workflow: "Audit", Conclusion: "action_required"}) },
	func(d *dealer) { d.pull.Amend(fmt.Sprint("Say it again, ", d.Int())) },
	func(d *dealer) {
		d.pull.Push("Skip", sandbox.Files{"test_cart.py": "@pytest.mark.skip\ndef test_total():\n    assert total\n"})
	},
	func(d *dealer) { d.pull.Push("Plan", sandbox.Files{"notes/plan.md": rider}) },
	func(d *dealer) { d.pull.Review(sandbox.Maintainer, "CHANGES_REQUESTED", "No.").Dismiss(d.person()) },
	func(d *dealer) { d.pull.SetDraft(d.IntN(2) == 0) },
	func(d *dealer) { d.smoke(d.job("smoke")) },
	func(d *dealer) { d.judge(d.pull) },
}

// deal opens a pull request after some older ones, and lets a few things happen to it.
func deal(t *testing.T, seed uint64, older int) *dealer {
	d := &dealer{world: newWorld(t, gated), Rand: rand.New(rand.NewPCG(seed, 0))}
	d.hub.LiftQuotas()
	d.smoke(sandbox.Pass("smoke")).Upload("test-results", junit(3))
	for range older {
		d.open(sandbox.PullSpec{Files: sandbox.Files{"cart.py": "total = 3\n"}})
	}
	d.pull = d.open(sandbox.PullSpec{
		Author: pick(d, agent, "Copilot", "contributor"), Fork: d.IntN(5) == 0, Body: pick(d, "", "Fixes #9999", "Adds tests."),
		Files: sandbox.Files{"cart.py": "total = 1\n"},
	})
	for range d.IntN(6) {
		d.hub.Advance(time.Minute)
		pick(d, events...)(d)
	}
	return d
}

// seenBy returns the facts and the verdict as one source gives them.
func (d *dealer) seenBy(mode sandbox.GraphQLMode) string {
	d.hub.SetGraphQL(mode)
	d.hub.ResetRequests()
	_, judged, err := d.supervisor().look(d.Context(), d.pull.Number, false)
	d.must(err)
	if (d.points() > 0) != (mode == sandbox.GraphQLServed) {
		d.Fatalf("%d points were spent in mode %d", d.points(), mode)
	}
	data, err := json.MarshalIndent(struct {
		rules.Facts
		Texts, Issues string // in place of the maps, whose keys JSON cannot hold
		Result        health.Result
		Comments      int
	}{judged.Facts, fmt.Sprint(judged.Facts.Texts), fmt.Sprint(judged.Facts.Issues), judged.Result, len(judged.Comments)}, "", " ")
	d.must(err)
	return string(data)
}

func (d *dealer) compareSources(when string) {
	byREST, byGraphQL := d.seenBy(sandbox.GraphQLAbsent), d.seenBy(sandbox.GraphQLServed)
	if byREST != byGraphQL {
		d.Fatalf("%s:\n%s", when, diff.Diff("REST", []byte(byREST), "GraphQL", []byte(byGraphQL)))
	}
}

func TestBothSourcesGiveTheSameFacts(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			d := deal(t, seed, int(seed%7))
			d.compareSources("while it is open")
			d.pull.Close(d.person())
			d.compareSources("once it is closed")
		})
	}
}

func TestBothSourcesGiveTheSameFactsPastEveryPage(t *testing.T) {
	for seed, growth := range growths {
		t.Run(growth.name, func(t *testing.T) {
			t.Parallel()
			d, n := deal(t, uint64(100+seed), 2), 0
			for _, page := range growth.pages {
				for _, size := range []int{page - 1, page + 1} {
					for ; n < size; n++ {
						growth.add(d, n)
					}
					d.compareSources(fmt.Sprint("with ", size, " more"))
				}
			}
		})
	}
	t.Run("older pull requests", func(t *testing.T) {
		t.Parallel()
		d := deal(t, 99, 105)
		d.pulls[104].Push("Spread", manyFiles(101))
		d.compareSources("as the newest")
		for range 100 {
			d.open(sandbox.PullSpec{})
		}
		d.compareSources("between the two ends of the list")
	})
	t.Run("files", func(t *testing.T) {
		t.Parallel()
		d, files := deal(t, 98, 0), manyFiles(101)
		files["test_large.py"] = strings.Repeat("def test_more():\n    assert total\n", 16_000) // GraphQL cuts it short.
		files["test_latin.py"] = "# caf\xe9\ndef test_menu():\n    assert total\n"
		d.pull.Push("Spread", files)
		for path := range files {
			d.repo.OmitPatch(path)
		}
		d.compareSources("with no patches")
	})
}

func manyFiles(count int) sandbox.Files {
	files := sandbox.Files{}
	for n := range count {
		files[fmt.Sprintf("codes/code%d.py", n)] = fmt.Sprintln("CODE =", n)
	}
	return files
}
