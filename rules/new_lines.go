package rules

import "strings"

// newLine is an added line that was not merely moved.
type newLine struct {
	Line
	path string
	// continuation is the next line, if that is all comment.
	continuation string
}

var commentStart = pattern(`(?:^|\s)(?:#|//|/\*|<!--|--|;|\{#|\{\{/\*)|^\s*\* `)

// newLines returns the added lines of a kind, in files that people write, less those that only moved.
func newLines(p *pull, is func(file, line string) bool) []newLine {
	var added, removed []newLine
	for _, file := range p.Files.Value {
		if p.options.Paths.isMachineMade(file) || fixturePath().MatchString(file.Path) {
			continue
		}
		for _, hunk := range file.Hunks {
			for i, line := range hunk {
				if (line.Old != 0 && line.New != 0) || !is(file.Path, line.Text) {
					continue
				}
				found := newLine{Line: line, path: file.Path}
				if line.New == 0 {
					removed = append(removed, found)
					continue
				}
				if i+1 < len(hunk) && !is(file.Path, hunk[i+1].Text) {
					if next := strings.TrimSpace(hunk[i+1].Text); strings.TrimSpace(commentOn(file.Path, next)) == next {
						found.continuation = next
					}
				}
				added = append(added, found)
			}
		}
	}
	// The code before a comment may change without the comment being new.
	return unmatched(added, removed, func(l newLine) string {
		if comment := strings.TrimSpace(commentOn(l.path, l.Text)); comment != "" {
			return comment
		}
		return strings.TrimSpace(l.Text)
	})
}

// commentOn returns a line from the start of its comment on, or nothing if it has none.
func commentOn(file, line string) string {
	lang := languageOf(file)
	if lang == nil || strings.HasPrefix(strings.TrimSpace(line), "* ") {
		if at := commentStart().FindStringIndex(line); at != nil {
			return line[at[0]:]
		}
		return ""
	}
	masked, _ := lang.mask(line)
	for i := range len(line) {
		if masked[i] == ' ' && line[i] != ' ' {
			return line[i:]
		}
	}
	return ""
}
