package command

import (
	"fmt"
	"strings"
)

// declaration is a command with its help. The checks and the reference both come from it.
type declaration struct {
	name           string
	arguments      string // each word is required
	example        string // of the arguments
	summary        string
	forMaintainers bool
	onPull         bool
	run            func(request) (reply string, err error)
}

func all() []declaration {
	return []declaration{
		{name: "help", summary: "Lists the commands.", run: func(request) (string, error) { return reference(), nil }},
		{name: "status", summary: "Gives the verdict, and the state of the agents.", run: status},
		{name: "recheck", summary: "Judges the pull request again.", onPull: true, run: recheck},
		{
			name: "explain", arguments: "ID", example: "file-list-3fa2c1", onPull: true, run: explain,
			summary: "Explains a finding, or a rule.",
		},
		{
			name: "dispute", arguments: "ID reason", example: "file-list-3fa2c1 the plan is the task", onPull: true, run: dispute,
			summary: "Hands a finding to a person. It still blocks.",
		},
		{
			name: "waive", arguments: "ID|RULE reason", example: "file-list the plan was asked for", forMaintainers: true, onPull: true, run: waive,
			summary: "Lets a published finding, or all those of a rule, pass until its content changes.",
		},
		{
			name: "approve", forMaintainers: true, onPull: true, run: approve,
			summary: "Clears the published `boundaries` and `policy` findings that ask for a person, until their content changes.",
		},
		{
			name: "suspend", arguments: "AGENT reason", example: "claude it keeps guessing", forMaintainers: true, run: suspend,
			summary: "Quarantines an agent.",
		},
		{
			name: "resume", arguments: "AGENT", example: "claude", forMaintainers: true, run: resume,
			summary: "Makes an agent ACTIVE, with a fresh count.",
		},
		{
			name: "pause", arguments: "reason", example: "release week", forMaintainers: true, run: pause,
			summary: "Holds every agent's pull requests.",
		},
		{name: "unpause", summary: "Lifts a pause, until the next suspension.", forMaintainers: true, run: unpause},
		{
			name: "record", arguments: "AGENT success|failure", example: "claude failure", forMaintainers: true, run: record,
			summary: "Logs an outcome.",
		},
		{
			name: "park", arguments: "title", example: "Round half cents to even", forMaintainers: true, run: park,
			summary: "Opens an issue for work that is put off.",
		},
		{
			name: "merge", forMaintainers: true, onPull: true, run: merge,
			summary: "Judges afresh, and merges that exact commit on PROCEED.",
		},
		{
			name: "reject", arguments: "reason", example: "it solves another problem", forMaintainers: true, onPull: true, run: reject,
			summary: "Closes the pull request, and logs a failure.",
		},
		{
			name: "revert", arguments: "reason", example: "it broke checkout", forMaintainers: true, onPull: true, run: revert,
			summary: "Opens the revert of a merged pull request, labelled `repair`.",
		},
	}
}

func (d declaration) usage() string {
	return strings.TrimSpace(prefix + " " + d.name + " " + d.arguments)
}

func (d declaration) exampleLine() string { return prefix + " " + d.name + " " + d.example }

// reference lists the commands as a Markdown table, for `/wiggum help` and for the manual.
func reference() string {
	var table strings.Builder
	table.WriteString("| Command | Who | Where | What it does |\n|---|---|---|---|\n")
	for _, d := range all() {
		who, where := "Author or writer", "Anywhere"
		if d.forMaintainers {
			who = "Maintainer"
		}
		if d.onPull {
			where = "Pull request"
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", strings.ReplaceAll(d.usage(), "|", `\|`), who, where, d.summary)
	}
	return table.String()
}
