package rules

import (
	"strings"
	"testing"
)

func TestClassifier(t *testing.T) {
	paths := Paths{Tests: []string{"qa/**"}, Docs: []string{"*.txt"}, Generated: []string{"wire/**"}}
	for kind, c := range map[string]struct {
		is      func(string) bool
		yes, no string
	}{
		"test": {
			paths.IsTest,
			"a_test.go tests/a.py test_a.py a.spec.tsx src/__tests__/a.js Shop.Tests/A.cs src/androidTest/A.kt ShopIT.java spec/a_spec.rb qa/a.sh",
			"latest.go contest/a.py testing.go Contest.java AUDIT.java attest_a.py specs/design.md docs/api-spec.md .github/workflows/unit-test.yml",
		},
		"doc": {
			paths.isDoc,
			"README docs/a.png a/b.md notes.txt",
			"AGENTS.md .claude/a.md a/requirements.txt docker/a.sh",
		},
		"generated":   {paths.isGenerated, "a.pb.go vendor/a/b.go a.min.js wire/a.go", "generator.go distance/a.go"},
		"lock":        {isLock, "Cargo.lock a/package-lock.json pnpm-lock.yaml go.sum", "lock.go clock.json go.mod"},
		"migration":   {isMigration, "db/migrate/1_a.rb a/migrations/b.py sql/V1_2__a.sql", "migrate.go"},
		"instruction": {isInstruction, "a/agents.md docs/CLAUDE.md .cursorrules .claude/settings.json .github/copilot-instructions.md", "docs/agent.md site/docs/tools/gemini.md claude/a.go"},
	} {
		for _, file := range strings.Fields(c.yes) {
			if !c.is(file) {
				t.Errorf("%s is no %s", file, kind)
			}
		}
		for _, file := range strings.Fields(c.no) {
			if c.is(file) {
				t.Errorf("%s is a %s", file, kind)
			}
		}
	}
}
