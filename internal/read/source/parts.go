package source

import "strings"

// Parts is a line of a whole file, taken apart.
type Parts struct {
	// Code is the line without its comments and outer white space, and with its strings as "___".
	Code string
	// InString is whether the line starts inside a string.
	InString bool
}

// PartsOf takes each line of a file apart, or returns nil if its language is not known.
func PartsOf(file, text string) []Parts {
	lang := languageOf(file)
	if lang == nil {
		return nil
	}
	masked, _ := lang.mask(text)
	var parts []Parts
	at := 0
	for line := range strings.Lines(text) {
		parts = append(parts, Parts{Code: strings.TrimSpace(masked[at : at+len(line)]), InString: at > 0 && masked[at-1] != '\n'})
		at += len(line)
	}
	return parts
}

// HasInlineTests reports whether a source file's language lets tests stand in it.
func HasInlineTests(file string) bool {
	lang := languageOf(file)
	return lang != nil && lang.inlineTests != ""
}

// InlineChange says which parts of a source file with inline tests have changed code. It needs the whole file.
func (r *Reading) InlineChange() (program, tests bool) {
	for _, side := range []*Side{r.Base, r.Head} {
		program = program || side.programLines() > 0
		for e, declared := range side.byExcerpt() {
			for i, line := range e.lines {
				tests = tests || !line.Kept() && strings.TrimSpace(e.maskedLine(i)) != "" && e.inInlineTest(i, declared)
			}
		}
	}
	return program, tests
}
