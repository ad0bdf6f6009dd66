package rules

import "testing"

func TestCompiledWorkflows(t *testing.T) {
	const path, job = ".github/workflows/triage.lock.yml", "jobs:\n  test:\n    steps:\n    - run: |\n        go test ./...\n"
	runMarked(t, reflexRule(), DefaultOptions(), map[string]markedCase{
		"a harmless line":     marked("", path, job+"+        rm -rf build\n"),
		"a dangerous one":     marked("block", path, job+"+        rm -rf build\n+        rm -rf /\n"),
		"the end of a folded": marked("block", path, job+"        rm -rf \\\n-          build\n+          /\n"),
	})
	runMarked(t, noQuarantine(), DefaultOptions(), map[string]markedCase{
		"the compiler's guard": marked("", path, job+"+      continue-on-error: true\n"),
		"a person's guard":     marked("block", ".github/workflows/triage.yml", job+"+      continue-on-error: true\n"),
	})
}
