package state

import (
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/worth"
)

func TestAccountsLeaveTheIndexAndAreReadOnlyAsFarBackAsAsked(t *testing.T) {
	book, err := ledger.Folder(t.TempDir()).View(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	files, index, start := Open(t.Context(), book), &Index{}, time.Date(2030, 3, 1, 0, 0, 0, 0, time.UTC)
	hour := func(n int) time.Time { return start.Add(time.Duration(n) * time.Hour) }
	for number := 1; number <= 350; number++ {
		record := &Record{}
		for range 2 {
			if err := files.KeepAccount(index, record, worth.Pull{Number: number, Ended: hour(number)}, hour(number)); err != nil {
				t.Fatal(err)
			}
		}
	}
	if len(index.Ended.Pulls) != 50 {
		t.Errorf("the index holds %d accounts", len(index.Ended.Pulls))
	}
	for since, first := range map[int]int{0: 1, 100: 1, 101: 101, 301: 301} {
		got, err := files.Accounts(index, hour(since))
		if err != nil || got[0].Number != first || len(got) != 351-first || got[len(got)-1].Number != 350 {
			t.Errorf("since hour %d: %d accounts from #%d, %v", since, len(got), got[0].Number, err)
		}
	}
	index.Ended.Earlier = "archive/ended/lost.json"
	if _, err := files.Accounts(index, start); err == nil {
		t.Error("a lost file passed for no pull requests")
	}
}
