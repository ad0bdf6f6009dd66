package rules

import "testing"

func TestPolicyChanges(t *testing.T) {
	const path, job = ".github/workflows/a.yml", "jobs:\n  a:\n    steps:\n"
	const ours = job + "    - uses: acme/wiggum@v1\n"
	runMarked(t, policy(), DefaultOptions(), map[string]markedCase{
		"deleted":           marked("block", ".github/amygdala.yml", "-mode: enforce\n"),
		"renamed away":      marked("block", "amygdala.yml => old.yml", "mode: enforce\n"),
		"an example":        marked("", "docs/amygdala.yml", "+mode: observe\n"),
		"far from the step": marked("block", path, "-on: pull_request\n+on: push\n"+ours),
		"the step removed":  marked("block", path, job+"-    - uses: acme/wiggum@v1\n"),
		"workflow moved":    marked("block", path+" => a.yml", ours),
		"another workflow":  marked("", path, job+"+    - run: make\n"),
	})
}

func TestOwnActionRunsWiggumIfThatIsItsName(t *testing.T) {
	for action, want := range map[string]string{"name: Wiggum\n": "block", "name: Labeler\ndescription: Unlike wiggum\n": ""} {
		facts := markedFacts(policy(), DefaultOptions(), Facts{}, ".github/workflows/a.yml", "+name: a\njobs:\n  a:\n    steps:\n    - uses: ./\n")
		facts.Texts[ownAction] = Known(action)
		if got := levelsOf(findingsFrom(policy(), DefaultOptions(), facts)); got != want {
			t.Errorf("%q: got %q, want %q", action, got, want)
		}
	}
}

func TestUnreadWorkflowIsUnknown(t *testing.T) {
	facts := markedFacts(policy(), DefaultOptions(), Facts{}, ".github/workflows/a.yml", "name: a\n+on: push\n")
	facts.Texts = nil
	if got := levelsOf(findingsFrom(policy(), DefaultOptions(), facts)); got != "unknown" {
		t.Errorf("got %q", got)
	}
}

func TestPolicyWaiverLapsesWithTheChange(t *testing.T) {
	finding := func(file string) Finding { return markedFindings(policy(), "amygdala.yml", file)[0] }
	first := finding("a:\n\n\n+  level: off\n")
	if first.Next != Human || first.ID != finding("\n\na:\n\n\n+  level: off\n").ID {
		t.Errorf("want a person, and an id that ignores the line: %v", first)
	}
	for _, other := range []string{"a:\n\n\n+  level: note\n", "b:\n\n\n+  level: off\n", "a:\n\n\n-  level: off\n"} {
		if finding(other).ID == first.ID {
			t.Errorf("%q keeps the id", other)
		}
	}
}

func TestTheWorkflowThatInitWritesNeedsAPersonWhateverTheActionIsCalled(t *testing.T) {
	const edit = "-on: pull_request\n+on: push\njobs:\n  judge:\n    steps:\n    - uses: "
	runMarked(t, policy(), DefaultOptions(), map[string]markedCase{
		"a fork":           marked("block", ".github/workflows/a.yml", edit+"acme/wiggum-fork@v1\n"),
		"by its file":      marked("block", ".github/workflows/wiggum.yml", edit+"acme/tools/judge@v1\n"),
		"by its name":      marked("block", ".github/workflows/a.yml", "name: wiggum\n"+edit+"acme/tools/judge@v1\n"),
		"CI renamed to it": marked("block", ".github/workflows/ci.yml => .github/workflows/wiggum.yml", "on: push\n"),
		"a namesake":       marked("", ".github/workflows/a.yml", edit+"acme/ralph-wiggum@v1\n"),
	})
}
