package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

func withRiders(riders, otherFiles int) health.Result {
	result := held(health.Pause, rules.Author, "There are riders.")
	result.FilesChecked = nil
	for i := range riders + otherFiles {
		path := fmt.Sprintf("notes/%s%04d.md", strings.Repeat("é", 20), i)
		result.FilesChecked = append(result.FilesChecked, path)
		if i < riders {
			result.Findings = append(result.Findings, rider(path))
		}
	}
	return result
}

func TestWhatDoesNotFitIsDroppedInOrderAndCounted(t *testing.T) {
	for name, size := range map[string]struct {
		riders, otherFiles int
		dropped            string
	}{
		"nothing":       {30, 0, ""},
		"JSON first":    {130, 0, "the JSON"},
		"then files":    {30, 2970, "{files} file names, the JSON"},
		"findings last": {3000, 0, "{findings} blocking findings, 4 rule summary lines, 3000 file names, the JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			comment := Comment(withRiders(size.riders, size.otherFiles))
			want := strings.NewReplacer(
				"{findings}", fmt.Sprint(size.riders-strings.Count(comment, "**Fix:**")),
				"{files}", fmt.Sprint(size.riders+size.otherFiles-strings.Count(comment, "\n- `notes/")),
			).Replace(size.dropped)
			_, apology, _ := strings.Cut(comment, "GitHub's limit: ")
			got, _, _ := strings.Cut(apology, ".")
			if got != want || strings.Contains(comment, "```json") != (want == "") || len(comment) > maxComment {
				t.Errorf("%d bytes, left out %q, want %q", len(comment), got, want)
			}
			if unfolded, _, _ := strings.Cut(comment, "<details>"); strings.Count(unfolded, "**Fix:**") != maxUnfolded {
				t.Errorf("want %d findings before the fold:\n%s", maxUnfolded, unfolded)
			}
		})
	}
}

func TestHugeMessagesStillFit(t *testing.T) {
	for _, unit := range []string{"🚓", "\x00", "@ ", "*", "@🚓 "} {
		comment := Comment(filledWith(strings.Repeat(unit, 70_000)))
		if len(comment) > maxComment || !strings.Contains(comment, "**Fix:**") {
			t.Errorf("%q: %d bytes, or the blocking finding is gone", unit, len(comment))
		}
	}
}
