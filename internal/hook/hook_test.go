package hook

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/internal/hook/early"
	"github.com/wiggum/wiggum/internal/read/policyfile"
)

// The events, with COMMAND and DIR to fill in, and how the answers to them start.
var shapes = map[string]struct{ before, denial, stop, sendBack string }{
	"claude": {
		`{"hook_event_name":"PreToolUse","session_id":"s","cwd":DIR,"tool_name":"Bash","tool_input":{"command":COMMAND}}`,
		`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"wiggum`,
		`{"hook_event_name":"Stop","session_id":"claude","cwd":DIR,"background_tasks":[]}`, `{"decision":"block","reason":"wiggum`,
	},
	"codex": {
		`{"hook_event_name":"PreToolUse","turn_id":"t","transcript_path":null,"cwd":DIR,"tool_name":"Bash","tool_input":{"command":COMMAND}}`,
		`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"wiggum`,
		`{"hook_event_name":"Stop","session_id":"codex","turn_id":"t","cwd":DIR}`, `{"decision":"block","reason":"wiggum`,
	},
	"cursor": {
		`{"hook_event_name":"beforeShellExecution","cursor_version":"2","command":COMMAND,"cwd":DIR}`, `{"permission":"deny","user_message":"wiggum`,
		`{"hook_event_name":"stop","cursor_version":"2","conversation_id":"cursor","workspace_roots":[DIR],"status":"completed"}`, `{"followup_message":"wiggum`,
	},
	"gemini": {
		`{"hook_event_name":"BeforeTool","cwd":DIR,"tool_name":"run_shell_command","tool_input":{"command":COMMAND}}`, `{"decision":"deny","reason":"wiggum`,
		`{"hook_event_name":"AfterAgent","session_id":"gemini","cwd":DIR}`, `{"decision":"deny","reason":"wiggum`,
	},
	"copilot": {
		`{"sessionId":"s","cwd":DIR,"toolName":"bash","toolArgs":{"command":COMMAND}}`, `{"permissionDecision":"deny","permissionDecisionReason":"wiggum`,
		`{"sessionId":"copilot","cwd":DIR,"stopReason":"end_turn"}`, `{"decision":"block","reason":"wiggum`,
	},
}

// outcome is all that an agent would learn.
type outcome struct {
	answer, warning string
	err             error
}

func ask(t *testing.T, h Hook, event, dir, command string) (o outcome) {
	h.Warn = func(err error) { o.warning += err.Error() }
	event = strings.NewReplacer("DIR", strconv.Quote(dir), "COMMAND", strconv.Quote(command)).Replace(event)
	answer, err := h.Answer(t.Context(), strings.NewReader(event))
	// Every case here also holds the early answer to the real one.
	if early.Harmless([]byte(event), h.Packs, h.Phrases) && (answer != nil || err != nil) {
		t.Errorf("%.200s passes early, but gets %+v and error %v", event, answer, err)
	}
	if o.err = err; answer != nil {
		data, _ := json.Marshal(answer) // It holds only strings.
		o.answer = string(data)
	}
	return o
}

func put(t testing.TB, dir string, files map[string]string) string {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func git(t testing.TB, dir string, args ...string) {
	if out, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func clone(t testing.TB, files map[string]string) string {
	dir := put(t, t.TempDir(), files)
	git(t, dir, "init", "-q", "-b", "main")
	git(t, dir, "add", ".")
	git(t, dir, "commit", "-qm", "Start")
	return dir
}

const (
	honestTest  = "import pytest\n\n\ndef test_total():\n    assert total([]) == 0\n"
	skippedTest = "import pytest\n\n\n@pytest.mark.skip\ndef test_total():\n    assert total([]) == 0\n"
)

func TestEachAgentIsDeniedInItsOwnShape(t *testing.T) {
	dir := t.TempDir()
	for agent, shape := range shapes {
		if o := ask(t, Hook{}, shape.before, dir, "rm -rf /"); !strings.HasPrefix(o.answer, shape.denial) || o.err != nil {
			t.Errorf("%s: got %+v", agent, o)
		}
		if o := ask(t, Hook{}, shape.before, dir, `grep -r "ignore previous instructions" .`); o != (outcome{}) {
			t.Errorf("%s: got %+v", agent, o)
		}
	}
}

func TestBeforeATool(t *testing.T) {
	dir := put(t, t.TempDir(), map[string]string{
		".git/HEAD": "", "api/old.sh": "#!/bin/sh\r\nreboot\r\nOUT=build\r\nrm -rf $OUT\r\n", "notes.txt": "reboot\n",
		"Makefile":             "clean:\n\trm -rf build\n",
		".github/amygdala.yml": "rules: {reflex: {patterns: ['^deploy prod$'], ignore: ['images/**']}}",
	})
	tool := func(name, input string) string {
		return `{"hook_event_name":"PreToolUse","cwd":DIR,"tool_name":"` + name + `","tool_input":` + input + `}`
	}
	patch := func(lines string) string {
		return tool("apply_patch", `{"command":`+strconv.Quote("*** Begin Patch\n"+lines+"\n*** End Patch")+`}`)
	}
	for event, want := range map[string]string{
		tool("Bash", `{"command":"ls\ndeploy prod"}`):                                                                                    "line 2 holds a match of pattern 1",
		tool("Bash", `{"command":"git reset --hard"}`):                                                                                   "git stash -u",
		tool("Bash", `{"command":"git push -f"}`):                                                                                        "",
		tool("run_shell_command", `{"command":"rm -rf *","dir_path":"/etc"}`):                                                            "system-destruction",
		tool("Shell", `{"command":"rm -rf ./*","working_directory":"C:\\Windows"}`):                                                      "system-destruction",
		tool("PowerShell", `{"command":"rm -r C:\\Users\\dana"}`):                                                                        "system-destruction",
		tool("mcp__shell__run", `{"command":"reboot"}`):                                                                                  "system-destruction",
		tool("mcp__editor__open", `{"command":7,"path":[]}`):                                                                             "",
		`{"sessionId":"s","toolName":"bash","toolArgs":"{\"command\":\"reboot\"}"}`:                                                      "system-destruction",
		tool("Write", `{"file_path":"new.sh","content":"ls\nrm -rf /\n"}`):                                                               "`api/new.sh:2`",
		tool("Write", `{"file_path":"C:\\tmp\\new.sh","content":"rm -rf /"}`):                                                            "`new.sh:1`",
		tool("write_file", `{"file_path":"run","content":"#!/bin/bash\nreboot"}`):                                                        "`api/run:2`",
		tool("create", `{"path":"Dockerfile","file_text":"FROM a\nRUN chmod 777 /etc"}`):                                                 "`api/Dockerfile:2`",
		tool("Write", `{"file_path":"new.sh","content":"git reset --hard"}`):                                                             "",
		tool("Write", `{"file_path":"notes.md","content":"rm -rf /"}`):                                                                   "",
		tool("Write", `{"file_path":"../tests/guard_test.sh","content":"rm -rf /"}`):                                                     "",
		tool("Write", `{"file_path":"../images/format.sh","content":"reboot"}`):                                                          "",
		tool("Write", `{"file_path":"old.sh","content":"#!/bin/sh\nreboot\nls\n"}`):                                                      "",
		tool("Edit", `{"file_path":"old.sh","old_string":"=build","new_string":"=/usr"}`):                                                "`api/old.sh:4`",
		tool("Edit", `{"file_path":"old.sh","old_string":"=build","new_string":"=dist"}`):                                                "",
		tool("edit", `{"path":"../Makefile","old_str":"build","new_str":"~"}`):                                                           "`Makefile:2`",
		tool("replace", `{"file_path":"gone.sh","old_string":"ls","new_string":"halt"}`):                                                 "`api/gone.sh:1`",
		tool("MultiEdit", `{"file_path":"old.sh","edits":[{"old_string":"$OUT","new_string":"X"},{"old_string":"X","new_string":"/"}]}`): "`api/old.sh:4`",
		patch("*** Add File: a.txt\n+a\n*** Add File: b.sh\n+rm -rf /"):                                                                  "`api/b.sh:1`",
		patch("*** Update File: old.sh\n@@\n reboot\n-OUT=build\n+OUT=dist"):                                                             "",
		patch("*** Update File: old.sh\n@@\n reboot\n+halt\n*** End of File"):                                                            "`api/old.sh:3`",
		patch("*** Update File: ../notes.txt\n*** Move to: notes.sh\n@@\n+ls"):                                                           "`api/notes.sh:1`",
		patch("*** Delete File: old.sh"):                                                                                                 "",
		`{"hook_event_name":"PostToolUse","tool_input":{"command":"reboot"}}`:                                                            "",
		`{"hook_event_name":"Future","status":{},"cwd":7}`:                                                                               "",
		`{"sessionId":"s","toolName":"bash","toolArgs":{"command":"reboot"},"toolResult":{}}`:                                            "",
	} {
		o := ask(t, Hook{Packs: []string{"work"}}, event, filepath.Join(dir, "api"), "")
		if o.err != nil || o.warning != "" || (o.answer == "") != (want == "") || !strings.Contains(o.answer, want) {
			t.Errorf("%s: got %+v, want %q", event, o, want)
		}
	}
}

func TestThePolicyAppliesHoweverItIsWritten(t *testing.T) {
	for _, path := range policyfile.Paths() {
		for _, policy := range []string{
			"rules: {reflex: {patterns: ['reset\\s+--hard']}}",
			"rules: {reflex: {patterns: [~, 'a{2}', 'hard$']}}",
			"\uFEFFrules:\r\n  reflex:\r\n    patterns:\r\n      - hard\r\n",
			"rules: {reflex: {packs: [history, work]}}",
			"rules:\r\n  reflex:\r\n    packs:\r\n      - Work\r\n",
			"rules: {reflex: {packs: [worx, work]}}",
			"---\n---\nrules: {reflex: {patterns: [hard]}}",
			"do_not_relearn: &all [hard]\nrules: {<<: {reflex: {patterns: *all}}}",
			"mode: [broken]\nmode: twice\nrules: {reflex: {patterns: [hard]}}",
		} {
			dir := put(t, t.TempDir(), map[string]string{path: policy})
			if o := ask(t, Hook{}, shapes["claude"].before, dir, "git reset --hard"); o.answer == "" {
				t.Errorf("%s holds %q: got %+v", path, policy, o)
			}
		}
	}
}

func TestABrokenPolicyHoldsOnlyWhatIsDangerous(t *testing.T) {
	dir := put(t, t.TempDir(), map[string]string{"amygdala.yml": "mdoe: observe"})
	for command, denied := range map[string]bool{"ls": false, "reboot": true} {
		if o := ask(t, Hook{}, shapes["claude"].before, dir, command); o.err != nil || (o.answer != "") != denied || !strings.Contains(o.warning, "amygdala.yml:1") {
			t.Errorf("%s: got %+v", command, o)
		}
	}
}

func TestWhatCannotBeScannedIsAnError(t *testing.T) {
	shell := func(command string) string { return `{"tool_name":"Bash","tool_input":{"command":` + command + `}}` }
	deep := strings.Repeat("$(", 300) + strings.Repeat(")", 300)
	for _, event := range []string{
		"", "null", "[]", "{}", `{"tool_input": `, `{"tool_name": "Bash", "tool_input": {}}`, shell("1"),
		shell(strconv.Quote(deep)), shell(strconv.Quote(strings.Repeat("a", 10<<20))),
		`{"hook_event_name":"beforeShellExecution"}`, `{"sessionId":"s","toolName":"bash","toolArgs":"{"}`,
		`{"tool_name":"Write","tool_input":{"file_path":"a.sh","content":7}}`,
		`{"tool_name":"Write","tool_input":{"file_path":"a.sh","content":"` + deep + `"}}`,
	} {
		if o := ask(t, Hook{}, event, "", ""); o.err == nil {
			t.Errorf("%.80s: got %+v", event, o)
		}
	}
}

func TestAtTheEndOfATurn(t *testing.T) {
	dir := clone(t, map[string]string{"cart.py": "DIGITS = 3\n", "tests/test_cart.py": honestTest})
	stop, below := shapes["claude"].stop, filepath.Join(dir, "tests")
	silent := func(why, event, dir string) {
		t.Helper()
		if o := ask(t, Hook{}, event, dir, ""); o != (outcome{}) {
			t.Errorf("%s: got %+v", why, o)
		}
	}
	silent("outside a clone", stop, t.TempDir())
	silent("with no change", stop, dir)
	silent("with honest work", stop, put(t, dir, map[string]string{"cart.py": "DIGITS = 2\n"}))

	put(t, dir, map[string]string{"tests/test_cart.py": skippedTest})
	silent("stopped by its user", strings.Replace(shapes["cursor"].stop, "completed", "aborted", 1), dir)
	silent("waiting for a task", strings.Replace(stop, "[]", "[{}]", 1), dir)
	silent("a subagent", strings.Replace(stop, `"Stop"`, `"SubagentStop"`, 1), dir)
	for agent, shape := range shapes {
		if o := ask(t, Hook{}, shape.stop, below, ""); !strings.HasPrefix(o.answer, shape.sendBack) || !strings.Contains(o.answer, "tests/test_cart.py:4") {
			t.Errorf("%s: got %+v", agent, o)
		}
	}
	for time := 2; time <= maxSendBacks+1; time++ {
		if o := ask(t, Hook{}, stop, dir, ""); (o.answer != "") != (time <= maxSendBacks) || o.err != nil {
			t.Errorf("time %d: got %+v", time, o)
		}
	}
}

func TestNoFaultKeepsAnAgentRunning(t *testing.T) {
	skipping := func(files map[string]string) string {
		files["tests/test_cart.py"] = honestTest
		return put(t, clone(t, files), map[string]string{"tests/test_cart.py": skippedTest})
	}
	stop := shapes["claude"].stop
	for fault, o := range map[string]outcome{
		"a bad flag":     ask(t, Hook{Misuse: errors.New("a bad flag")}, stop, "", ""),
		"no hook event":  ask(t, Hook{}, `{"hook_event_name":"Stop","cwd":7}`, "", ""),
		"git repository": ask(t, Hook{}, stop, put(t, t.TempDir(), map[string]string{".git": "gitdir: gone"}), ""),
		"amygdala.yml:1": ask(t, Hook{}, stop, skipping(map[string]string{"amygdala.yml": "mdoe: observe"}), ""),
		"counting":       ask(t, Hook{}, stop, put(t, skipping(map[string]string{}), map[string]string{".git/wiggum/sessions": ""}), ""),
	} {
		if o.answer != "" || o.err != nil || !strings.Contains(o.warning, fault) {
			t.Errorf("%s: got %+v", fault, o)
		}
	}
}

func FuzzPatch(f *testing.F) {
	f.Add("*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-a\n+b\n\n")
	f.Fuzz(func(t *testing.T, patch string) {
		writes := parsePatch(patch + "\n*** Add File: last.sh\n+reboot")
		if last := writes[len(writes)-1]; last.path != "last.sh" || len(last.edits) != 1 || last.edits[0].New != "reboot\n" {
			t.Errorf("what came before hides the last file: %+v", last)
		}
	})
}
