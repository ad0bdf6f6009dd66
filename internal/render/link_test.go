package render

import (
	"strings"
	"testing"

	"github.com/wiggum/wiggum/rules"
)

func TestOnlyAFindingsLinkComesAlive(t *testing.T) {
	const log, odd = "https://github.com/acme/shop/actions/runs/7/job/8", "https://a.test/>@dana"
	for _, c := range []struct{ quoted, link, want string }{
		{log, log, "(<" + log + ">)"},
		{log, "", "(`" + log + "`)"},
		{odd, odd, "(`" + odd + "`)"},
	} {
		got := findingWithFix(rules.Finding{Fix: "Read its log (" + rules.Code(c.quoted) + ").", Link: c.link})
		if !strings.Contains(got, c.want) {
			t.Errorf("%q is not in %q", c.want, got)
		}
	}
}
