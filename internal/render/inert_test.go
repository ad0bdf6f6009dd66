package render

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

var oddTexts = []string{
	"ping @nobody and @acme/team.", "see #12, acme/shop#3 and GH-4", "(https://example.com/x), www.example.com, a@example.com",
	"[click](example.com) ![x](y) [a]: b", "<img src=x> <!-- </details> &amp; &#64;nobody", "**a** _b_ ~~c~~ $x$ :tada: [^1]",
	"# title", "> quote", "- item", "+ item", "1. item", "2)", "---", "===", "    indented", "| a | b |\n|-|-|", ":-:", "[ ] task",
	"`", "``", "```\n@nobody", "~~~", "`a``@b`", "\\`@a`", "@`a`", "www``.example.com", "` `", "`a`\\", "x`` ::y",
	"/wiggum merge", "a\n/wiggum merge", "a\r::set-output name=x::y", " ::error::x", "a ##[group]b", "##``[x]", "###[[",
	"\x1b[31mred\x1b]8;;x\a", "\u202egnp.exe\u2066", "@\u200bnobody", "a\u2028b\u0085c", "\xff\xc3", "\U000e0041", "🚓", "3fa2c1d9",
}

// page is a rendering as GitHub's parser sees it.
type page struct {
	structure []string // every node but text and code, with raw HTML spelled out
	prose     string   // the text outside code
	json      string
}

func parse(markdown string) page {
	source := []byte(markdown)
	var p page
	root := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The visitor returns no error.
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.CodeSpan:
			p.prose += "…"
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			p.prose += string(util.UnescapePunctuations(node.Value(source)))
			if node.SoftLineBreak() || node.HardLineBreak() {
				p.prose += "\n"
			}
		case *ast.FencedCodeBlock:
			p.json = string(node.Lines().Value(source))
		case *ast.RawHTML:
			p.structure = append(p.structure, string(node.Segments.Value(source)))
		default:
			p.structure = append(p.structure, node.Kind().String())
			if node.Type() == ast.TypeBlock {
				p.prose += "\n"
			}
		}
		return ast.WalkContinue, nil
	})
	return p
}

var (
	aliveOnGitHub = regexp.MustCompile(`(?im)@\w|(#|\bgh-)\d|://|www\.\w|:\w+:|^ */wiggum|\b3fa2c1d9\b`)
	runnerCommand = regexp.MustCompile(`(?m)^\s*::|##\[`)
	ownColour     = regexp.MustCompile("\x1b\\[[0-9;]+m")
)

func assertVisible(t *testing.T, output string) {
	t.Helper()
	if !utf8.ValidString(output) || strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("holds a control character or bad UTF-8: %q", output)
	}
}

func FuzzSentence(f *testing.F) {
	for _, odd := range oddTexts {
		f.Add(odd)
	}
	f.Fuzz(func(t *testing.T, odd string) {
		sentence := Sentence(odd)
		assertVisible(t, sentence)
		want := []string{"Document", "Paragraph"}
		if sentence == "" {
			want = want[:1]
		}
		if got := parse(sentence); !slices.Equal(got.structure, want) || aliveOnGitHub.MatchString(got.prose) || strings.Contains(sentence, "\n") {
			t.Errorf("%q came alive: %+v", sentence, got)
		}
		if got := parse("a\n" + sentence); len(got.structure) != 2 || got.structure[1] != "Paragraph" {
			t.Errorf("%q changed the line above it: %+v", sentence, got)
		}
	})
}

// filledWith is a result with the text in every place that a pull request or a policy can reach.
func filledWith(odd string) health.Result {
	result := held(health.Pause, rules.Human, odd+" a")
	for _, level := range []rules.Level{rules.Block, rules.Note, rules.Waived} {
		result.Findings = append(result.Findings, finding("file-list", level, rules.Author, odd+"b", 2, odd+" c", odd+" d"))
	}
	option := health.Option{Action: odd + " e", Cost: odd + " f"}
	result.Escalation = &health.Escalation{Recommended: option, Alternative: option, Why: odd}
	result.Component, result.DiagnosticsSummary, result.Skips["gate"] = odd+"g", odd+" h", odd+" i"
	result.FilesChecked = []string{odd + "j"}
	return result
}

func FuzzVerdict(f *testing.F) {
	for _, odd := range oddTexts {
		f.Add(odd)
	}
	want := parse(Comment(filledWith("harmless"))).structure
	f.Fuzz(func(t *testing.T, odd string) {
		odd = odd[:min(len(odd), 200)] // so that nothing is dropped
		result := filledWith(odd)
		comment := Comment(result)
		assertVisible(t, comment)
		got := parse(comment)
		if !slices.Equal(got.structure, want) || aliveOnGitHub.MatchString(got.prose) {
			t.Errorf("came alive:\n%s", comment)
		}
		var decoded health.Result
		if err := json.Unmarshal([]byte(got.json), &decoded); err != nil || utf8.ValidString(odd) && decoded.Reason != result.Reason || strings.Contains(got.json, "```") {
			t.Errorf("the JSON did not survive (%v):\n%s", err, got.json)
		}

		plain, coloured := terminal(t, result, false), terminal(t, result, true)
		for _, log := range []string{plain, coloured, Plain(odd)} {
			assertVisible(t, ownColour.ReplaceAllString(log, ""))
			if runnerCommand.MatchString(log) {
				t.Errorf("holds a runner command:\n%s", log)
			}
		}
		if got, want := strings.Count(plain, "\n"), strings.Count(terminal(t, filledWith("harmless"), false), "\n"); got != want {
			t.Errorf("%d lines, want %d:\n%s", got, want, plain)
		}

		description := Description(result)
		assertVisible(t, description)
		if utf8.RuneCountInString(description) > 140 || strings.ContainsFunc(description, func(r rune) bool { return r > 0xFFFF || r == '\n' }) {
			t.Errorf("GitHub would refuse the description %q", description)
		}
	})
}

func TestSentenceKeepsOrdinaryTextReadable(t *testing.T) {
	for message, want := range map[string]string{
		"Name `a_b.go` (50% of it), or don't: it's 1.5 times larger.": "Name `a_b.go` (50% of it), or don't: it's 1.5 times larger.",
		"Ask @dana about (#12).": "Ask `@dana` about (`#12`).",
		"4/30 → 1/30, naïve 日本語": "4/30 → 1/30, naïve 日本語",
		"a\u202eb":               `a\\u202eb`,
	} {
		if got := Sentence(message); got != want {
			t.Errorf("Sentence(%q) = %q, want %q", message, got, want)
		}
	}
}
