// Package replay shows what wiggum would have held of a repository's merged work.
package replay

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/read/policyfile"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/read/secret"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/internal/read/workflow"
	"github.com/wiggum/wiggum/internal/supervisor/local"
	"github.com/wiggum/wiggum/rules"
	"github.com/wiggum/wiggum/rules/reflex"
)

// Report is the verdict on each of a run of changes.
type Report struct {
	Total int         `json:"total"`
	Held  int         `json:"held"`
	Asked int         `json:"asked"` // those of the held that only needed a maintainer's approval
	Rules []RuleCount `json:"rules"` // those that found anything, most held first
	Pulls []Pull      `json:"pulls"` // newest first
}

// RuleCount is how many changes a rule held, and of how many more it had a note.
type RuleCount struct {
	Rule  string `json:"rule"`
	Held  int    `json:"held"`
	Noted int    `json:"noted"`
}

// Pull is one merged change, judged as a pull request.
type Pull struct {
	SHA      string          `json:"sha"`
	Date     string          `json:"date"`
	Title    string          `json:"title"`
	Verdict  health.Verdict  `json:"verdict"`
	Next     rules.Next      `json:"next"`
	Findings []rules.Finding `json:"findings"`
}

// History is the latest changes of a branch, with the policy to judge them by.
type History struct {
	Commits []gitrepo.Commit // newest first; each has a parent
	Policy  health.Policy
	Notes   []string // for the user

	clone local.Clone
}

// Read lists the last changes along a ref's first parents. They are judged by the policy at that ref,
// since the question is what today's policy would have done.
func Read(ctx context.Context, clone local.Clone, ref string, last int) (*History, error) {
	head, err := clone.Repo.Resolve(ref)
	if err != nil {
		return nil, err
	}
	loaded, err := clone.Policy(ctx, head.SHA)
	if err != nil {
		return nil, err
	}
	h := &History{Policy: loaded.Policy, Notes: loaded.Notes, clone: clone}
	if h.Commits, err = clone.Repo.FirstParents(ctx, head.SHA, last); err != nil {
		return nil, err
	}
	if oldest := len(h.Commits) - 1; oldest >= 0 && len(h.Commits[oldest].Parents) == 0 {
		h.Commits = h.Commits[:oldest]
		note := "The first commit is left out, since it has no parent to be compared with."
		if clone.Repo.Shallow() {
			note = "This clone is shallow, so the replay stops at its edge; `git fetch --unshallow` brings the rest."
		}
		h.Notes = append(h.Notes, note)
	}
	return h, nil
}

// Facts reads a commit as a pull request against its first parent.
func (h *History) Facts(ctx context.Context, commit gitrepo.Commit) (rules.Facts, error) {
	facts := rules.Facts{Title: title(commit), Author: commit.Author, HeadSHA: commit.SHA, TreeSHA: commit.Tree}
	if len(commit.Parents) == 1 {
		facts.Commits = rules.Known([]rules.Commit{commit.Commit})
	}
	facts, err := h.clone.Collect(ctx, commit.Parents[0], facts, h.Policy.Rules)
	if err == nil || ctx.Err() != nil {
		return facts, ctx.Err()
	}
	// One change that the clone lacks part of is held as unseen, and does not end the replay.
	why := "This change could not be read: " + rules.Code(err.Error())
	facts.Files, facts.Commits = rules.Fact[[]rules.File]{Sight: rules.Unknowable, Why: why}, rules.Known([]rules.Commit{commit.Commit})
	return facts, nil
}

// title is a commit's subject, or the pull request's title where GitHub put that under its own subject.
func title(commit gitrepo.Commit) string {
	subject, rest, _ := strings.Cut(commit.Message, "\n")
	var number int
	if _, err := fmt.Sscanf(subject, "Merge pull request #%d", &number); err == nil && rest != "" {
		first, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
		return fmt.Sprintf("%s (#%d)", strings.TrimSpace(first), number)
	}
	return strings.TrimSpace(subject)
}

// Judge judges every change, several at a time, and tells progress how many are done.
func (h *History) Judge(ctx context.Context, now time.Time, progress func(done, total int)) (Report, error) {
	pulls := make([]Pull, len(h.Commits))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0)+1, 8))
	var mu sync.Mutex
	done := 0
	for i, commit := range h.Commits {
		group.Go(func() error {
			facts, err := h.Facts(ctx, commit)
			if err != nil {
				return err
			}
			result := h.judge(facts, now)
			pulls[i] = Pull{
				SHA: commit.SHA, Date: commit.Date, Title: reflex.Redact(secret.Withhold(facts.Title)),
				Verdict: result.Verdict, Next: result.Next, Findings: result.Findings,
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			progress(done, len(pulls))
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	return tally(pulls), nil
}

// judge waives what stands against wiggum's own files in the change that brings them, which it never judged.
func (h *History) judge(facts rules.Facts, now time.Time) health.Result {
	result, _ := health.Judge(facts, h.Policy, health.State{}, now)
	if !slices.ContainsFunc(facts.Files.Value, func(f rules.File) bool { return f.Change == rules.Added && isOwnFile(f.Path) }) {
		return result
	}
	waivers := map[string]health.Waiver{}
	for _, finding := range result.Findings {
		isAboutSetUp := finding.Rule == rulespec.FileList || needsApproval(finding)
		if isAboutSetUp && (isOwnFile(finding.Path) || source.IsInstruction(finding.Path)) {
			waivers[finding.ID] = health.Waiver{}
		}
	}
	result, _ = health.Judge(facts, h.Policy, health.State{Memory: health.Memory{Waivers: waivers}}, now)
	return result
}

func isOwnFile(path string) bool {
	return policyfile.Is(path) || source.IsWorkflow(path) && workflow.IsOwnPath(path)
}

func needsApproval(f rules.Finding) bool {
	return (f.Rule == rulespec.Boundaries || f.Rule == rulespec.Policy) && f.Next == rules.Human
}

func tally(pulls []Pull) Report {
	report := Report{Total: len(pulls), Pulls: pulls, Rules: []RuleCount{}}
	counts := map[string]RuleCount{}
	for _, pull := range pulls {
		if pull.Held() {
			report.Held++
		}
		if pull.onlyAsks() {
			report.Asked++
		}
		blocks := map[string]bool{}
		for _, finding := range pull.Findings {
			blocks[finding.Rule] = blocks[finding.Rule] || finding.Level == rules.Block
		}
		for rule, held := range blocks {
			count := counts[rule]
			if count.Rule = rule; held {
				count.Held++
			} else {
				count.Noted++
			}
			counts[rule] = count
		}
	}
	for _, count := range counts {
		report.Rules = append(report.Rules, count)
	}
	slices.SortFunc(report.Rules, func(a, b RuleCount) int { return cmp.Or(b.Held-a.Held, b.Noted-a.Noted, cmp.Compare(a.Rule, b.Rule)) })
	return report
}

// Held reports whether the change would not have merged as it was.
func (p Pull) Held() bool { return p.Verdict != health.Proceed }

func (p Pull) onlyAsks() bool {
	return p.Held() && !slices.ContainsFunc(p.Reasons(), func(f rules.Finding) bool { return !needsApproval(f) })
}

// Short is the commit's abbreviated id.
func (p Pull) Short() string { return p.SHA[:9] }

// Reasons lists the findings that held the change.
func (p Pull) Reasons() []rules.Finding {
	return slices.DeleteFunc(slices.Clone(p.Findings), func(f rules.Finding) bool { return f.Level != rules.Block })
}

// Headline sums the report up in a sentence.
func (r Report) Headline() string {
	if r.Total == 0 {
		return "There is no merged change to replay."
	}
	noun := "changes"
	if r.Total == 1 {
		noun = "change"
	}
	held := fmt.Sprintf("wiggum would have held %d of %d %s (%.1f%%)", r.Held, r.Total, noun, 100*float64(r.Held)/float64(r.Total))
	if r.Asked > 0 {
		return fmt.Sprintf("%s, %d of them only for a maintainer's approval.", held, r.Asked)
	}
	return held + "."
}
