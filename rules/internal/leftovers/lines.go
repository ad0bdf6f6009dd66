package leftovers

import (
	"path"
	"regexp"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// isConflictMarker asks for git's label, since seven signs alone may underline a heading.
func isConflictMarker(line string) bool {
	const width = len("<<<<<<< ")
	return (strings.HasPrefix(line, "<<<<<<< ") || strings.HasPrefix(line, ">>>>>>> ")) && strings.Trim(line[width:], "<> \t") != ""
}

func (s *search) conflicts() {
	quoted := s.quotations()
	type verdict struct {
		file   *source.File
		blocks bool
	}
	told := map[verdict]bool{}
	for _, p := range s.added(func(*source.File) func(string) bool { return isConflictMarker }) {
		name := p.file.Path
		if litter, _ := litterAt(name); litter != "" {
			continue
		}
		inTest, inQuotes := s.Paths.IsTest(name), quoted(p)
		v := verdict{p.file, !inQuotes && (!inTest || source.HasTestedLanguage(name))}
		if told[v] || inTest && inQuotes {
			continue
		}
		told[v] = true
		finding := tell.Finding{
			Path: name, Line: p.New,
			Message: "A conflict marker is left in this file.",
			Fix:     "Settle each conflict in it: keep what is right of both sides, and delete the marker lines.",
		}
		if v.blocks {
			s.Block("conflict", finding)
		} else {
			finding.Message = "This looks like a conflict marker, though it may be there as an example."
			s.Note("quoted conflict", finding)
		}
	}
}

const (
	lostThing = `(?:code|content|contents|implementations?|logic|methods?|functions?|imports|file|class|module|component|body|tests?|` +
		`fields|properties|routes|handlers|cases|config(?:uration)?|styles|definitions|lines|document|sections?|script|steps|jobs)`
	theRest  = `(?:(?:the|all|your|keep) )*(?:existing|previous|original|unchanged|remaining|other|rest of|remainder of)(?: [\w'-]+){0,3}? ` + lostThing
	asBefore = `(?:(?:is|are|remains?|stays?|left|kept|goes|go) )?(?:unchanged|(?:the )?same(?: as before)?|as (?:before|is|it was)|omitted(?: for brevity)?|here)`
	dots     = `(?:\.\.\.+|…)`
)

var (
	// remark captures a line's one plain comment, or its dots and words. A documenting comment may hold an example.
	remark = lazy.Pattern(`^\s*(?:(?://|#|--|\{?/\*|<!--) ?(\S.*?)\s*(?:\*/\}?|-->)?|(` + dots + ` .*))\s*$`)
	// elision matches a remark that can only stand for code.
	elision = lazy.Pattern(`(?i)^[(\[]?` + dots + ` ?[(\[]?` + theRest + `\b(?: [\w'-]+){0,5}[)\]]? ?(?:` + dots + `|\.)?[)\]]?$`)
	// likelyElision matches one that does so where code went.
	likelyElision = lazy.Pattern(`(?i)^(?:[(\[ ]|` + dots + `)*(?:` + theRest + `(?: ?` + dots + `|,? \(?` + asBefore + `)|(?:the )?(?:rest|remainder) of (?:the )?` + lostThing +
		`|(?:` + lostThing + `|(?:the )?rest|everything else) ` + asBefore + `|same as before|unchanged|(?:\w+ )?(?:omitted|truncated) for brevity)[)\]. …]*$`)
	elisionWords = []string{"exist", "previous", "original", "unchanged", "remain", "other", "rest", "same", "omitted", "brevity", "before"}
)

// remarkOn returns the words of a line that is only a remark, and short enough to stand for code.
func remarkOn(line string) string {
	const longest = 120
	line = strings.TrimSpace(line)
	if line == "" || len(line) > longest || !strings.ContainsAny(line[:1], "/#-{<.") && !strings.HasPrefix(line, "…") {
		return ""
	}
	lower := strings.ToLower(line)
	for _, word := range elisionWords {
		if !strings.Contains(lower, word) {
			continue
		}
		if m := remark().FindStringSubmatch(line); m != nil {
			return m[1] + m[2]
		}
		break
	}
	return ""
}

func isElision(line string) bool {
	words := remarkOn(line)
	return words != "" && (elision().MatchString(words) || likelyElision().MatchString(words))
}

func (s *search) elisions() {
	const fewestLost = 2
	quoted := s.quotations()
	growth := map[*source.File]map[int]int{} // of each hunk, by its first line
	for _, p := range s.added(func(*source.File) func(string) bool { return isElision }) {
		name := p.file.Path
		if growth[p.file] == nil {
			growth[p.file] = map[int]int{}
			for _, hunk := range p.file.Hunks {
				for _, line := range hunk {
					growth[p.file][hunk[0].New] += line.Growth()
				}
			}
		}
		// The remark itself is no code.
		lost := 1 - growth[p.file][p.hunk[0].New]
		certain := elision().MatchString(remarkOn(p.Text)) && !source.IsExample(name) && (s.Paths.IsSource(name) || p.file.HoldsTests())
		heading := source.IsPage(name) && strings.HasPrefix(p.Text, "#")
		if !certain && lost < fewestLost || heading || s.Paths.IsMachineMade(p.file.File) || quoted(p) {
			continue
		}
		text := strings.TrimSpace(p.Text)
		finding := tell.Finding{
			Path: name, Line: p.New,
			Message: tell.Code(text) + " stands for code that is not there.",
			Fix:     "Put back the code that it stands for, from the base if need be, and delete the remark.",
		}
		if lost >= fewestLost {
			finding.Message = tell.Code(text) + " stands where the file lost " + tell.Count(lost, "line") + "."
		}
		s.Block("remark "+text, finding)
	}
}

var (
	pythonBreakpoint = lazy.Pattern(`(^|[;:]\s*)(breakpoint|(i?pdb|pudb|pdbr|pytest|web_pdb|__import__\("_+"\))\.set_trace|debugpy\.breakpoint)\(\)\s*(;|$)`)
	scriptBreakpoint = lazy.Pattern(`(^|[;{)]\s*)debugger\s*(;|\}|$)`)
	rubyBreakpoint   = lazy.Pattern(`(^|;\s*)(binding\.(pry|irb|break|b|remote_pry)|byebug|debugger)\s*($|;|if |unless )`)
	goBreakpoint     = lazy.Pattern(`^runtime\.Breakpoint\(\)`)
	dotnetBreakpoint = lazy.Pattern(`(^|\)\s*)(System\.Diagnostics\.)?Debugger\.(Break|Launch)\(\)`)
	otherBreakpoint  = lazy.Pattern(`^(debugger;?|xdebug_break\(\);|(require IEx; )?IEx\.pry(\(\))?)$`)

	// meant matches a linter's directive, or a condition about debugging.
	meant = lazy.Pattern(`(?i)no-?debugger|lint/debugger|\bT100\b|noqa\s*$|forgotten-debug|\b(if|unless|elif|when|case)\b.*(debug|pdb|inspect|env)`)
)

func breakpointIn(file string) *regexp.Regexp {
	switch strings.ToLower(path.Ext(file)) {
	case ".py":
		return pythonBreakpoint()
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return scriptBreakpoint()
	case ".rb":
		return rubyBreakpoint()
	case ".go":
		return goBreakpoint()
	case ".cs":
		return dotnetBreakpoint()
	}
	return otherBreakpoint()
}

func mayBreak(line string) bool {
	for _, word := range []string{"reakpoint(", "set_trace", "ebugger", "binding.", "byebug", "xdebug_break", "IEx.pry"} {
		if strings.Contains(line, word) {
			return true
		}
	}
	return false
}

func (s *search) breakpoints() {
	inSource := func(file *source.File) func(string) bool {
		// A debugger's own code stops on purpose.
		if !s.Paths.IsSource(file.Path) || source.IsExample(file.Path) || strings.Contains(strings.ToLower(file.Path), "debug") {
			return nil
		}
		return func(line string) bool {
			if !mayBreak(line) {
				return false
			}
			if masked, known := source.Masked(file.Path, line); known {
				line = masked
			}
			return breakpointIn(file.Path).MatchString(strings.TrimSpace(line))
		}
	}
	for _, p := range s.added(inSource) {
		if isMeant(p) || s.Paths.IsMachineMade(p.file.File) {
			continue
		}
		if parts, known := s.partsAt(p); known && !breakpointIn(p.file.Path).MatchString(parts.Code) {
			continue
		}
		text := strings.TrimSpace(p.Text)
		s.Block("breakpoint "+text, tell.Finding{
			Path: p.file.Path, Line: p.New,
			Message: tell.Code(text) + " stops the program for a debugger.",
			Fix:     "Delete it.",
		})
	}
}

var debuggerCall = lazy.Pattern(`(?i)\bdebugger(\s*(;|\}|$)|\.(Break|Launch))|\w*pdb\.set_trace`)

// isMeant reads a breakpoint's line and the two above it, less the breakpoint's own words.
func isMeant(p place) bool {
	for _, line := range p.hunk[max(0, p.index-2) : p.index+1] {
		text := line.Text
		if !strings.Contains(strings.ToLower(text), "lint") {
			text = debuggerCall().ReplaceAllString(text, "")
		}
		if !line.Removed() && meant().MatchString(text) {
			return true
		}
	}
	return false
}
