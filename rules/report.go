package rules

import (
	"cmp"
	"strconv"

	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// report gathers one rule's findings.
type report struct {
	Result
	seen map[string]int
}

// block adds a blocking finding, which the author must cure unless it names someone else.
// content is what was found, without its line: the id changes with it, and a waiver lapses.
func (r *report) block(content string, finding Finding) { r.add(Block, content, finding) }

// note adds a finding that does not block.
func (r *report) note(content string, finding Finding) { r.add(Note, content, finding) }

// skip says why the rule cannot apply here.
func (r *report) skip(why string) { r.Skipped = why }

// hit counts a candidate that was examined, whether or not it became a finding.
func (r *report) hit() { r.Hits++ }

func (r *report) add(level Level, content string, finding Finding) {
	if r.seen == nil {
		r.seen = map[string]int{}
	}
	// Findings that read alike are told apart by their order.
	key := finding.Path + "\x00" + content
	if r.seen[key]++; r.seen[key] > 1 {
		content += "\x00" + strconv.Itoa(r.seen[key])
	}
	finding.ID = FindingID(r.Rule, finding.Path, content)
	finding.Rule, finding.Level = r.Rule, level
	finding.Next = cmp.Or(finding.Next, Author)
	r.Findings = append(r.Findings, finding)
}

// gap is something that a rule needed and could not see.
type gap struct {
	sight Sight
	head  string // a waiver of a gap holds for one commit
	path  string
	why   string
}

// unseen adds the finding that keeps a gap from passing.
func (r *report) unseen(g gap) {
	finding := Finding{
		Path: g.path, Unknown: true, Blameless: true, Next: Wait,
		Message: cmp.Or(g.why, "Part of this pull request could not be read."),
		Fix:     "Nothing yet: wiggum looks again at the next event or sweep.",
	}
	if g.sight == Unknowable {
		finding.Next = Human
		finding.Fix = "Remove the cause, or have a maintainer look at it and waive this finding for this commit."
	}
	r.block(g.head+finding.Message, finding)
}

// see returns a fact's value if it was seen in full. Otherwise it records why not: as an unknown
// finding, or as a skip where the fact does not exist here.
func see[T any](p *pull, r *report, fact Fact[T]) (T, bool) {
	switch fact.Sight {
	case Seen:
		return fact.Value, true
	case Unavailable:
		r.skip(fact.Why)
	case Unknown, Unknowable:
		r.unseen(gap{sight: fact.Sight, head: p.HeadSHA, why: fact.Why})
	}
	return fact.Value, false
}

// diffGaps lists what is missing from the commits and the diff.
func diffGaps(p *pull) []gap {
	var gaps []gap
	if p.Files.Sight != Seen {
		gaps = append(gaps, gap{sight: p.Files.Sight, head: p.HeadSHA, why: p.Files.Why})
	}
	if p.Commits.Sight != Seen {
		gaps = append(gaps, gap{sight: p.Commits.Sight, head: p.HeadSHA, why: p.Commits.Why})
	}
	for _, file := range p.Files.Value {
		if file.Unread != "" && !p.leavesOut(file.Path) {
			gaps = append(gaps, gap{sight: Unknowable, head: p.HeadSHA, path: file.Path, why: file.Unread})
		}
	}
	return gaps
}

// leavesOut reports whether the policy says that nobody need read a file: it is listed as generated,
// or it is a lock file or a generated one that `file-list` ignores.
func (p *pull) leavesOut(file string) bool {
	return glob.MatchAny(p.paths.Generated, file) ||
		(source.IsLock(file) || p.paths.IsGenerated(file)) && glob.MatchAny(p.options.FileList.Ignore, file)
}

// teller lets a rule's own package report.
type teller struct {
	*report
	head string
}

func (p *pull) teller(r *report) tell.Report { return teller{r, p.HeadSHA} }

func (t teller) Block(content string, f tell.Finding) { t.block(content, told(f)) }
func (t teller) Note(content string, f tell.Finding)  { t.note(content, told(f)) }
func (t teller) Hit(n int)                            { t.Hits += n }
func (t teller) Unseen(path, why string) {
	t.unseen(gap{sight: Unknowable, head: t.head, path: path, why: why})
}

func told(f tell.Finding) Finding {
	finding := Finding{Path: f.Path, Line: f.Line, Message: f.Message, Fix: f.Fix}
	if f.ForPerson {
		finding.Next = Human
	}
	return finding
}
