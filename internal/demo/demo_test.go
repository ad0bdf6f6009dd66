package demo

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/health"
)

func TestTheDemoFailsWhereTheEngineDoesNotFollowTheStory(t *testing.T) {
	out := filepath.Join(t.TempDir(), "tour")
	_, err := play(t.Context(), policy+"rules: {file-list: {level: note}}\n", out)
	if err == nil || !strings.Contains(err.Error(), "scratch notes") || !strings.Contains(err.Error(), "published {verdict:PROCEED") {
		t.Errorf("with riders allowed, got %v", err)
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("a failed demo was kept")
	}
}

func TestAnInterruptedDemoLeavesNothing(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if _, err := Play(ctx, ""); err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Errorf("got %v", err)
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("left %v (%v)", left, err)
	}
}

func TestColourIsOnlyGivenWhenAskedFor(t *testing.T) {
	story := Story{Scenes: []Scene{{Steps: []Step{{Result: &health.Result{Verdict: health.Abort, Reason: "No."}}}}}}
	for colour, want := range map[bool]string{true: "   \x1b[1;31mABORT\x1b[0m         No.\n", false: "   ABORT         No.\n"} {
		var out strings.Builder
		if err := story.Print(&out, colour); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("colour %v: got %q (%v)", colour, out.String(), err)
		}
	}
}

func TestTheLoopsSceneFailsWhereTheEngineDoesNotFollowIt(t *testing.T) {
	script := turns()
	script[1].result = "not ok 10 - test_tax\n"
	if _, err := playLoop(t.Context(), script); err == nil || !strings.Contains(err.Error(), "round 3") {
		t.Errorf("with an error that changes, got %v", err)
	}
	t.Setenv("PATH", t.TempDir())
	if scene, err := playLoop(t.Context(), script); err != nil || !strings.Contains(scene.Steps[0].Event, "needs git") {
		t.Errorf("with no git, got %+v, %v", scene, err)
	}
}
