package source

import (
	"iter"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Part is a class, a function or a route with what stands on and in it. A file is a part with no name.
type Part struct {
	Name string // of a route, the method and the path
	// Key is the name after those of the parts around it.
	Key         string
	IsRoute     bool
	Annotations []CodeLine
	Head        CodeLine
	// Body holds its statements, less those of the parts in it.
	Body     []CodeLine
	Parent   *Part
	Children []*Part

	isClass bool
	indent  int
}

const maxStatementLines = 40

var (
	annotationStart = lazy.Pattern(`^(?:@[\w.:]+|#?\[)`)
	namedPart       = lazy.Pattern(`^(?:[a-z]+(?:\([a-z ]+\))?\s+)*?(?:(class|interface|object|module|record|impl|trait)|def|fn|fun|func|function)\s+(?:\([^)]*\)\s*|self\.)?([\pL_$][\pL\d_$:]*[\pL\d_$]|\pL)`)
	methodPart      = lazy.Pattern(`^(?:[\pL\w<>\[\],.?$ ]*[ >\]])?([\pL_$][\pL\d_$]*)\s*(?:<[\w, ]*>)?\(`)
	// namedRoute matches a route that has a name and no path: Next.js's, tRPC's, and a router that FastAPI mounts.
	namedRoute = lazy.Pattern(`^export const (GET|POST|PUT|PATCH|DELETE)\s*=|^(?:export const )?(\w+)\s*[:=]\s*\w+Procedure\s*\.|\.include_router\(\s*([\w.]+)`)
	routePart  = lazy.Pattern(`(?i)(?:(?:\.|::|->)(?:map)?(get|post|put|patch|delete|all|any|use|route|mount|handle|handlefunc|group|resource|controllers)|^(?:re_)?(path|url))\(\s*r?("_*")\s*,`)
)

// Outline reads a whole file by its indentation, and returns the file and then each part in it.
func Outline(file, text string) []*Part {
	current := &Part{indent: -1}
	parts := []*Part{current}
	var annotations []CodeLine
	for statement := range statements(CodeLines(file, text)) {
		indent := statement.Indent()
		statement = statement.slice(indent, len(statement.Code))
		if strings.Trim(statement.Masked, "{ ") == "" {
			continue
		}
		for current.indent >= indent {
			current = current.Parent
		}
		for end := annotationEnd(statement.Masked); end > 0; end = annotationEnd(statement.Masked) {
			annotations = append(annotations, statement.slice(0, end))
			statement = statement.slice(end, len(statement.Code))
			statement = statement.slice(statement.Indent(), len(statement.Code))
		}
		if statement.IsBlank() {
			continue
		}
		if part := partOf(statement, current.isClass || len(annotations) > 0); part != nil {
			part.Key, part.Annotations, part.Parent, part.indent = clipped(current.Key, 0)+"."+part.Name, annotations, current, indent
			current.Children, parts, current = append(current.Children, part), append(parts, part), part
		} else {
			current.Body = append(current.Body, statement)
		}
		annotations = nil
	}
	return parts
}

func partOf(statement CodeLine, mayBeMethod bool) *Part {
	start := clipped(statement.Masked, 0)
	if m := namedPart().FindStringSubmatch(start); m != nil {
		return &Part{Name: m[2], Head: statement, isClass: m[1] != ""}
	}
	if at := routePart().FindStringSubmatchIndex(start); at != nil {
		method := start[max(at[2], at[4]):max(at[3], at[5])]
		return &Part{Name: strings.ToUpper(method) + " " + statement.Code[at[6]+1:at[7]-1], IsRoute: true, Head: statement}
	}
	if m := namedRoute().FindStringSubmatch(start); m != nil {
		return &Part{Name: m[1] + m[2] + m[3], IsRoute: true, Head: statement}
	}
	if m := methodPart().FindStringSubmatch(start); mayBeMethod && m != nil && m[1] != "before_action" {
		return &Part{Name: m[1], Head: statement}
	}
	return nil
}

// annotationEnd returns the length of the annotation that a statement starts with, or 0.
func annotationEnd(masked string) int {
	end := len(annotationStart().FindString(clipped(masked, 0)))
	switch {
	case end == 0:
		return 0
	case masked[end-1] == '[':
		end--
	case !strings.HasPrefix(masked[end:], "("):
		return end
	}
	for depth := 0; end < len(masked); {
		depth += bracketStep(masked[end])
		if end++; depth == 0 {
			break
		}
	}
	return end
}

func bracketStep(c byte) int {
	switch c {
	case '(', '[':
		return 1
	case ')', ']':
		return -1
	}
	return 0
}

// statements joins the lines that brackets or a chain of calls hold together, up to the start of a block.
func statements(lines []CodeLine) iter.Seq[CodeLine] {
	return func(yield func(CodeLine) bool) {
		for len(lines) > 0 {
			joined, depth, n := lines[0], 0, 0
			for !joined.InString && !joined.IsBlank() {
				for i := range len(lines[n].Masked) {
					depth += bracketStep(lines[n].Masked[i])
				}
				if n+1 == min(len(lines), maxStatementLines) || !goesOn(joined, lines[n+1], depth) {
					break
				}
				n++
				joined.Code, joined.Masked = joined.Code+" "+lines[n].Code, joined.Masked+" "+lines[n].Masked
			}
			if lines = lines[n+1:]; !joined.InString && !yield(joined) {
				return
			}
		}
	}
}

func goesOn(statement, next CodeLine, depth int) bool {
	text, following := strings.TrimSpace(statement.Masked), strings.TrimSpace(next.Masked)
	opensBlock := strings.HasSuffix(text, "{") && text[0] != '@' || strings.HasSuffix(text, "[") && routePart().MatchString(following)
	return !opensBlock && (depth > 0 || strings.HasPrefix(following, ".") || strings.HasPrefix(following, "->"))
}
