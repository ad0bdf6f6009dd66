package rules

import (
	"slices"
	"strings"
)

// suspectWorkflow is suspect for a workflow whose text is at hand. Each `run: |` script with an added
// line is tried whole, which is surer and cheaper than guessing from hunks; the rest goes by its hunks.
func (f scannedFile) suspectWorkflow(head string) bool {
	lines := strings.Split(head, "\n")
	tried := make([]bool, len(lines)+1) // by line number
	for n := 1; n < len(lines); n++ {
		script := literalScript(lines[n-1:])
		if _, changed := f.firstAdded(n, n+len(script)); changed && len(script) > 0 {
			margin := indentOf(script[0])
			var text strings.Builder
			for _, line := range script {
				text.WriteString(strings.TrimSuffix(line[min(margin, indentOf(line)):], "\r") + "\n")
			}
			if f.alarms(text.String(), withoutExpressions) {
				return true
			}
		}
		for range script {
			n++
			tried[n] = true
		}
	}
	return slices.ContainsFunc(f.Hunks, func(hunk Hunk) bool {
		return f.suspect(slices.DeleteFunc(slices.Clone(hunk), func(l Line) bool { return l.New < len(tried) && tried[l.New] }))
	})
}

// literalScript returns the lines of the `run: |` block that the first line opens, if it does.
func literalScript(lines []string) []string {
	entry := strings.TrimLeft(lines[0], " -")
	if strings.TrimRight(entry, "-+ \r") != "run: |" || strings.TrimSpace(lines[1]) == "" {
		return nil
	}
	end := 1
	for end < len(lines) && (indentOf(lines[end]) > len(lines[0])-len(entry) || strings.TrimSpace(lines[end]) == "") {
		end++
	}
	return lines[1:end]
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func withoutExpressions(script string) string {
	return workflowExpression().ReplaceAllLiteralString(script, "${expression}")
}

// isSetting reports whether a line of a workflow is a comment, or an entry that runs nothing even inside a script.
// Most lines are, and they need no parsing.
func isSetting(line string) bool {
	line = strings.TrimPrefix(strings.TrimSpace(line), "- ")
	if strings.HasPrefix(line, "#") {
		return !strings.ContainsAny(line, ";&`(") // It may stand inside a string.
	}
	key, value, ok := strings.Cut(line+" ", ": ")
	if key = strings.Trim(key, `"`); !ok || slices.Contains(runKeys(), key) || strings.ContainsFunc(key, func(c rune) bool { return !isWordRune(c) && c != '-' }) {
		return false
	}
	for {
		plain, expression, opens := strings.Cut(value, "${{")
		if strings.ContainsAny(plain, ";&|`(<>\\") || strings.Contains(plain, ": ") {
			return false
		}
		if _, value, ok = strings.Cut(expression, "}}"); !ok {
			return !opens
		}
	}
}
