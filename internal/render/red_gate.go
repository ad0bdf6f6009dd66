package render

import (
	"fmt"
	"strings"

	"github.com/wiggum/wiggum/rules"
)

// RedGate is what the issue of a red gate tells.
type RedGate struct {
	Checks []rules.GateCheck // the red ones
	Green  string            // the last commit on which they passed, or ""
	// Suspects were merged between green and red, and Later since.
	Suspects, Later []int
	// Reverting is whether wiggum is opening the revert of the one suspect.
	Reverting bool
}

// Markdown words the issue.
func (g RedGate) Markdown() string {
	var out strings.Builder
	out.WriteString("The gate is red on the default branch.\n\n")
	for _, check := range g.Checks {
		out.WriteString("- " + Sentence(failed(check)) + "\n")
	}
	switch {
	case g.Green == "":
		out.WriteString("\nNo green result is in sight, so no merge can be named as the cause.\n")
	case len(g.Suspects) == 0:
		fmt.Fprintf(&out, "\nIt was last green on %s, and no pull request was merged between that and the failure.\n", g.Green)
	default:
		fmt.Fprintf(&out, "\nIt was last green on %s. Merged between that and the failure:\n\n%s", g.Green, pullItems(g.Suspects))
	}
	if len(g.Later) > 0 {
		out.WriteString("\nMerged after the failure:\n\n" + pullItems(g.Later))
	}
	switch {
	case g.Reverting:
		fmt.Fprintf(&out, "\nI am opening the revert of #%d, and will link it there. Merge that, or a fix labelled `repair`.", g.Suspects[0])
	case len(g.Suspects) > 0:
		out.WriteString("\nComment `/wiggum revert REASON` on the one that broke it, or merge a fix labelled `repair`.")
	default:
		out.WriteString("\nRun it again if the cause lay outside the code, or merge a fix labelled `repair`.")
	}
	return out.String() + " This issue closes when the gate is green."
}

// News is the gist, for a notice that links the issue.
func (g RedGate) News() []Line {
	lines := []Line{{Text: "the gate is red, so nothing merges but its repair."}}
	for _, check := range g.Checks[:min(len(g.Checks), maxListed)] {
		lines = append(lines, Line{Text: failed(check)})
	}
	for _, number := range g.Suspects[:min(len(g.Suspects), maxListed)] {
		lines = append(lines, Line{Pull: number, Text: "was merged between green and red."})
	}
	return lines
}

// UnknownGate tells of checks that have long had no result.
func UnknownGate(checks []rules.GateCheck) []Line {
	var lines []Line
	for _, check := range checks[:min(len(checks), maxListed)] {
		lines = append(lines, Line{Text: "The gate check " + rules.Code(check.Name) + " has no finished result on the default branch."})
	}
	return append(lines, Line{Text: "Every pull request waits for that. Run its workflow there, or correct `gate.checks` in a pull request labelled `repair`."})
}

func failed(check rules.GateCheck) string {
	return fmt.Sprintf("%s failed %s.", rules.Code(check.Name), check.Detail)
}

func pullItems(numbers []int) string {
	var items strings.Builder
	for _, number := range numbers {
		fmt.Fprintf(&items, "- #%d\n", number)
	}
	return items.String()
}

// Reverted is a pull request that is being taken back.
type Reverted struct {
	Repo   string
	Number int
	Title  string
	By     string // empty if the policy asked for it
	Reason string
	Paths  []string // that the revert changes
}

// Revert words a revert's description. It lists the files, since the revert is judged like any other pull request.
func Revert(r Reverted) string {
	const longestList = 50_000
	why := r.Reason + " The policy has `gate.on_red: revert`."
	if r.By != "" {
		why = fmt.Sprintf("%s asked for it: %s.", rules.Code(r.By), rules.Code(r.Reason))
	}
	body := fmt.Sprintf("Reverts %s#%d\n\n%s", r.Repo, r.Number, Sentence("This takes back "+rules.Code(r.Title)+". "+why))
	var list strings.Builder
	for _, path := range r.Paths {
		list.WriteString("\n- " + rules.Code(path))
	}
	if list.Len() > longestList {
		return body
	}
	return body + "\n\n## Files changed\n" + list.String()
}
