package rules

import "fmt"

// ProofDetail is what reports of `wiggum prove` say beyond their two results.
type ProofDetail struct {
	// BaseBuildFails is whether a run on the base failed to build, so that perhaps no test ran.
	BaseBuildFails bool `json:"base_build_fails,omitempty"`
	// OldTestsFail is whether the base's own tests fail on the head's source.
	OldTestsFail bool `json:"old_tests_fail,omitempty"`
	// Unproven lists hunks of source without which the tests still pass.
	Unproven []Place `json:"unproven,omitempty"`
	// HunksLeft counts the hunks that `--deep` did not try.
	HunksLeft int `json:"hunks_left,omitempty"`
}

// Place is a line of a file on the head.
type Place struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

func reportProofDetail(p *pull, r *report, required bool) {
	detail := p.Evidence.Value.ProofDetail
	if detail.BaseBuildFails {
		r.note("no build", Finding{
			Message: "Without the change the build fails, so `wiggum prove` shows that the tests use it, not that they check it.",
			Fix:     "Break the new code once, and see that a test fails.",
		})
	}
	if detail.OldTestsFail {
		r.note("old tests", Finding{
			Message: "The base's own tests fail on this source, so the change rewrote what was expected.",
			Fix:     "If the behaviour is meant to change, say so in the description. If not, restore the old tests and make them pass.",
		})
	}
	if detail.HunksLeft > 0 {
		r.note("hunks left", Finding{
			Message: fmt.Sprintf("`wiggum prove --deep` left %s untried.", count(detail.HunksLeft, "hunk")),
			Fix:     "Raise `--max-hunks`, or make the change smaller.",
		})
	}
	level := Note
	if required {
		level = Block
	}
	if len(detail.Unproven) == 0 {
		return
	}
	// A waiver holds until the file's change does.
	contents := map[string]string{}
	for _, file := range p.files() {
		contents[file.Path] = p.fingerprint(file)
	}
	for _, hunk := range detail.Unproven {
		r.hit()
		r.add(level, contents[hunk.Path], Finding{
			Path: hunk.Path, Line: hunk.Line,
			Message: "The tests still pass with this hunk taken back, so none of them needs it.",
			Fix:     "Add a test that fails without it, or move it out of this change. Then run `wiggum prove --deep` again.",
		})
	}
}
