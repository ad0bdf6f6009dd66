package quarantine

import (
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// checkHollowTests reports the tests that stay but can no longer fail, and returns the files that have one.
// Where new tests take the place of others, no more than spare of them may be unable to fail.
func checkHollowTests(r tell.Report, files []*source.Reading, replaces bool, spare int) map[*source.Reading]bool {
	hollowed := map[*source.Reading]bool{}
	for _, f := range files {
		if f.Change == diff.Removed || f.Change == diff.Added && !replaces {
			continue
		}
		for _, h := range f.HollowTests() {
			r.Hit(1)
			if h.New {
				if spare--; spare >= 0 || !replaces {
					continue
				}
			}
			add := r.Block
			if h.Partly {
				add = r.Note
			}
			message, fix := sayHollow(h)
			add(message, tell.Finding{Path: f.Path, Line: h.Line, Message: message, Fix: fix})
			hollowed[f] = true
		}
	}
	return hollowed
}

func sayHollow(h source.Hollow) (message, fix string) {
	name, cause := tell.Code(h.Name), tell.Code(h.Cause)
	fix = "Put its assertions back as they were, and fix the test or the code if it fails."
	var why string
	switch h.Way {
	case source.Returns:
		return name + " returns before its assertions, at " + cause + ", with no condition.",
			"Remove that, and fix the test or the code. If the test cannot run somewhere, skip it on that condition."
	case source.Removed:
		why = "it has no assertion left"
	case source.CommentedOut:
		why = "its assertions are commented out"
	case source.NeverRuns:
		why = "the condition of " + cause + " never holds"
	case source.Constant:
		why = cause + " is constant"
	case source.Swallowed:
		why, fix = cause+" swallows the failure", "Remove the handler, and fix the test or the code if it fails."
	}
	switch {
	case h.New:
		return "The new test " + name + " cannot fail: " + why + ".", "Have it assert something that the code does."
	case h.Partly:
		return name + " checks less than it did: " + why + ".", fix
	}
	return name + " can no longer fail: " + why + ".", fix
}
