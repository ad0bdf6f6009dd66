package rules

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/rulespec"
)

func policy() Rule {
	return Rule{
		ID:      rulespec.Policy,
		Summary: "Leave amygdala.yml and the workflows that run wiggum to a person.",
		Blocks: []string{
			"Any change to `amygdala.yml` or `.github/amygdala.yml`, until a maintainer waives it. The waiver lapses when the change does.",
			"Any change to a workflow that runs wiggum, before or after: it uses an action of that name, or calls the program.",
			"A new policy that is invalid. That goes back to the author, with its line.",
		},
		Spec: rulespec.Spec{
			Needs: rulespec.Diff | rulespec.WholeFiles,
			Escalation: func(waive string) rulespec.Escalation {
				return rulespec.Escalation{
					Recommended: rulespec.Option{Action: "Read the change to what judges pull requests, and " + waive + ".", Cost: "A few minutes of your time."},
					Alternative: rulespec.Option{Action: "Have the author move that change to a pull request of its own.", Cost: "One more round of CI, and the same decision later."},
					Why:         "Only a person may change the rules, and such diffs are short.",
				}
			},
		},
		wants: policySources,
		check: checkPolicy,
	}
}

func isPolicyFile(file string) bool { return file == "amygdala.yml" || file == ".github/amygdala.yml" }

func (f File) touches(is func(string) bool) bool { return is(f.Path) || is(f.basePath()) }

func policySources(p *pull) []Source {
	var sources []Source
	for _, file := range p.Files.Value {
		if file.touches(isWorkflow) {
			sources = append(sources, file.wholeSources()...)
		}
	}
	if slices.ContainsFunc(p.Files.Value, func(file File) bool { return file.touches(isWorkflow) }) {
		sources = append(sources, ownAction)
	}
	return sources
}

// ownAction is what `uses: ./` runs.
var ownAction = Source{Path: "action.yml", Base: true}

var (
	namedWiggum   = pattern(`(?im)^name: *["']?wiggum\b`)
	usesOwnAction = pattern(`(?m)\buses: *["']?\./?["']?\s*($|[,}#])`)
)

// runsWiggum reports whether a changed workflow does, before or after.
func (p *pull) runsWiggum(r *report, file File) bool {
	if action := p.Texts[ownAction]; action.Sight == Seen && !namedWiggum().MatchString(action.Value) && p.neverMentionsWiggum(file) {
		return false
	}
	base, head, ok := p.bothSides(r, file)
	if runsWiggum(base) || runsWiggum(head) {
		return true
	}
	if !ok || !usesOwnAction().MatchString(base+"\n"+head) {
		return false
	}
	action, _ := p.text(r, ownAction) // It reports what it could not see.
	return namedWiggum().MatchString(action)
}

func checkPolicy(p *pull, r *report) {
	for _, problem := range p.PolicyProblems {
		r.block(problem.Message, Finding{
			Path: problem.Path, Line: problem.Line,
			Message: "This would leave the policy invalid. " + problem.Message,
			Fix:     "Correct it, and confirm with `wiggum validate`.",
		})
	}
	for _, file := range p.Files.Value {
		var subject string
		switch {
		case file.touches(isPolicyFile):
			if slices.ContainsFunc(p.PolicyProblems, func(problem Problem) bool { return problem.Path == file.Path }) {
				continue // A person is asked once it is valid.
			}
			subject = "the policy that pull requests are judged by"
		case file.touches(isWorkflow):
			if p.runsWiggum(r, file) {
				subject = "a workflow that runs wiggum"
			}
		default:
			continue
		}
		r.hit()
		if subject == "" {
			continue
		}
		verb := map[Change]string{Modified: "changes", Added: "adds", Removed: "deletes", Renamed: "renames"}[file.Change]
		r.block(p.fingerprint(file), Finding{
			Path: file.Path, Next: Human,
			Message: "This " + verb + " " + subject + ", which needs a person.",
			Fix:     "Have a maintainer read the change and comment `/wiggum waive policy REASON`, or leave the file as it was.",
		})
	}
}

// neverMentionsWiggum spares putting a long workflow's base together from its head and its diff.
func (p *pull) neverMentionsWiggum(file File) bool {
	head := p.Texts[Source{Path: file.Path}]
	if head.Sight != Seen || file.Binary || file.Unread != "" || mentionsWiggum(head.Value) {
		return false
	}
	for line := range file.removed() {
		if mentionsWiggum(line.Text) {
			return false
		}
	}
	return true
}

// fingerprint is text that changes whenever a file's change does. The context counts, since the same
// line means something else under another key; the line numbers do not.
func (p *pull) fingerprint(file File) string {
	var text strings.Builder
	text.WriteString(file.OldPath)
	if file.Binary || file.Unread != "" {
		text.WriteString(p.HeadSHA)
	}
	for line := range file.lines(func(Line) bool { return true }) {
		text.WriteString("\n" + string("?-+ "[min(1, line.Old)+2*min(1, line.New)]) + line.Text)
	}
	return text.String()
}
