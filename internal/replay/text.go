package replay

import (
	"fmt"
	"io"
	"strings"

	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/rules"
)

const (
	// shownReasons is how many findings of one change are printed. The JSON and the page have all.
	shownReasons = 3
	caveat       = "Commit messages stood in for descriptions, and rules that need GitHub or test reports were skipped."
)

// WriteText prints each held change with its reasons, and then the counts by rule.
func (r Report) WriteText(w io.Writer, colour bool) error {
	paint := func(code, text string) string {
		if !colour {
			return text
		}
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	var out strings.Builder
	for _, pull := range r.Pulls {
		if !pull.Held() {
			continue
		}
		fmt.Fprintln(&out, paint("1;31", string(pull.Verdict)), paint("2", pull.Short()+" "+pull.Date), paint("1", render.Plain(pull.Title)))
		reasons := pull.Reasons()
		for _, finding := range reasons[:min(len(reasons), shownReasons)] {
			fmt.Fprintf(&out, "  %s %s\n", paint("36", finding.Rule), render.Plain(strings.TrimSpace(place(finding)+" "+finding.Message)))
		}
		if more := len(reasons) - shownReasons; more > 0 {
			fmt.Fprintf(&out, "  and %d more\n", more)
		}
		out.WriteByte('\n')
	}
	if len(r.Rules) > 0 {
		fmt.Fprintln(&out, paint("2", fmt.Sprintf("%-18s %5s %5s", "rule", "held", "noted")))
		for _, count := range r.Rules {
			fmt.Fprintf(&out, "%-18s %5d %5d\n", count.Rule, count.Held, count.Noted)
		}
		out.WriteByte('\n')
	}
	fmt.Fprintf(&out, "%s\n%s\n", paint("1", r.Headline()), paint("2", caveat))
	_, err := io.WriteString(w, out.String())
	return err
}

// place says where a finding is, or is empty.
func place(f rules.Finding) string {
	switch {
	case f.Path == "":
		return ""
	case f.Line == 0:
		return f.Path + ":"
	}
	return fmt.Sprintf("%s:%d:", f.Path, f.Line)
}

// ProgressBar returns a function that draws a bar on a terminal, and wipes it when all is done.
func ProgressBar(terminal io.Writer) func(done, total int) {
	const width = 30
	return func(done, total int) {
		if done == total {
			fmt.Fprint(terminal, "\r\x1b[K")
			return
		}
		filled := width * done / total
		fmt.Fprintf(terminal, "\r%s%s %d/%d", strings.Repeat("█", filled), strings.Repeat("░", width-filled), done, total)
	}
}
