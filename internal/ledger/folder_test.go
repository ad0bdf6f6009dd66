package ledger

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/health"
)

func TestSixteenWritersInAFolderLoseNothing(t *testing.T) {
	f := folderOf(t, nil)
	race(t, func() Store { return f })
}

// dieAfter records the third failure, as a writer that dies once it has replaced some files.
// It reports whether those were all.
func dieAfter(t *testing.T, f folder, replaced int) (all bool) {
	t.Helper()
	book := view(t, f)
	check(t, book.fill(t.Context(), recording(t.Context(), 0, failure(""))))
	writes, err := f.begin(t.Context(), book)
	check(t, err)
	for _, path := range slices.Sorted(maps.Keys(writes))[:replaced] {
		check(t, f.replace(path, writes[path].New))
	}
	return replaced == len(writes)
}

func TestAWriterMayDieAfterAnyFile(t *testing.T) {
	full := filler(logLimit - 2*len(failureLine) - 1)
	for name, before := range map[string]string{"a short log": "", "a log that rolls over": full} {
		t.Run(name, func(t *testing.T) {
			outcomes := strings.Count(before, "\n") + 3
			for replaced, all := 0, false; !all; replaced++ {
				f := folderOf(t, map[string]string{outcomeLog: before + failureLine + failureLine})
				all = dieAfter(t, f, replaced)
				wantStory(t, f, outcomes, health.Suspended)

				// A script that takes no lock adds lines before wiggum runs again.
				appendText(t, f, outcomeLog, successLine+successLine)
				record(t, f, 25)
				wantStory(t, f, outcomes+2, health.Suspended, health.Requalifying)
				if notices := text(t, f, notificationLog); strings.Count(notices, "\n") != 2 || text(t, f, journalFile) != "" {
					t.Errorf("after %d files: the journal is left, or the notifications are %q", replaced, notices)
				}
			}
		})
	}
}

func TestAStateFileEditedAfterACrashIsNotOverwritten(t *testing.T) {
	f := folderOf(t, map[string]string{outcomeLog: failureLine + failureLine})
	dieAfter(t, f, 0)
	appendText(t, f, StateFile, "{half an edit")
	if err := f.Update(t.Context(), recording(t.Context(), 1)); !isCorrupt(err) || text(t, f, StateFile) != "{half an edit" {
		t.Errorf("got %v and %q", err, text(t, f, StateFile))
	}
}

func TestADamagedJournalIsAnError(t *testing.T) {
	for _, content := range []string{"{", `{"../elsewhere": {}}`, `{"index.json": {"old_size": -1}}`} {
		err := folderOf(t, map[string]string{journalFile: content}).Update(t.Context(), recording(t.Context(), 0))
		if err == nil || !strings.Contains(err.Error(), journalFile) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}
