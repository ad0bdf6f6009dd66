package publish

import (
	"slices"
	"testing"

	"github.com/wiggum/wiggum/internal/supervisor/state"
)

func TestWritesAreStoredAsTheReleaseStoredThem(t *testing.T) {
	message, err := Enclose(state.Message{}, TellMerge(true), Park("Yen"), TellMerge(true), Park("Tax"))
	if err != nil || string(message.Writes["park"]) != `["Yen","Tax"]` || string(message.Writes["merge"]) != "true" {
		t.Fatalf("stored as %s (%v)", message.Writes, err)
	}
	want := []enclosed{{Park("Yen"), 0}, {Park("Tax"), 1}, {TellMerge(true), 0}}
	if got, err := writesIn(message); !slices.Equal(got, want) {
		t.Errorf("read as %v (%v)", got, err)
	}
}

func TestAWriteThatIsNotListedIsNotDroppedInSilence(t *testing.T) {
	if _, err := Enclose(state.Message{}, Withdrawal{}); err == nil {
		t.Error("it was accepted")
	}
}
