package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/internal/read/agents"
)

const claudeSettings = ".claude/settings.json"

func repository(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func run(t *testing.T, root string, names ...string) (Done, error) {
	chosen, err := Choose(root, names)
	if err != nil {
		t.Fatal(err)
	}
	return Into(root, chosen)
}

func read(t *testing.T, root, name string) string {
	data, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// checkAdded fails unless new settings have each of the agent's hooks, and all that the old ones had, in order.
func checkAdded(t *testing.T, agent agents.Agent, old, text string) {
	t.Helper()
	root, err := agents.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	for _, event := range agent.Events {
		if !slices.ContainsFunc(agents.Read(root).Hooks, func(h agents.Hook) bool { return h.Name == event.Name }) {
			t.Errorf("no hook for %s in\n%s", event.Name, text)
		}
	}
	rest := text
	var found bool
	for _, b := range []byte(strings.Join(strings.Fields(strings.ReplaceAll(old, "null", "")), "")) {
		if _, rest, found = strings.Cut(rest, string([]byte{b})); !found {
			t.Fatalf("part of\n%s\nis lost in\n%s", old, text)
		}
	}
}

var savedSettings = []string{
	"", "{}", `{"model":"opus"}`, `{"hooks": null}`, `{"hooks": {"Stop": [], "stop": null}}`,
	"{\r\n\t\"model\": \"caf\xe9\"\r\n}",
	"// ours\n{\n  \"model\": \"opus\" // the best\n}\n// end\n",
	"{\n  \"hooks\": {\n    \"Stop\": [{\"hooks\": [{\"command\": \"say done\"}]},],\n  },\n}\n",
	`{"hooks": {"Stop": []}, "hooks": {"Other": 1e400}}`,
	`{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "wiggum reflex --hook"}]}]}}`,
}

func TestHooksAreAddedOnceAndNothingIsLost(t *testing.T) {
	for _, agent := range agents.All() {
		for _, old := range savedSettings {
			root := repository(t, map[string]string{agent.Settings: old})
			first, err := run(t, root)
			text := read(t, root, agent.Settings)
			second, _ := run(t, root)
			if want := []string{agent.Settings}; err != nil || !slices.Equal(first.Written, want) || !slices.Equal(second.Kept, want) ||
				len(second.Written) > 0 || read(t, root, agent.Settings) != text {
				t.Errorf("%s, %q: got %+v (error %v), and then %+v", agent.Name, old, first, err, second)
			}
			checkAdded(t, agent, old, text)
		}
	}
}

func FuzzWithHooks(f *testing.F) {
	for _, old := range savedSettings {
		f.Add(old, uint8(len(old)))
	}
	f.Fuzz(func(t *testing.T, old string, n uint8) {
		agent := agents.All()[int(n)%len(agents.All())]
		if text, _, err := withHooks([]byte(old), agent); err == nil {
			checkAdded(t, agent, old, string(text))
		}
	})
}

func TestTheFilesOwnLayoutIsFollowed(t *testing.T) {
	root := repository(t, map[string]string{".cursor/hooks.json": "\uFEFF{\r\n\t\"hooks\": {\r\n\t\t\"stop\": [\r\n\t\t\t{\"command\": \"wiggum hook --pack work\"}\r\n\t\t]\r\n\t}\r\n}\r\n"})
	if _, err := run(t, root); err != nil {
		t.Fatal(err)
	}
	want := strings.ReplaceAll(`{
	"hooks": {
		"stop": [
			{"command": "wiggum hook --pack work"}
		],
		"beforeShellExecution": [
			{
				"command": "wiggum hook"
			}
		],
		"preToolUse": [
			{
				"matcher": "Write",
				"command": "wiggum hook"
			}
		]
	},
	"version": 1
}
`, "\n", "\r\n")
	if got := read(t, root, ".cursor/hooks.json"); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestBrokenSettingsAreLeftAndTheOthersWritten(t *testing.T) {
	for old, fault := range map[string]string{
		"{\n\"a\": 'b'}": "line 2, column 6", "[]": "no JSON object", "{\n\"hooks\": []}": `line 2: "hooks" is no object`,
		`{"hooks": {"Stop": {}}}`: `"Stop" is no array`, strings.Repeat("[", 200_000): "limit of 100,000",
	} {
		root := repository(t, map[string]string{claudeSettings: old})
		done, err := run(t, root, "Claude", "codex")
		if err == nil || !strings.Contains(err.Error(), claudeSettings) || !strings.Contains(err.Error(), fault) ||
			read(t, root, claudeSettings) != old || !slices.Equal(done.Written, []string{".codex/hooks.json"}) {
			t.Errorf("%.40q: got %+v and error %v", old, done, err)
		}
	}
}

func TestALinkIsFollowedOnlyWithinTheRepository(t *testing.T) {
	outside := repository(t, map[string]string{"hooks.json": "{}"})
	root := repository(t, map[string]string{"shared.json": "{}", ".claude/notes.md": ""})
	for link, target := range map[string]string{claudeSettings: "../shared.json", ".codex": outside} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	_, err := run(t, root)
	if err == nil || !strings.Contains(read(t, root, "shared.json"), command) || read(t, outside, "hooks.json") != "{}" {
		t.Errorf("got error %v, %q within and %q outside", err, read(t, root, "shared.json"), read(t, outside, "hooks.json"))
	}
}

func TestNotes(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"Name the agents": {"AGENTS.md": ""},
		"turns hooks off": {claudeSettings: `{"disableAllHooks": true}`},
	} {
		if done, err := run(t, repository(t, files)); err != nil || len(done.Notes) != 1 || !strings.Contains(done.Notes[0], want) {
			t.Errorf("got %+v and error %v, want a note with %q", done, err, want)
		}
	}
}
