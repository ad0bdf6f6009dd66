package config

import (
	"bytes"
	"fmt"
	"io"
	"sort"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/rules"
)

// syntaxProblem places and words the parser's error.
func syntaxProblem(text []byte, err error) (line int, message string) {
	const worthLocating = 64 << 10 // It takes a dozen more parses.
	reason, content := strings.TrimPrefix(err.Error(), "yaml: "), ""
	if place, rest, ok := strings.Cut(reason, ": "); ok && strings.HasPrefix(place, "line ") {
		line, _ = strconv.Atoi(strings.TrimPrefix(place, "line ")) // Zero stands for no line.
		reason = rest
	}
	if strings.Contains(reason, "max depth") {
		return max(line, 1), tooDeep
	}
	if len(text) <= worthLocating {
		line, content = locate(text)
	}
	return line, fmt.Sprintf("This is not valid YAML (%s); %s.", rules.Code(reason), cure(reason, content, text))
}

// locate finds the first line at which the text fails as the whole of it does. The parser's own
// line is often that of the enclosing block, or missing.
func locate(text []byte) (line int, content string) {
	ends := []int{0} // by line, counting from 1
	for each := range bytes.Lines(text) {
		ends = append(ends, ends[len(ends)-1]+len(each))
	}
	failure := func(end int) string {
		// The parser words a fault differently when its block starts on the very first line.
		_, err := documents(io.MultiReader(strings.NewReader("\n"), bytes.NewReader(text[:end])))
		return fmt.Sprint(err)
	}
	whole := failure(len(text))
	line = 1 + sort.Search(len(ends)-2, func(i int) bool { return failure(ends[i+1]) == whole })
	return line, string(text[ends[line-1]:ends[line]])
}

// cure names the usual cause of a syntax error, where the line or the file shows one.
func cure(reason, line string, text []byte) string {
	switch {
	case strings.Contains(reason, "UTF-"), strings.Contains(reason, "control characters"):
		return "save the file as UTF-8 text"
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "indent with spaces, not tabs"
	case strings.HasPrefix(line, "<<<<<<<"), strings.HasPrefix(line, "======="):
		return "resolve the merge conflict"
	case strings.HasPrefix(line, "```"):
		return "remove the Markdown fence"
	case strings.Contains(reason, "escape"):
		return "put a value with backslashes in single quotes"
	case strings.Contains(line, "[bot]"), strings.ContainsAny(line, "*@`"):
		return "put quotes around a value that holds brackets, a star, an at sign or a backtick"
	case bytes.ContainsRune(text, '\u00a0'):
		return "replace the file's no-break spaces with plain ones"
	}
	return "check the indentation, brackets and quotes"
}
