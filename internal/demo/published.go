package demo

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/rules"
)

const supervisorLog = "supervisor_log.jsonl"

// verdictOn reads the JSON in wiggum's comment, which must be about the head and agree with the check run.
func (s *stage) verdictOn(pull *sandbox.Pull) *health.Result {
	var result health.Result
	comment := strings.Join(s.commentsOn(pull.Issue), "\n")
	_, folded, _ := strings.Cut(comment, "```json\n")
	if err := json.NewDecoder(strings.NewReader(folded)).Decode(&result); err != nil {
		s.fail(fmt.Errorf("#%d has no comment with a verdict: %w", pull.Number, err))
	}
	check := s.repo.Check(pull.Head(), "wiggum")
	if result.HeadSHA != pull.Head() || (check.Conclusion == "success") != (result.Verdict == health.Proceed) {
		s.fail(fmt.Errorf("the comment on #%d says %s of %s, but the check on its head is %q", pull.Number, result.Verdict, result.HeadSHA, check.Conclusion))
	}
	s.verdicts[fmt.Sprintf("%02d-pull-%d-%s.md", len(s.verdicts)+1, pull.Number, result.Verdict)] = comment
	return &result
}

func (s *stage) commentsOn(issue *sandbox.Issue) []string {
	var bodies []string
	for _, comment := range issue.Comments() {
		if comment.Author == s.app.Login {
			bodies = append(bodies, comment.Body())
		}
	}
	return bodies
}

func (s *stage) newTransitions() []health.Transition {
	lines := slices.Collect(strings.Lines(s.repo.Files(ledger.BranchName)[supervisorLog]))
	transitions := make([]health.Transition, len(lines)-s.transitions)
	for i, line := range lines[s.transitions:] {
		s.fail(json.Unmarshal([]byte(line), &transitions[i]))
	}
	s.transitions = len(lines)
	return transitions
}

func (s *stage) newMerges() []int {
	var numbers []int
	for _, pull := range s.pulls {
		if pull.MergeCommit() != "" && !s.ended[pull.Number] {
			numbers, s.ended[pull.Number] = append(numbers, pull.Number), true
		}
	}
	return numbers
}

func (s *stage) newClosures() []Closure {
	var closures []Closure
	for _, issue := range s.repo.Issues() {
		if comments := s.commentsOn(issue); !issue.IsOpen() && !s.ended[issue.Number] && len(comments) > 0 {
			_, words, _ := strings.Cut(comments[len(comments)-1], "-->") // after its hidden marker
			closures, s.ended[issue.Number] = append(closures, Closure{issue.Number, strings.TrimSpace(words)}), true
		}
	}
	return closures
}

func blockingRules(result *health.Result) []string {
	var names []string
	for _, finding := range result.Findings {
		if finding.Level == rules.Block {
			names = append(names, finding.Rule)
		}
	}
	return names
}
