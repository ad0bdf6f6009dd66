package render

import (
	"fmt"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// Marker is the first line of wiggum's one comment on a pull request.
const Marker = "<!-- wiggum -->"

const (
	// maxComment is GitHub's limit on a comment and on a check run's summary, taken as bytes.
	maxComment = 65535
	// framing is room for the marker, the headings, the folds and the count of what was left out.
	framing = 2000
	// maxMessage bounds one message, so that the parts that are never dropped always fit.
	maxMessage = 1500
	// maxUnfolded is how many blocking findings show before the rest are folded.
	maxUnfolded = 25
)

// Comment is the verdict as a pull request comment. The same result gives the same bytes.
func Comment(result health.Result) string { return Marker + "\n" + Summary(result) }

// Summary is the comment without its marker, for a check run and the step summary.
func Summary(result health.Result) string {
	v := newView(result)
	top, decision, remark := v.top(), v.decision(), "<sub>🚓 <i>"+v.remark()+"</i></sub>\n"

	// Room goes to what matters most, so the JSON is the first thing to be dropped.
	room := &budget{left: maxComment - framing - len(top) - len(decision) - len(remark)}
	blocking := fit(room, v.blocking, "blocking finding", findingWithFix)
	waiting := fit(room, v.waiting, "wait", findingWithFix)
	notes := fit(room, v.notes, "note", findingWithFix)
	waived := fit(room, v.waived, "waived finding", findingAlone)
	standings := fit(room, v.standings(), "rule summary line", func(line string) string { return "- " + line + "\n" })
	files := fit(room, v.FilesChecked, "file name", func(path string) string { return "- " + quoted(path) + "\n" })
	encoded, err := jsonBlock(result)
	if err != nil || !room.take(encoded) {
		encoded, room.dropped = "", append(room.dropped, "the JSON")
	}

	unfolded := min(len(blocking), maxUnfolded)
	return paragraphs(
		top,
		strings.Join(blocking[:unfolded], ""),
		section("**Waiting for**", waiting...),
		decision,
		remark,
		folded(count(len(blocking)-unfolded, "more blocking finding"), blocking[unfolded:]),
		folded(count(len(v.notes), "note"), notes),
		folded(count(len(v.waived), "waived finding"), waived),
		fold(v.tally(), paragraphs(strings.Join(standings, ""), section("**Files**", files...), section("**JSON**", encoded))),
		room.apology(),
	)
}

// top is the verdict with its reason: one line when clean.
func (v view) top() string {
	lead := v.icon() + " "
	if v.Observing {
		lead = "👀 Observing only. It would be "
	}
	if v.Next == rules.Merge {
		return lead + "**" + string(v.Verdict) + "**" + v.at() + ". " + message(v.Reason) + "\n"
	}
	heading := "### " + lead + string(v.Verdict) + ": " + v.headline() + "\n"
	if reason := v.reason(); reason != "" {
		return heading + "\n" + message(reason) + "\n"
	}
	return heading
}

func (v view) at() string {
	if v.HeadSHA == "" {
		return ""
	}
	return " at " + quoted(v.shortSHA())
}

func (v view) icon() string {
	switch {
	case v.Next == rules.Merge:
		return "✅"
	case v.Next == rules.Wait:
		return "⏳"
	case v.Verdict == health.Abort:
		return "🛑"
	case v.Verdict == health.Pause:
		return "✋"
	}
	return "🔄"
}

// decision puts an escalation to a person.
func (v view) decision() string {
	e := v.Escalation
	if e == nil {
		return ""
	}
	option := func(number int, o health.Option) string {
		return fmt.Sprintf("%d. %s\\\n   **Cost:** %s\n", number, message(o.Action), message(o.Cost))
	}
	return "**Two options**\n\n" + option(1, e.Recommended) + option(2, e.Alternative) +
		"\n**Recommended: option 1.** " + message(e.Why) + "\n"
}

// standings says what was judged, which rules passed, and which were skipped and why.
func (v view) standings() []string {
	var lines []string
	if v.HeadSHA != "" {
		judged := "**Commit:** " + quoted(v.shortSHA())
		if v.Component != "" {
			judged += ", by " + quoted(v.Component)
		}
		if v.ComponentStatus != "" {
			judged += " (" + message(string(v.ComponentStatus)) + ")"
		}
		lines = append(lines, judged)
	}
	if v.DiagnosticsSummary != "" {
		lines = append(lines, "**Diagnostics:** "+message(v.DiagnosticsSummary))
	}
	if passed := v.rulesThat(health.Passed); len(passed) > 0 {
		lines = append(lines, "**Passed:** "+message(strings.Join(passed, ", ")))
	}
	if unseen := v.rulesThat(health.Unseen); len(unseen) > 0 {
		lines = append(lines, "**Could not see:** "+message(strings.Join(unseen, ", ")))
	}
	for _, s := range v.skips() {
		lines = append(lines, "**Skipped** "+message(strings.Join(s.rules, ", ")+": "+s.why))
	}
	return lines
}

// findingAlone is a list item of one line, for a finding that nobody has to fix.
func findingAlone(f rules.Finding) string {
	text := message(f.Message)
	if f.Path != "" {
		text = place(f) + ": " + text
	}
	return "- " + text + " · " + message(f.ID) + "\n"
}

// findingWithFix says where, what and the fix on a line each, with the id that a command takes.
func findingWithFix(f rules.Finding) string {
	heading := "**" + message(f.ID) + "**"
	if f.Path != "" {
		heading = "**" + place(f) + "** · " + message(f.ID)
	}
	item := "- " + heading + "\\\n  " + message(f.Message)
	if f.Fix != "" {
		item += "\\\n  **Fix:** " + withLink(message(f.Fix), f.Link)
	}
	return item + "\n\n"
}

func place(f rules.Finding) string {
	if f.Line > 1 {
		return quoted(fmt.Sprintf("%s:%d", f.Path, f.Line))
	}
	return quoted(f.Path)
}

func message(text string) string { return Sentence(clip(visible(text), maxMessage)) }

func quoted(text string) string { return Sentence(rules.Code(text)) }

// section heads the items, or is empty when they are.
func section(heading string, items ...string) string {
	body := strings.Join(items, "")
	if body == "" {
		return ""
	}
	return heading + "\n\n" + body
}

func folded(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return fold(title, strings.Join(items, ""))
}

// paragraphs sets one blank line between the blocks that are not empty.
func paragraphs(blocks ...string) string {
	var kept []string
	for _, block := range blocks {
		if block != "" {
			kept = append(kept, strings.TrimRight(block, "\n")+"\n")
		}
	}
	return strings.Join(kept, "\n")
}
