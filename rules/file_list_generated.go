package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	attributesFile = ".gitattributes"
	// maxEvidence bounds the whole files asked for, of each kind, since each costs a request.
	maxEvidence = 6
)

// generatedEvidence lists the files that could show strays to be generated: the attributes above them,
// and the heads of those whose diff starts further down. Both are the base's, which the change cannot edit.
func generatedEvidence(strays []stray) []Source {
	var attributes, headers []Source
	listed := map[Source]bool{}
	add := func(to *[]Source, file string) {
		if source := (Source{Path: file, Base: true}); !listed[source] {
			listed[source] = true
			*to = append(*to, source)
		}
	}
	for _, s := range strays {
		if s.fault == unnamedInstruction {
			continue
		}
		for dir := s.Path; dir != path.Dir(dir); {
			dir = path.Dir(dir)
			add(&attributes, path.Join(dir, attributesFile))
		}
		if s.Change != Added && !s.Binary && (len(s.Hunks) == 0 || s.Hunks[0][0].Old > 1) {
			add(&headers, s.basePath())
		}
	}
	// Outer attributes come first, since inner ones override them.
	slices.SortStableFunc(attributes, func(a, b Source) int { return strings.Count(a.Path, "/") - strings.Count(b.Path, "/") })
	return append(attributes[:min(len(attributes), maxEvidence)], headers[:min(len(headers), maxEvidence)]...)
}

// readGenerated returns the paths of the changed files that the evidence shows to be generated.
func readGenerated(p *pull, r *report, sources []Source) map[string]bool {
	var marks []generatedMark
	headed := map[string]bool{}
	for _, source := range sources {
		text, _ := p.text(r, source) // It reports what it cannot read.
		if path.Base(source.Path) == attributesFile {
			marks = append(marks, readAttributes(path.Dir(source.Path), text)...)
		} else {
			lines := strings.SplitN(text, "\n", headerLines+1)
			headed[source.Path] = slices.ContainsFunc(lines[:min(len(lines), headerLines)], func(line string) bool { return saysGenerated(source.Path, line) })
		}
	}
	generated := map[string]bool{}
	for _, f := range p.Files.Value {
		marked := false
		for _, mark := range marks {
			if inside, ok := strings.CutPrefix(f.Path, mark.dir); ok && doublestar.MatchUnvalidated(mark.glob, inside) {
				marked = mark.set
			}
		}
		generated[f.Path] = marked || headed[f.basePath()]
	}
	return generated
}

// generatedMark is a line of .gitattributes that sets or unsets linguist-generated.
type generatedMark struct {
	dir, glob string
	set       bool
}

var attributeLine = pattern(`^\s*(?:"([^"]+)"|([^\s#]\S*))\s(?:.*\s)?([-!]?)linguist-generated(?:=(\S*))?(?:\s|$)`)

func readAttributes(dir, text string) []generatedMark {
	var marks []generatedMark
	for line := range strings.Lines(text) {
		m := attributeLine().FindStringSubmatch(line)
		if m == nil {
			continue
		}
		glob := m[1] + m[2]
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		marks = append(marks, generatedMark{
			dir:  strings.TrimPrefix(dir+"/", "./"),
			glob: strings.TrimPrefix(glob, "/"),
			set:  m[3] == "" && m[4] != "false",
		})
	}
	return marks
}
