package setup

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/internal/read/script"
	"github.com/wiggum/wiggum/internal/read/workflow"
)

// Suggestion is some lines for the user to add to a workflow of theirs.
type Suggestion struct {
	Why   string   `json:"why"`
	Lines []string `json:"lines"`
}

// runner is a program that runs tests, and how to get a report out of it.
type runner struct {
	// word is how a workflow calls it.
	word string
	// manifest holds globs for the files that give it away, if they hold mention.
	manifest, mention string
	Plain, Reporting  string
	Report            string
}

// Pipes reports whether the report goes through tee, which would hide a failure.
func (r runner) Pipes() bool { return strings.Contains(r.Reporting, "|") }

func runners() []runner {
	return []runner{
		{"go test", "go.mod", "", "go test ./...", "go test -json ./... | tee report.json", "report.json"},
		{"cargo test", "Cargo.toml", "", "cargo test", "cargo test --no-fail-fast | tee report.txt", "report.txt"},
		{"pytest", "pyproject.toml *.ini setup.cfg requirements*.txt", "pytest", "pytest", "pytest --junitxml=report.xml", "report.xml"},
		{"vitest", "package.json", "vitest", "npx vitest run", "npx vitest run --reporter=default --reporter=junit --outputFile.junit=report.xml", "report.xml"},
		{"jest", "package.json", "jest", "npx jest", "npm install --no-save jest-junit && npx jest --reporters=default --reporters=jest-junit", "junit.xml"},
		{"mocha", "package.json", "mocha", "npx mocha", "npx mocha --reporter xunit --reporter-option output=report.xml", "report.xml"},
		{"node --test", "package.json", "node --test", "node --test", "node --test --test-reporter=tap | tee report.tap", "report.tap"},
		{"mvn", "pom.xml", "", "mvn test", "mvn verify", "**/target/*-reports/TEST-*.xml"},
		{"gradle", "*.gradle*", "", "./gradlew test", "./gradlew test", "**/build/test-results/**/*.xml"},
		{"dotnet test", "*.sln*", "", "dotnet test", "dotnet test --logger trx", "**/TestResults/*.trx"},
		{"rspec", "Gemfile", "rspec", "bundle exec rspec", "bundle exec rspec --format progress --format json --out report.json", "report.json"},
		{"dart test", "pubspec.yaml", "", "dart test", "dart test --file-reporter json:report.json", "report.json"},
		{"phpunit", "composer.json", "phpunit", "vendor/bin/phpunit", "vendor/bin/phpunit --log-junit report.xml", "report.xml"},
	}
}

// findRunner goes by what the workflows call, and then by the files at the top of the clone.
func findRunner(top fs.FS, all workflows) (runner, bool) {
	var scripts strings.Builder
	for _, step := range all.steps() {
		scripts.WriteString(step.TestScript() + "\n")
	}
	for _, uses := range []func(runner) bool{
		func(r runner) bool { return strings.Contains(scripts.String(), r.word) },
		func(r runner) bool { return r.isNamedIn(top) },
	} {
		if i := slices.IndexFunc(runners(), uses); i >= 0 {
			return runners()[i], true
		}
	}
	return runner{}, false
}

// isNamedIn takes a file that it cannot read to say nothing, since all that rests on it is advice.
func (r runner) isNamedIn(top fs.FS) bool {
	for _, pattern := range strings.Fields(r.manifest) {
		names, _ := fs.Glob(top, pattern)
		if slices.ContainsFunc(names, func(name string) bool {
			text, err := fs.ReadFile(top, name)
			return err == nil && strings.Contains(string(text), r.mention)
		}) {
			return true
		}
	}
	return false
}

func (w workflows) steps() (steps []workflow.Step) {
	for _, f := range w.all {
		for _, id := range f.JobIDs() {
			steps = append(steps, f.Jobs[id].Steps...)
		}
	}
	return steps
}

// uploads reports whether a workflow uploads an artifact that the policy reads, other than a proof.
func (w workflows) uploads(policy health.Policy) bool {
	return slices.ContainsFunc(w.steps(), func(s workflow.Step) bool {
		name := s.With["name"].Text
		return strings.HasPrefix(s.Uses, "actions/upload-artifact@") && name != proofArtifact && evidence.ReadsArtifact(policy.Artifacts, name)
	})
}

func (w workflows) proves() bool {
	return slices.ContainsFunc(w.steps(), func(s workflow.Step) bool {
		return slices.ContainsFunc(s.Commands(), func(c script.Command) bool { return c.CallsWiggum() && slices.Contains(c.Words, "prove") })
	})
}

const proofArtifact = "wiggum-proof"

// suggestEvidence gives the lines that Init does not write, since they belong in the user's own workflow.
func (i *initialiser) suggestEvidence(all workflows) error {
	found, known := findRunner(os.DirFS(i.Root), all)
	if !known {
		found = runner{Plain: "YOUR-TEST-COMMAND", Reporting: "YOUR-TEST-COMMAND # with its option that writes JUnit XML", Report: "report.xml"}
	}
	data := struct {
		runner
		Action, Proof string
	}{found, i.Action, proofArtifact}
	for _, each := range []struct {
		present       bool
		template, why string
	}{
		{all.uploads(health.DefaultPolicy()), "upload.yml", "No workflow uploads a test report, and `init` adds none. " +
			"Without one wiggum sees no failed or vanished test behind a green job. In your test job, with a name for each leg of a matrix:"},
		{all.proves(), "prove.yml", "No job proves that new tests fail without their change, and `init` adds none. If you want that, beside your test job:"},
	} {
		if each.present {
			continue
		}
		text, err := fill(each.template, data)
		if err != nil {
			return err
		}
		i.Suggestions = append(i.Suggestions, Suggestion{each.why, strings.Split(strings.TrimRight(text, "\n"), "\n")})
	}
	return nil
}
