package prove

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/rules"
)

// Describe words a proof for a person.
func Describe(proof evidence.Proof) string {
	var lines []string
	switch {
	case !proof.PassesOnHead:
		lines = append(lines, "Not proved: the command fails on the head. Make it pass with only the committed files.")
	case proof.FailsOnBase:
		lines = append(lines, "Proved: the command fails without the change and passes with it.")
	case len(proof.Tests) == 0:
		lines = append(lines, "Not proved: the command passes without the change, and the branch changes no test file.")
	default:
		lines = append(lines, "Not proved: the command passes without the change. Write a test that needs it.")
	}
	if proof.BaseBuildFails {
		lines = append(lines, "The build fails on the base, so it may be that no test ran there. "+
			"That shows that the tests use the change, not that they check it.")
	}
	for _, file := range proof.InlineTests {
		lines = append(lines, fmt.Sprintf("Cannot prove the tests inside %q: they cannot be parted from its source. "+
			"Move one to a test file to prove it.", file))
	}
	if proof.OldTests != "" {
		lines = append(lines, describeOldTests(proof))
		lines = append(lines, describeHunks(proof)...)
	}
	return strings.Join(lines, "\n")
}

func describeOldTests(proof evidence.Proof) string {
	switch {
	case proof.OldTests == evidence.OldTestsPass:
		return "The base's own tests pass on the head's source."
	case proof.PassesOnHead:
		return "The base's own tests fail on the head's source, so the change rewrote what was expected."
	}
	return "The base's own tests fail on the head's source too."
}

func describeHunks(proof evidence.Proof) (lines []string) {
	unproven := proof.UnprovenHunks()
	if tried := len(proof.Needed) + len(proof.BreakBuild) + len(unproven); tried > 0 {
		lines = append(lines, fmt.Sprintf("The command fails without %d of %s tried.", tried-len(unproven), plural(tried, "hunk", "hunks")))
	} else if proof.Left == 0 {
		return []string{"There is no hunk of source to take back."}
	}
	list := func(heading string, hunks []rules.Place) {
		if len(hunks) > 0 {
			lines = append(lines, heading)
		}
		for _, hunk := range hunks {
			lines = append(lines, "  "+where(hunk))
		}
	}
	list("Without each of these only the build fails:", proof.BreakBuild)
	list("It still passes without each of these, so no test needs them:", unproven)
	if proof.Left > 0 {
		why := "; --max-hunks sets how many are."
		if !proof.PassesOnHead {
			why = ", since the command fails with all of them."
		}
		lines = append(lines, plural(proof.Left, "hunk was", "hunks were")+" not tried"+why)
	}
	return lines
}

// where writes a place so that no character of its path acts on the terminal.
func where(place rules.Place) string {
	quoted := strconv.QuoteToGraphic(place.Path)
	return fmt.Sprintf("%s:%d", quoted[1:len(quoted)-1], place.Line)
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
