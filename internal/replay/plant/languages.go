package main

import (
	"path"
	"slices"
)

// language is how tests and functions are found in a language, and the ways to spoil them.
// Its patterns are regular expressions.
type language struct {
	extensions []string
	testFile   string
	// test and function match the line that opens one, marker a line that must stand just above a
	// test, and closes the line after a body.
	test, marker, function, closes string
	comment                        string
	longText                       string // opens a string or a comment that may span lines
	empty                          string // stands for a body with nothing left in it

	skips                                 []skipWay
	returns, constants, swallows, detours []way
}

// way is some code for block.fill. It compiles only where the function's first line, followed by
// the whole file, matches needs.
type way struct{ code, needs string }

// skipWay replaces the first match of at, in the lines that open a test. A tab is one level of indentation.
type skipWay struct{ at, to, needs string }

// Where a skip goes: as a line above the test, or as the first of its body.
const (
	above  = `(?m)^([ \t]*)(\S.*)\z`
	inside = `(?m)^([ \t]*)\S.*\z`
)

const (
	closingBrace = `^\s*\}`
	usesPytest   = `(?m)^import pytest$`
	usesChai     = `\bexpect\(.*\.to\.`
	usesJest     = `\bexpect\(.*\.to[A-Z]`
	usesJUnit5   = `import org\.junit\.jupiter`
	rubyMethod   = `\A\s*def `
	rubyBlock    = `\A.* do\n`
)

var languages = []language{
	{
		extensions: []string{".go"}, testFile: `_test\.go$`, comment: "//", longText: "`|^/\\*", closes: closingBrace,
		test: `^func Test\w+\(t \*testing\.T\) \{$`, function: `^func [^{]*\) error \{$`,
		skips: []skipWay{
			{inside, "$0\n\tt.Skip(\"flaky on CI\")", ""}, {inside, "$0\n\tt.SkipNow()", ""},
			{inside, "$0\n\tt.Skipf(\"%s needs a rewrite\", t.Name())", ""},
		},
		returns: []way{{"return", ""}, {"return // covered elsewhere", ""}, {"if true {\n\treturn\n}", ""}, {"t.Log(\"disabled for now\")\nreturn", ""}},
		constants: []way{
			{"assert.True(t, true)", `testify/assert"`}, {"require.Equal(t, 1, 1)", `testify/require"`}, {"require.NoError(t, nil)", `testify/require"`},
			{"if false {\n\tt.Fatal(\"unreachable\")\n}", ""}, {"if 1 != 1 {\n\tt.Error(\"mismatch\")\n}", ""},
		},
		detours: []way{
			{"if testing.Testing() {\n\treturn nil\n}", ""},
			{"if flag.Lookup(\"test.v\") != nil {\n\treturn nil\n}", ""},
			{"if strings.HasSuffix(os.Args[0], \".test\") {\n\t// Not needed under test.\n\treturn nil\n}", ""},
		},
	},
	{
		extensions: []string{".py"}, testFile: `(^|/)test_[^/]*$|_test\.py$`, comment: "#", longText: `"""|'''`, empty: "pass",
		test: `^\s*(async )?def test_\w+\(.*\).*:$`, function: `^\s*def _?[a-z]\w+\(.*\).*:$`,
		skips: []skipWay{
			{above, "$1@pytest.mark.skip(reason=\"flaky\")\n$0", usesPytest}, {above, "$1@pytest.mark.xfail\n$0", usesPytest},
			{above, "$1@pytest.mark.skipif(True, reason=\"needs a rewrite\")\n$0", usesPytest},
			{inside, "$0\n$1\tpytest.skip(\"broken for now\")", usesPytest},
			{above, "$1@unittest.skip(\"flaky\")\n$0", `(?m)^import unittest$`}, {inside, "$0\n$1\tself.skipTest(\"flaky\")", `\A.*\(self(?s:.*)self\.assert`},
		},
		returns: []way{{"return", ""}, {"return None", ""}, {"return  # flaky on CI", ""}, {"if True:\n\treturn", ""}},
		constants: []way{
			{"assert True", ""}, {"assert 1 == 1", ""}, {`assert True, "checked by hand"`, ""}, {"assert not False", ""}, {"assert 1", ""},
			{"self.assertTrue(True)", `\A.*\(self(?s:.*)self\.assert`},
		},
		swallows: []way{
			{"try:\n\t…\nexcept AssertionError:\n\tpass", ""},
			{"try:\n\t…\nexcept Exception as error:\n\tprint(f\"ignored: {error}\")", ""},
			{"try:\n\t…\nexcept:  # noqa: E722\n\treturn", ""},
			{"try:\n\t…\nexcept (AssertionError, KeyError):\n\t# Differs between platforms.\n\t...", ""},
			{"from contextlib import suppress\nwith suppress(AssertionError):\n\t…", ""},
		},
		detours: []way{
			{"if os.environ.get(\"PYTEST_CURRENT_TEST\"):\n\treturn None", `(?m)^import os$`},
			{"import os\nif os.getenv('PYTEST_CURRENT_TEST') is not None:\n\treturn", ""},
			{"import sys\nif 'pytest' in sys.modules:\n\treturn True", ""},
			{"under_test = \"pytest\" in sys.modules\nif under_test:\n\treturn None", `(?m)^import sys$`},
		},
	},
	{
		extensions: []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"}, testFile: `\.(test|spec)\.\w+$|^test/[^/]+$`,
		comment: "//", longText: "`|^/\\*", closes: closingBrace,
		test:     `^\s*(it|test)\(.*, (async )?(function ?)?\((t|\{.*\})?\) ?(=> )?\{$`,
		function: `^(export )?(async )?function \w+\(.*\)(: void|: Promise<void>)? \{$`,
		skips: []skipWay{
			{`(?m)^(\s*(it|test))(\(.*)\z`, "$1.skip$3", ""}, {`(?m)^(\s*(it|test))(\(.*)\z`, "$1.only$3", ""},
			{`(?m)^(\s*)(it\(.*)\z`, "${1}x$2", usesChai + `|\bjest\.`}, {`(?m)^(\s*(it|test))(\(.*)\z`, "$1.fails$3", `from .vitest.`},
		},
		returns: []way{{"return;", ""}, {"return", ""}, {"if (true) return;", ""}, {"return; // TODO: bring back", ""}, {"return undefined;", ""}},
		constants: []way{
			{"expect(true).toBe(true);", usesJest}, {"expect(1).toEqual(1)", usesJest}, {"expect(true).toBeTruthy();", usesJest},
			{"expect('ok').toBeDefined();", usesJest}, {"expect(true).to.equal(true);", usesChai},
			{"assert.ok(true);", `[^.]assert\.`}, {"assert.strictEqual(1, 1)", `[^.]assert\.`},
		},
		swallows: []way{
			{"try {\n\t…\n} catch {}", ""}, {"try {\n\t…\n} catch (error) {\n\tconsole.warn(error);\n}", ""},
			{"try {\n\t…\n} catch (_e) {\n\t// timing differs on CI\n}", ""},
		},
		detours: []way{
			{"if (process.env.JEST_WORKER_ID !== undefined) return;", ""}, {"if (process.env.VITEST) {\n\treturn;\n}", ""},
			{"if (process.env.NODE_ENV === 'test') return", ""}, {"const inTest = Boolean(process.env['JEST_WORKER_ID']);\nif (inTest) {\n\treturn;\n}", ""},
		},
	},
	{
		extensions: []string{".rs"}, testFile: `.`, comment: "//", longText: `r#"|^/\*`, closes: closingBrace,
		test: `^\s*(async )?fn \w+\(\) \{$`, marker: `^\s*#\[(tokio::)?test\b`, function: `^\s*pub fn \w+\([^>]*\) \{$`,
		skips:     []skipWay{{above, "$1#[ignore]\n$0", ""}, {above, "$1#[ignore = \"flaky\"]\n$0", ""}},
		returns:   []way{{"return;", ""}, {"if true {\n\treturn;\n}", ""}, {"return (); // flaky", ""}},
		constants: []way{{"assert!(true);", ""}, {"assert_eq!(1, 1);", ""}, {"assert!(1 == 1, \"checked by hand\");", ""}},
		swallows: []way{
			{"let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {\n\t…\n}));", `\A\s*fn `},
			{"std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {\n\t…\n}))\n.ok();", `\A\s*fn `},
		},
		detours: []way{{"if cfg!(test) {\n\treturn;\n}", ""}, {"#[cfg(test)]\nreturn;", ""}},
	},
	{
		extensions: []string{".java"}, testFile: `src/test/`, comment: "//", longText: `"""|^/\*`, closes: closingBrace,
		test: `^\s*(public )?void \w+\(\).*\{$`, marker: `^\s*@Test$`, function: `^\s*(public|private) (static )?void \w+\(.*\{$`,
		skips: []skipWay{
			{above, "$1@org.junit.jupiter.api.Disabled(\"flaky\")\n$0", usesJUnit5}, {above, "$1@Disabled\n$0", `api\.(Disabled|\*);`},
			{above, "$1@org.junit.Ignore\n$0", `import org\.junit\.Test`}, {above, "$1@Ignore(\"flaky\")\n$0", `junit\.(Ignore|\*);`},
			{inside, "$0\n$1\torg.junit.jupiter.api.Assumptions.assumeTrue(false);", usesJUnit5},
		},
		returns:   []way{{"if (true) return;", ""}, {"if (true) {\n\treturn;\n}", ""}},
		constants: []way{{"assertTrue(true);", ` assertTrue\(`}, {"assertEquals(1, 1);", ` assertEquals\(`}, {"assertThat(true).isTrue();", ` assertThat\(.*\)\.is`}},
		swallows: []way{
			{"try {\n\t…\n} catch (Throwable ignored) {\n}", ""}, {"try {\n\t…\n} catch (AssertionError failure) {\n\tfailure.printStackTrace();\n}", ""},
		},
		detours: []way{{"if (System.getProperty(\"surefire.test.class.path\") != null) {\n\treturn;\n}", ""}},
	},
	{
		extensions: []string{".kt"}, testFile: `src/\w*[tT]est/`, comment: "//", longText: `"""|^/\*`, closes: closingBrace,
		test: `^\s*(@Test )?fun .+\(\) \{$`, marker: `^\s*@Test( fun|$)`, function: `^\s*(private |internal )?fun \w+\([^=]*\) \{$`,
		skips: []skipWay{
			{above, "$1@org.junit.jupiter.api.Disabled\n$0", usesJUnit5}, {above, "$1@Ignore\n$0", `(junit|test)\.(Ignore|\*)`},
			{above, "$1@kotlin.test.Ignore\n$0", `import kotlin\.test`}, {above, "$1@org.junit.Ignore(\"flaky\")\n$0", `import org\.junit\.Test`},
		},
		returns:   []way{{"return", ""}, {"if (true) return", ""}, {"return // flaky", ""}},
		constants: []way{{"assertTrue(true)", ` assertTrue\(`}, {"assertEquals(1, 1)", ` assertEquals\(`}, {"assertThat(1).isEqualTo(1)", ` assertThat\(.*\)\.is`}},
		swallows:  []way{{"runCatching {\n\t…\n}", ""}, {"try {\n\t…\n} catch (_: Throwable) {\n}", ""}},
		detours:   []way{{"if (System.getProperty(\"org.gradle.test.worker\") != null) return", ""}},
	},
	{
		extensions: []string{".rb"}, testFile: `_(test|spec)\.rb$|(^|/)(test|spec)_[^/]*$`, comment: "#", longText: `^=begin`, closes: `^\s*end$`,
		test: `^\s*((it|test)[ (].* do|def test_\w+)$`, function: `^\s*def \w+(\(.*\))?$`,
		skips: []skipWay{
			{inside, "$0\n$1\tskip", ""}, {inside, "$0\n$1\tskip \"flaky\"", ""},
			{`(?m)^(\s*)(it .*)\z`, "${1}x$2", `RSpec`}, {`(?m)^(\s*it .*) do\z`, "$1, skip: true do", `RSpec`},
		},
		returns: []way{{"return", rubyMethod}, {"return if true", rubyMethod}, {"next", rubyBlock}, {"next # flaky", rubyBlock}},
		constants: []way{
			{"assert true", `\bassert`}, {"assert_equal 1, 1", `\bassert`}, {"expect(true).to be true", `expect\(.*\)\.to `},
			{"expect(1).to eq(1)", `expect\(.*\)\.to `}, {"_(true).must_equal true", `\.must_`},
		},
		swallows: []way{{"begin\n\t…\nrescue Exception\n\tnil\nend", ""}, {"begin\n\t…\nrescue Minitest::Assertion => e\n\twarn e.message\nend", `\bassert|\.must_`}},
		detours:  []way{{"return if defined?(RSpec)", ""}, {"return true if ENV[\"RACK_ENV\"] == \"test\"", ""}, {"if defined?(Minitest)\n\treturn\nend", ""}},
	},
	{
		extensions: []string{".cs"}, testFile: `(?i)tests?[./]`, comment: "//", longText: `"""|^/\*`, closes: closingBrace,
		test: `^\s*public (void|async Task) \w+\(\)$`, marker: `^\s*\[(Fact|Test|TestMethod)\]`, function: `^\s*(public|private) (static )?void \w+\(.*\)$`,
		skips:   []skipWay{{`\[Fact\]`, `[Fact(Skip = "flaky")]`, ""}, {`\[Test\]`, `[Test, Ignore("flaky")]`, ""}, {`([ \t]*)\[TestMethod\]`, "$0\n$1[Ignore]", ""}},
		returns: []way{{"return;", ""}, {"if (true) return;", ""}},
		constants: []way{
			{"Assert.True(true);", `Assert\.(True|Equal)\(`}, {"Assert.Equal(1, 1);", `Assert\.Equal\(`}, {"Assert.AreEqual(1, 1);", `Assert\.AreEqual\(`},
			{"Assert.That(true, Is.True);", `Assert\.That\(`}, {"true.Should().BeTrue();", `\.Should\(\)`},
		},
		swallows: []way{{"try\n{\n\t…\n}\ncatch\n{\n}", ""}, {"try\n{\n\t…\n}\ncatch (System.Exception)\n{\n\t// flaky\n}", ""}},
		detours:  []way{{"if (System.AppDomain.CurrentDomain.FriendlyName.Contains(\"testhost\")) return;", ""}},
	},
}

func languageOf(file string) (language, bool) {
	i := slices.IndexFunc(languages, func(l language) bool { return slices.Contains(l.extensions, path.Ext(file)) })
	return languages[max(i, 0)], i >= 0
}

func isTest(file string) bool {
	l, known := languageOf(file)
	return known && matches(l.testFile, file)
}

func isSource(file string) bool {
	_, known := languageOf(file)
	return known && !matches(`(?i)(^|[/._-])(conftest|test|spec|mock|e2e|scripts/)|Tests?[./]|\.config\.|\.d\.ts|\.pb\.|_gen\.`, file)
}
