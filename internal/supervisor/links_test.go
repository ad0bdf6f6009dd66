package supervisor

import (
	"slices"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/sandbox"
)

func TestALinkIsToldFromAFileAndAnOrdinaryFileCostsNoRequest(t *testing.T) {
	w := newWorld(t, lanes)
	for content, want := range map[string]struct {
		standing health.Standing
		asks     bool
	}{
		sandbox.LinkTo + "/opt/data": {health.Blocked, true},
		"/opt/data":                  {health.Passed, true},
		"/opt/data\n":                {health.Passed, false},
	} {
		pull := w.open(sandbox.PullSpec{Files: sandbox.Files{"web/data": content}})
		pull.Run(sandbox.Pass("test"))
		w.hub.ResetRequests()
		standing := w.judge(pull).Rules["leftovers"]
		asked := slices.ContainsFunc(w.hub.Requests(), func(r sandbox.Request) bool { return strings.Contains(r.Path, "/git/trees/"+pull.Head()) })
		if standing != want.standing || asked != want.asks {
			t.Errorf("%q: leftovers gave %q, and asking for the tree was %v", content, standing, asked)
		}
	}
}
