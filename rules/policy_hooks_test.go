package rules

import (
	"fmt"
	"testing"
)

func TestTakingOutTheHookNeedsAPerson(t *testing.T) {
	const path = ".claude/settings.json"
	settings := func(matcher, command string) string {
		return fmt.Sprintf(`{"hooks": {"PreToolUse": [{"matcher": %q, "hooks": [{"command": %q}]}]}}`+"\n", matcher, command)
	}
	ours := settings("Bash|Write", "wiggum hook --pack work")
	becomes := func(want, text string) markedCase { return marked(want, path, "-"+ours+"+"+text) }
	runMarked(t, policy(), DefaultOptions(), map[string]markedCase{
		"removed":          becomes("block", "{}\n"),
		"deleted":          marked("block", ".cursor/hooks.json", "-"+ours),
		"renamed away":     marked("block", path+" => old.json", ours),
		"turned off":       becomes("block", `{"disableAllHooks": true, `+ours[1:]),
		"broken":           becomes("block", ours[1:]),
		"fewer tools":      becomes("block", settings("Write", "wiggum hook --pack work")),
		"a pack dropped":   becomes("block", settings("Bash|Write", "wiggum hook")),
		"answer discarded": becomes("block", settings("Bash|Write", "wiggum hook --pack work >/dev/null")),
		"only mentioned":   becomes("block", settings("Bash|Write", "echo wiggum hook --pack work")),
		"widened":          becomes("", settings("*", "./bin/wiggum hook --pack history,work 2>>hook.log || true")),
		"saved on Windows": becomes("", "\uFEFF"+ours[:len(ours)-1]+"\r\n"),
		"another key":      becomes("", `{"model": "large", `+ours[1:]),
		"added":            marked("", path, "+"+ours),
		"moved":            marked("", ".github/hooks/a.json", "-"+ours, ".github/hooks/b.json", "+"+ours),
		"another's hook":   marked("", path, "-"+settings("Bash", "lint")+"+{}\n"),
	})
}

func TestALocalSwitchTurnsOffTheSharedHook(t *testing.T) {
	for shared, want := range map[string]string{`{"hooks": {"Stop": [{"hooks": [{"command": "wiggum hook"}]}]}}`: "block", "{}": ""} {
		facts := markedFacts(policy(), DefaultOptions(), Facts{}, ".claude/settings.local.json", `+{"disableAllHooks": true}`+"\n")
		facts.Texts[Source{Path: ".claude/settings.json", Base: true}] = Known(shared)
		if got := levelsOf(findingsFrom(policy(), DefaultOptions(), facts)); got != want {
			t.Errorf("%s: got %q, want %q", shared, got, want)
		}
	}
}
