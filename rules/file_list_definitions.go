package rules

import (
	"iter"
	"path"
	"slices"
	"strings"
)

var (
	// topLevel matches what a line at the margin defines; member, what a line inside a class or module does.
	topLevel = pattern(`^(?:(?:export|default|declare|pub(?:\([a-z ]+\))?|public|internal|open|abstract|final|sealed|data|static|async|unsafe|extern|partial|typedef|local)\s+)*` +
		`(?:(?:func|function\*?|def|defmodule|fn|fun|class|struct|enum|interface|trait|type|record|object|module|protocol|const|let|var|val|macro_rules!|#define|message|service)\s+` +
		`(?:\([^)]*\)\s*)?([\pL_][\pL\d_]*)|(?:exports\.)?([\pL_][\pL\d_]*)\s*(?:(?::[^=]+)?=[^=]|\(\)\s*\{)|[\pL_][\w:<>*& ]*[ *&:]([\pL_]\w*)\s*\([^;]*$)`)
	member = pattern(`^\s+(?:(?:(?:pub(?:\([a-z ]+\))?|public|internal|protected|static|async|abstract|sealed|partial|export|open)\s+)*` +
		`(?:def|fn|fun|func|class|module|interface|struct|enum|record)\s+(?:self\.)?([\pL_][\pL\d_]*)` +
		`|(?:public|internal|protected)\s[\w<>\[\],.? ]*\s([\pL_]\w*)\s*\()`)
	groupStart  = pattern(`^(?:const|var|type) \($`)
	groupMember = pattern(`^\t([\pL_][\pL\d_]*)`)
	selector    = pattern(`^\.([\pL_][\w-]*)`)
)

// isSource reports whether a file is a program, as opposed to prose or data.
func isSource(file string) bool {
	const prose = " .md .mdx .markdown .rst .adoc .txt .json .jsonl .yml .yaml .toml .csv .tsv .log .xml .svg .lock .sum .patch .diff "
	return !strings.Contains(prose, " "+strings.ToLower(path.Ext(file))+" ")
}

// definitions yields the identifiers that a new source file offers to others.
func definitions(f File) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !isSource(f.Path) {
			return
		}
		grouped := false // inside one of Go's const ( … ) blocks
		for line := range f.added() {
			const reach = 300
			text := line.Text[:min(len(line.Text), reach)]
			var m []string
			switch {
			case text == "":
			case grouped:
				grouped, m = text != ")", groupMember().FindStringSubmatch(text)
			case text[0] == ' ' || text[0] == '\t':
				m = member().FindStringSubmatch(text)
			case text[0] == '.':
				m = selector().FindStringSubmatch(text)
			case groupStart().MatchString(text):
				grouped = true
			case !strings.Contains(text, "require("):
				m = topLevel().FindStringSubmatch(text)
			}
			if m != nil && !yield(strings.Join(m[1:], "")) {
				return
			}
		}
	}
}

// isCommonName reports whether so many files define a name that its use points at none of them.
func isCommonName(name string) bool {
	common := []string{
		"main", "init", "new", "run", "get", "set", "add", "len", "err", "log", "app", "ctx", "string", "error", "close", "read", "write",
		"name", "type", "test", "setup", "start", "stop", "next", "reset", "config", "options", "result", "data", "value", "path", "logger", "default", "from",
		"append", "scan", "status", "none", "update", "create", "open", "parse", "format", "client", "server",
	}
	return len(name) < 3 || strings.HasPrefix(name, "__") || slices.Contains(common, strings.ToLower(name))
}
