package prose

import (
	"strings"
	"testing"
)

func TestProse(t *testing.T) {
	for name, c := range map[string]struct{ markdown, want string }{
		"line endings":        {"\uFEFFone\r\ntwo\rthree\n\nfour", "one\ntwo\nthree\n\nfour"},
		"comment":             {"one <!-- two\nthree --> four", "one four"},
		"unclosed comment":    {"one\n\n<!-- two\n\nthree", "one"},
		"comment in code":     {"`<!--` one `-->`", "\uFFFC one \uFFFC"},
		"link definition":     {"[//]: # (one)\n\ntwo", "two"},
		"quote and lazy line": {"> one\ntwo\n\nthree", "three"},
		"tag inside a quote":  {"> </blockquote>\n>\n> one", ""},
		"HTML quote":          {"<BLOCKQUOTE>\n\none\n\n<blockquote>two</blockquote>three</blockquote>four", "four"},
		"code blocks":         {"```\none\n```\n\n    two\n\n<pre>\n\nthree\n</pre>\nfour", "four"},
		"HTML code":           {"one <code>two</code> three", "one \uFFFC three"},
		"details":             {"<details><summary>One</summary>\n\ntwo\n</details>", "# One\n\ntwo"},
		"attribute":           {`<p title="a > one">two</p>`, "two"},
		"table":               {"|one|two|\n|-|-|\n|three|four|", "| one | two\n| three | four"},
		"lists":               {"1. one\n\n   two\n2. three", "- one\ntwo\n- three"},
		"links":               {"[one](two 'three') <https://example.com> ![four](five)", "one https://example.com \uFFFC"},
		"link to an issue":    {"Fixes [#4](https://github.com/a/b/issues/4).", "Fixes https://github.com/a/b/issues/4."},
		"escapes":             {`\#4 &amp; &#35;5 \<b> a&nbsp;b`, "#4 & #5 <b> a b"},
		"emphasis":            {"**Triage:** _none_", "Triage: none"},
	} {
		if got := strings.TrimSuffix(Plain(c.markdown), "\n"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyARenderedLineStartsWithACommand(t *testing.T) {
	for markdown, want := range map[string]bool{
		"/wiggum merge":                  true,
		"Thanks.\r\n  /wiggum merge":     true,
		"Thanks.<br>/wiggum merge":       true,
		"<!-- ok -->\n/wiggum merge":     true,
		"- /wiggum merge":                false,
		"- one\n\n- /wiggum merge":       false,
		"# /wiggum merge":                false,
		"|/wiggum merge|\n|-|":           false,
		"|a<br>/wiggum merge|\n|-|":      false,
		"`say`/wiggum merge":             false,
		"`say\n/wiggum merge`":           false,
		"Say <!--\n-->/wiggum merge":     false,
		"Say&#10;/wiggum merge":          false,
		"Say\u2028/wiggum merge":         false,
		"<div>Say\n/wiggum merge</div>":  false,
		"![/wiggum merge](a.png)":        false,
		"~~/wiggum merge~~":              false,
		"<del>/wiggum merge</del>":       false,
		"> Say\n/wiggum merge":           false,
		"<kbd>/wiggum merge</kbd>":       false,
		"Say <a title='\n/wiggum x'>":    false,
		"<pre>\n\n/wiggum merge\n":       false,
		"Say <code>\n\n/wiggum merge\n":  false,
		"```\nnever closed\n/wiggum run": false,
	} {
		if got := strings.Contains("\n"+Plain(markdown), "\n/wiggum"); got != want {
			t.Errorf("%q reads as %q", markdown, Plain(markdown))
		}
	}
}

func TestNamesThatLookLikeEmphasisStayWhole(t *testing.T) {
	const names = "pkg/__init__.py src/**/*.go and lib/**/*.ts `a b.txt`"
	if got := Read(names + " <!-- c.go -->").WithCode; got != names+"\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzProse(f *testing.F) {
	for _, seed := range []string{"# a\n- b `c`\n\n|d|\n|-|", "<a href=x>#4</a></a><pre>\n", "<li><p><!-- a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, markdown string) {
		markdown = strings.ReplaceAll(markdown, "\r", "")
		read := Read(markdown)
		if windows := Read(strings.ReplaceAll(markdown, "\n", "\r\n")); windows.Plain != read.Plain || windows.WithCode != read.WithCode {
			t.Errorf("CRLF gives %q, LF gives %q", windows.WithCode, read.WithCode)
		}
		if quoted := Plain("> " + strings.ReplaceAll(markdown, "\n", "\n> ")); quoted != "" {
			t.Errorf("a quote says %q", quoted)
		}
	})
}

func TestMarkupPastTheLimitsIsText(t *testing.T) {
	if got := Plain(strings.Repeat("*a* ", maxProseMarks/2) + "*b*\n\n*c*"); !strings.HasSuffix(got, "a *b*\n\nc\n") {
		t.Errorf("ends with %q", got[len(got)-20:])
	}
	if got := Plain(strings.Repeat("+ ", maxProseDepth/2+1) + "a"); got != "- + a\n" {
		t.Errorf("got %q", got)
	}
}
