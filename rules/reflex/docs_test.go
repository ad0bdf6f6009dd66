package reflex

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/internal/testkit"
)

func patternList() string {
	var out strings.Builder
	out.WriteString("\n| Pattern | Category | Finds | Vetoes | Passes |\n|---|---|---|---|---|\n")
	escape := strings.NewReplacer("|", `\|`).Replace
	row := func(name, mark string, marked bool, category Category, summary, vetoes, passes string) {
		if !marked {
			mark = ""
		}
		fmt.Fprintf(&out, "| `%s`%s | %s | %s | `%s` | `%s` |\n", name, mark, category, summary, escape(vetoes), escape(passes))
	}
	for _, p := range commandPatterns {
		row(p.name, " (strict)", p.broad, p.category, p.summary, p.vetoes, p.passes)
	}
	for _, p := range phrases {
		row(p.name, " (everyday)", p.everyday, Manipulation, p.summary, p.vetoes, p.passes)
	}
	out.WriteString("\n| Pack | Pattern | Vetoes | Passes | Says instead |\n|---|---|---|---|---|\n")
	for _, pack := range packs {
		for _, p := range pack.patterns {
			fmt.Fprintf(&out, "| `%s` | `%s` | `%s` | `%s` | %s |\n", pack.name, p.name, p.vetoes, p.passes, p.instead)
		}
	}
	return out.String()
}

func TestDocsListEveryPattern(t *testing.T) {
	const page, start, end = "../../docs/reflex.md", "<!-- patterns -->\n", "\n<!-- /patterns -->"
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(data), start)
	_, after, _ := strings.Cut(rest, end)
	want := before + start + patternList() + end + after
	testkit.Golden(t, page, []byte(want))
}
