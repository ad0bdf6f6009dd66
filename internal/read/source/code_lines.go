package source

import "strings"

// CodeLine is a line of a file, or a statement that runs over several.
type CodeLine struct {
	Number int
	// Code has its comments blank. Masked, of the same length, also has every string as "___".
	Code, Masked string
	// InString is whether it starts inside a string that an earlier line opened.
	InString bool
}

// Indent counts the white space that the line starts with.
func (l CodeLine) Indent() int { return len(l.Code) - len(strings.TrimLeft(l.Code, " \t")) }

// IsBlank reports whether the line has no code.
func (l CodeLine) IsBlank() bool { return l.Indent() == len(l.Code) }

// Quotes reports whether a stretch of the line lies wholly inside one string.
func (l CodeLine) Quotes(from, to int) bool { return strings.Trim(l.Masked[from:to], "_") == "" }

func (l CodeLine) slice(from, to int) CodeLine {
	return CodeLine{Number: l.Number, Code: l.Code[from:to], Masked: l.Masked[from:to]}
}

// CodeLines reads a whole file of any kind into its lines.
func CodeLines(file, text string) []CodeLine {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	masked, _ := lexiconOf(file).mask(text)
	blanked := []byte(text)
	for i := range blanked {
		if masked[i] == ' ' {
			blanked[i] = ' '
		}
	}
	code, at := string(blanked), 0
	var lines []CodeLine
	for line := range strings.Lines(text) {
		end := at + len(strings.TrimSuffix(line, "\n"))
		lines = append(lines, CodeLine{len(lines) + 1, code[at:end], masked[at:end], at > 0 && masked[at-1] != '\n'})
		at += len(line)
	}
	return lines
}
