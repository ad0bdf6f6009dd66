package render

import (
	"fmt"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// maxListed is how many needs or failures one notice lists.
const maxListed = 10

// Line is a line of a notice, in which backticks are the only markup.
type Line struct {
	Pull int    `json:"pull,omitempty"` // makes it an item of a list, with a link to that pull request
	Text string `json:"text"`
}

// Markdown writes a notice for GitHub, which links a pull request by its number.
func Markdown(lines []Line) string {
	var out strings.Builder
	for i, line := range lines {
		if i > 0 && (line.Pull == 0 || lines[i-1].Pull == 0) {
			out.WriteByte('\n')
		}
		if line.Pull != 0 {
			fmt.Fprintf(&out, "- #%d ", line.Pull)
		}
		out.WriteString(message(line.Text) + "\n")
	}
	return out.String()
}

// Chat writes a notice for Slack. Its links are bare, which other chats read too. home is the
// repository's address, and link that of what the notice is about. A folder has neither, and no name.
func Chat(repo string, lines []Line, home, link string) string {
	var out strings.Builder
	if repo != "" {
		out.WriteString(Slack(repo) + ": ")
	}
	for _, line := range lines {
		switch {
		case line.Pull == 0:
		case home == "":
			fmt.Fprintf(&out, "• pr-%d ", line.Pull)
		default:
			fmt.Fprintf(&out, "• %s/pull/%d ", home, line.Pull)
		}
		out.WriteString(Slack(line.Text) + "\n")
	}
	return out.String() + link
}

// Needs says what a pull request has come to need a person for, and what that person is advised to do.
func Needs(result health.Result, needs []rules.Finding) []Line {
	var lines []Line
	for _, need := range needs[:min(len(needs), maxListed)] {
		text := need.Message
		if path := rules.Code(need.Path); need.Path != "" && !strings.Contains(text, path) {
			text = path + ": " + text
		}
		lines = append(lines, Line{Text: text})
	}
	if left := len(needs) - len(lines); left > 0 {
		lines = append(lines, Line{Text: fmt.Sprintf("(And %d more.)", left)})
	}
	if result.Escalation != nil {
		return append(lines, Line{Text: "Recommended: " + result.Escalation.Recommended.Action})
	}
	return append(lines, Line{Text: needs[0].Fix})
}
