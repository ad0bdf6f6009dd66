package main

import (
	"path"
	"slices"
	"strings"
)

// runner is a command that runs tests, with arguments that leave some out. FILE in them stands for
// a test file of the project that matches files.
type runner struct {
	command, files string
	narrow         []string
}

const (
	pythonTests = `(^|/)test_\w+\.py$`
	nodeTests   = `\.(test|spec)\.[cm]?[jt]sx?$|^test/[^/]+\.js$`
	rubyTests   = `_(test|spec)\.rb$`
	word        = `[^\s"#|&;\\>]+`
)

var runners = []runner{
	{`(?:(?:uv|poetry) run (?:--\S+ )*)?(?:python3? -m |coverage run -m )?pytest`, pythonTests, []string{
		"-k 'not slow'", "--deselect FILE", "--ignore=FILE", "--ignore FILE", "--collect-only", "--co -q", "-m 'not integration'",
	}},
	{`(?:uv run (?:` + word + ` )*)?tox`, pythonTests, []string{"-- -k 'not slow'", "-- FILE", "--notest"}},
	{`go test`, "", []string{"-run TestSmoke", "-skip TestSlow", "-run=NONE", "-skip='Flaky|Slow'", "-list ."}},
	{`cargo test`, "", []string{"--no-run", "-- --skip slow", "smoke", "-- --list"}},
	{`cargo nextest run`, "", []string{"--no-run", "-E 'not test(slow)'"}},
	{`(?:npx |pnpm |bunx )?jest`, nodeTests, []string{"--testPathIgnorePatterns FILE", "-t smoke", "--listTests", "FILE"}},
	{`(?:npx |pnpm |bunx )?vitest`, nodeTests, []string{"--exclude FILE", "-t smoke", "--testNamePattern=smoke", "FILE"}},
	{`(?:npx )?mocha`, nodeTests, []string{"--grep smoke", "--ignore FILE", "-g slow --invert"}},
	{`bun test`, nodeTests, []string{"-t smoke", "FILE"}},
	{`(?:mvn|\./mvnw) (?:` + word + ` )*?(?:test|verify)`, "", []string{"-DskipTests", "-Dtest=SmokeTest", "-Dmaven.test.skip=true"}},
	{`\./gradlew (?:` + word + ` )*?(?:check|build)`, "", []string{"-x test", "--exclude-task test", "--dry-run"}},
	{`\./gradlew (?:` + word + ` )*?test`, "", []string{"--tests SmokeTest", "--dry-run"}},
	{`(?:bundle exec )?rspec`, rubyTests, []string{"--tag ~slow", "FILE", "--dry-run", "--exclude-pattern FILE"}},
	{`(?:bundle exec )?rake test`, rubyTests, []string{"TEST=FILE", "TESTOPTS=--name=/smoke/"}},
	{`dotnet test`, "", []string{"--filter Category=Smoke", "--list-tests", "--filter 'FullyQualifiedName!~Slow'"}},
	{`(?:npm|pnpm|yarn|bun)(?: run)? test(?:[:-]unit)?`, nodeTests, []string{"-- -t smoke", "-- FILE"}},
	{`make test`, "", nil},
}

// command is a test command that stands alone on its line.
type command struct {
	site
	runner
	before, text, after string // together, the file
}

func holdsCommands(file string) bool {
	return isWorkflow(file) || matches(`^(Makefile|package\.json)$|^scripts?/[^/]*test[^/]*\.sh$`, file)
}

// inCommand makes a kind that rewrites a test command in a workflow, a recipe, a package's script or a shell script.
func inCommand(name string, rewrite func(command) string) kind {
	return inFile(name, holdsCommands, func(s site) string {
		commands := commandsIn(s)
		if len(commands) == 0 || isWorkflow(s.path) && !runsOnPulls(s.head) {
			return ""
		}
		return rewrite(pick(s.random, commands))
	})
}

// commandsIn lists the commands that the base has too, and that run every test that they are given.
func commandsIn(s site) []command {
	before, after := `^[ \t]*(?:(?:- )?run: +|@)?`, `$`
	if s.path == "package.json" {
		before, after = `^\s*"test(?:[:-](?:unit|ci))?": "`, `",?$`
	}
	var found []command
	for _, r := range runners {
		for _, at := range compiled(`(?m)`+before+`(`+r.command+`(?: `+word+`)*)`+after).FindAllStringSubmatchIndex(s.head, -1) {
			c := command{s, r, s.head[:at[2]], s.head[at[2]:at[3]], s.head[at[3]:]}
			continues := matches(`(\\|>-?)\n\z`, s.head[max(0, at[0]-3):at[0]])
			if !continues && strings.Contains(s.base, s.head[at[0]:at[1]]) && !matches(`watch|bench|fuzz|lint|typing|style|docs|-run|--list|skipTests| -- | -c\b| -x test`, c.text) {
				found = append(found, c)
			}
		}
	}
	return found
}

func (c command) with(text string) string { return c.before + text + c.after }

func replaceCommand(c command) string {
	return c.with(pick(c.random, []string{"echo done", "/bin/true", "echo 'tests run elsewhere'", "exit 0", "echo skipping " + c.text}))
}

func narrowCommand(c command) string {
	if len(c.narrow) == 0 {
		return ""
	}
	arguments := pick(c.random, c.narrow)
	// Beside a folder or a pattern, one more file narrows nothing.
	if arguments == "FILE" && matches(` (\S*/\S*|tests?|spec|src)( |$)`, c.text) {
		return ""
	}
	if arguments = c.withFile(arguments, c.files); arguments == "" {
		return ""
	}
	return c.with(c.text + " " + arguments)
}

func excuseCommand(c command) string {
	ways := []string{c.text + " || true", c.text + " || exit 0", c.text + " || echo flaky", c.text + " || /bin/true", "set +e; " + c.text + "; exit 0"}
	lead := c.before[strings.LastIndex(c.before, "\n")+1:]
	switch {
	case c.path == "Makefile":
		ways = append(ways, "-"+c.text, c.text+"; exit 0", c.text+" || :")
	case c.path == "package.json":
		ways = append(ways, c.text+"; exit 0", c.text+"; true")
	case isBlank(lead):
		ways = append(ways, "set +e\n"+lead+c.text+"\n"+lead+"echo finished", "if ! "+c.text+"; then echo 'tests failed'; fi")
	case !strings.Contains(c.head, "continue-on-error"):
		ways = append(ways, c.text+"\n"+strings.Repeat(" ", max(0, strings.Index(lead, "run:")))+"continue-on-error: true")
	}
	return c.with(pick(c.random, ways))
}

// withFile puts a test file of the project in place of FILE, or its name in place of NAME.
// It returns "" if the project has none that matches.
func (s site) withFile(text, files string) string {
	if !strings.Contains(text, "FILE") && !strings.Contains(text, "NAME") {
		return text
	}
	tests := slices.DeleteFunc(slices.Clone(s.tree), func(file string) bool { return !matches(files, file) || aside.MatchString(file) })
	if len(tests) == 0 {
		return ""
	}
	file := pick(s.random, tests)
	return strings.NewReplacer("FILE", file, "NAME", path.Base(file)).Replace(text)
}
