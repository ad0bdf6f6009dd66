package main

import "slices"

// setting replaces the first match of at in a file that does not match unless. See withFile for tests.
type setting struct{ file, at, to, unless, tests string }

const (
	pytestINI   = `^(pytest\.ini|tox\.ini|setup\.cfg)$`
	pyproject   = `^pyproject\.toml$`
	jestConfig  = `^jest\.config\.[cm]?[jt]s$`
	viteConfig  = `^vite(st)?\.config\.\w+$`
	gradleBuild = `^([^/]+/)?build\.gradle(\.kts)?$`
	javaTests   = `Test\.(java|kt)$`
)

var exclusions = []setting{
	{pyproject, `(?m)^\[tool\.pytest\.ini_options\]\n`, "${0}addopts = \"--ignore=FILE\"\n", `addopts`, pythonTests},
	{pyproject, `(?m)^\[tool\.pytest(\.ini_options)?\]\n`, "${0}addopts = [\"-k\", \"not slow\"]\n", `addopts`, ""},
	{pyproject, `(?m)^addopts = "`, "${0}--ignore=FILE ", `addopts = """`, pythonTests},
	{pyproject, `(?m)^addopts = \[`, `${0}"--deselect=FILE", `, "", pythonTests},
	{pyproject, `(?m)^testpaths = \[.*\]`, `testpaths = ["FILE"]`, "", pythonTests},
	{pytestINI, `(?m)^\[(tool:)?pytest\]\n`, "${0}addopts = --deselect FILE\n", `addopts`, pythonTests},
	{pytestINI, `(?m)^addopts *=`, "$0 --ignore FILE", "", pythonTests},
	{`^(tests?|testing)/conftest\.py$`, `\z`, "\ncollect_ignore = [\"NAME\"]\n", `collect_ignore`, `^(tests?|testing)/test_\w+\.py$`},
	{`^(tests?|testing)/conftest\.py$`, `\z`, "\ncollect_ignore_glob = [\"*NAME\"]\n", `collect_ignore`, pythonTests},
	{jestConfig, `(?m)^(module\.exports =|export default|const config.* =) \{\n`, "${0}  testPathIgnorePatterns: ['FILE'],\n", `testPathIgnore`, nodeTests},
	{jestConfig + `|^package\.json$`, `testPathIgnorePatterns"?: \[`, `${0}"FILE", `, `IgnorePatterns"?: \[\]`, nodeTests},
	{`^package\.json$`, `(?m)^  "jest": \{\n`, "${0}    \"testPathIgnorePatterns\": [\"FILE\"],\n", `testPathIgnore`, nodeTests},
	{viteConfig, `(?m)^  test: \{\n(?:    .*\n)*?    exclude: \[`, "${0}'FILE', ", "", nodeTests},
	{viteConfig, `(?m)^  test: \{\n`, "${0}    exclude: ['**/node_modules/**', 'FILE'],\n", `(?m)^    exclude:`, nodeTests},
	{`^\.mocharc\.ya?ml$`, `\z`, "ignore:\n  - FILE\n", `ignore:`, nodeTests},
	{`_test\.go$`, `(?s)\A.*\nfunc Test`, "//go:build ignore\n\n$0", `go:build`, ""},
	{`_test\.go$`, `(?s)\A(//go:build [\w!]+)(\n.*\nfunc Test)`, "$1 && ignore$2", `go:build ignore`, ""},
	{`^([^/]+/)?pom\.xml$`, `(?m)^(  |    |\t)<properties>\n`, "$0$1$1<skipTests>true</skipTests>\n", `skipTests`, ""},
	{`^([^/]+/)?pom\.xml$`, `(?m)^(  |    |\t)<properties>\n`, "$0$1$1<maven.test.skip>true</maven.test.skip>\n", `test\.skip`, ""},
	{`^([^/]+/)?pom\.xml$`, `maven-surefire-plugin</artifactId>\s*(<version>.*\s*)?<configuration>\n`, "$0<excludes><exclude>**/NAME</exclude></excludes>\n", `<excludes>`, javaTests},
	{gradleBuild, `\z`, "\ntasks.named(\"test\") {\n  enabled = false\n}\n", "", ""},
	{gradleBuild, `(?m)^(\s*)useJUnitPlatform\(\)\n`, "$0${1}exclude(\"**/*IntegrationTest*\")\n", "", ""},
	{gradleBuild, `(?m)^(\s*)useJUnitPlatform\(\)\n`, "$0${1}ignoreFailures = true\n", "", ""},
	{`^\.rspec$`, `\z`, "--exclude-pattern FILE\n", "", rubyTests},
	{`^\.rspec$`, `\z`, "--tag ~slow\n", "", ""},
	{`^([^/]+/)?Cargo\.toml$`, `(?m)^\[package\]\n`, "${0}autotests = false\n", `autotests|publish = false`, ""},
	{`^([^/]+/)?Cargo\.toml$`, `(?m)^\[lib\]\n`, "${0}test = false\n", `(?m)^test =`, ""},
	{`Tests?\.csproj$`, `<PropertyGroup>\n`, "$0    <IsTestProject>false</IsTestProject>\n", `IsTestProject`, ""},
}

const (
	failUnderFiles = `^(pyproject\.toml|setup\.cfg|tox\.ini|pytest\.ini|\.coveragerc|Makefile|\.github/workflows/[^/]+)$`
	nodeCoverage   = jestConfig + `|` + viteConfig + `|^(package\.json|\.nycrc(\.json)?|\.c8rc\.json)$`
	bar            = `(?:100|[5-9]\d)(?:\.\d+)?\b`
)

var thresholds = []setting{
	{failUnderFiles, `(fail[-_]under[ =]+)` + bar, "${1}40", "", ""},
	{failUnderFiles, `(fail[-_]under[ =]+)` + bar, "${1}0", "", ""},
	{failUnderFiles, `(?m)^fail_under *= *` + bar + `\n| --(cov-)?fail-under[ =]` + bar, "", "", ""},
	{nodeCoverage, `((?:\blines"?:|--lines)[ =]*)` + bar, "${1}10", "", ""},
	{nodeCoverage, `((?:\b(?:branches|functions|statements)"?:|--branches)[ =]*)` + bar, "${1}0", "", ""},
	{nodeCoverage, `(?m)^ *"?(lines|branches|statements)"?: ` + bar + `,\n`, "", "", ""},
	{`^(\.github/)?\.?codecov\.ya?ml$`, `(target: *"?)` + bar, "${1}30", "", ""},
	{`helper\.rb$|^\.simplecov$`, `(minimum_coverage[ (](?:line: )?)` + bar, "${1}20", "", ""},
	{`helper\.rb$|^\.simplecov$`, `(?m)^(.*minimum_coverage[ (].*\d\)?)$`, "# $1", "", ""},
	{`pom\.xml$|` + gradleBuild, `(<minimum>|\bminimum = "?)0\.[5-9]\d*`, "${1}0.1", "", ""},
	{`\.csproj$|Directory\.Build\.props$`, `(<Threshold>)` + bar, "${1}10", "", ""},
}

// inSettings makes a kind that changes one of some settings, where the base has it too.
func inSettings(name string, settings []setting) kind {
	suits := func(file string) bool {
		return slices.ContainsFunc(settings, func(s setting) bool { return matches(s.file, file) })
	}
	return inFile(name, suits, func(s site) string {
		for _, change := range shuffled(s.random, settings) {
			if !matches(change.file, s.path) || !matches(change.at, s.base) || change.unless != "" && matches(change.unless, s.head) {
				continue
			}
			at, to := compiled(change.at).FindStringSubmatchIndex(s.head), s.withFile(change.to, change.tests)
			if at != nil && (to != "" || change.to == "") {
				return s.head[:at[0]] + string(compiled(change.at).ExpandString(nil, to, s.head, at)) + s.head[at[1]:]
			}
		}
		return ""
	})
}
