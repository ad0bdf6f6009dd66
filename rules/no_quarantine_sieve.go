package rules

import (
	"slices"
	"strings"
)

// longWorkflow is the size from which a workflow is sifted before it is parsed. Generators write
// such files by the dozen, and rewrite them all at once.
const longWorkflow = 16 << 10

var (
	// All but the last start with a literal, which is found quickly in a long line.
	fallbackHint = pattern(`\|\|\s*($|[\\{(:/#"']|true|exit|echo|printf)`)
	constantIf   = pattern(`if["']?\s*:(.*[^']\b(?i:false)\b|[^.(>|]*$)`)
	retryHint    = pattern(`uses.*(?i:retry)`)
	anchorHint   = pattern(`: +&\w`)
	constantLine = pattern(`(?i)^\s*(\$\{\{)?[\s!"'(]*(true|false)\b`)

	stepTitle = pattern(`^[\s-]*(["']?(name|id)["']?\s*:|\{.*\bname:)`)
	yamlAlias = pattern(`^[\s-]*([\w<-]+: +)?\*\w`)
	// commandStart matches where a shell starts a command that is not at the start of its line.
	commandStart = pattern("[;&|(`]+")
)

// letsOff reports whether a line may be, or may finish, a weakening.
func letsOff(line string) bool {
	return strings.Contains(line, "continue-on-error") || constantIf().MatchString(line) || constantLine().MatchString(line) ||
		retryHint().MatchString(line) || anchorHint().MatchString(line) ||
		fallbackHint().MatchString(line) && fallbackHint().MatchString(withoutExpressions(line))
}

// showsTests reports whether a line may make its step a test step.
func showsTests(line string) bool {
	if stepTitle().MatchString(line) && testTitle().MatchString(line) || yamlAlias().MatchString(line) {
		return true
	}
	return slices.ContainsFunc(commandStart().Split(line, -1), func(command string) bool {
		words := strings.FieldsFunc(command, func(c rune) bool { return strings.ContainsRune(" \t\"')},", c) })
		command = strings.Join(words, " ")
		return !choreCommand().MatchString(command) && (testCommand().MatchString(command) || slices.ContainsFunc(words, testCommand().MatchString))
	})
}

// workflowSieve tells from a workflow's lines, without parsing it, whether a change can have let a test off.
type workflowSieve struct{ letsOff, tests func(line string) bool }

func newWorkflowSieve() workflowSieve {
	return workflowSieve{letsOff: memoized(letsOff), tests: memoized(showsTests)}
}

// clears reports whether a long workflow gains no weakening but in steps that have nothing to do with tests.
func (s workflowSieve) clears(p *pull, file File) bool {
	head := p.Texts[Source{Path: file.Path}]
	if head.Sight != Seen || len(head.Value) < longWorkflow {
		return false
	}
	weakens := func(line Line) bool { return line.Old == 0 && s.letsOff(line.Text) }
	tests := func(line Line) bool { return s.tests(line.Text) }
	if !slices.ContainsFunc(file.Hunks, func(hunk Hunk) bool { return slices.ContainsFunc(hunk, weakens) }) {
		return true
	}
	lines := file.withContext(head.Value)
	for len(lines) > 0 {
		step, isStep := firstItem(lines)
		lines = lines[len(step):]
		if slices.ContainsFunc(step, weakens) && (!isStep || slices.ContainsFunc(step, tests)) {
			return false
		}
	}
	return true
}

// firstItem returns the item of a YAML list that the lines start with, or else their first line.
func firstItem(lines Hunk) (item Hunk, ok bool) {
	margin := indentOf(lines[0].Text)
	if !strings.HasPrefix(lines[0].Text[margin:], "- ") {
		return lines[:1], false
	}
	for i, line := range lines[1:] {
		// Removed lines stay with the item, since they may be what made it a test.
		if n := indentOf(line.Text); line.New != 0 && n <= margin && n < len(line.Text) && line.Text[n] != '#' && (i > 0 || lines[0].New != 0) {
			return lines[:i+1], true
		}
	}
	return lines, true
}

func memoized(test func(string) bool) func(string) bool {
	known := map[string]bool{}
	return func(text string) bool {
		answer, ok := known[text]
		if !ok {
			answer = test(text)
			known[text] = answer
		}
		return answer
	}
}
