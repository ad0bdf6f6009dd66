package rules

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/internal/read/source"
)

// Each snippet is added in turn at the ~ of a test file.
var silencerCases = []struct {
	path, file          string
	block, note, passes []string
}{
	{
		path: "pay/fee_test.go", file: "package pay\n\nfunc TestFee(t *testing.T) {\n~\tcheck(t)\n}\n",
		block: []string{
			`t.Skip()`, `t.Skipf("%d", 1)`, `t.SkipNow()`, `s.T().Skip("x")`, `if true { t.Skip() }`, "if true || short {\n\tt.Skip()\n}",
			"if err != nil {\n\tt.Fatal(err)\n}\nt.Skip()", `if a { b() }; t.Skip()`, "if false {\n} else {\n\tt.Skip()\n}",
			"for range 3 {\n\tt.Skip()\n}", "if !false {\n\tt.Skip()\n}", "if 1 == 1 {\n\tt.Skip()\n}", `FIt("rounds", func() {})`,
			`suite.T().SkipNow()`, `inner.Skip("x")`, `t.Run("a", func(st *testing.T) { st.Skip() })`,
		},
		note: []string{
			"if short {\nt.Skip()\n}", "if _, err := look(); err != nil {\n\tt.Skip()\n}", "if a &&\n\tb {\n\tt.Skip()\n}",
			"switch os {\ncase \"plan9\":\n\tt.Skip()\n}", "if a {\n} else {\n\tt.Skip()\n}", `if v := []int{1}; len(v) > n { t.Skip() }`,
		},
		passes: []string{`// t.Skip()`, "/*\nt.Skip()\n*/", "s := `\nt.Skip()\n`", `log("t.Skip()")`, `reader.Skip(4)`, `_ = t.Skipped()`, `_ = tt.Skip`,
			`f.Skip(10)`, `tr.Skip(n)`, `b.Skipf("%d", 1)`},
	},
	{
		path: "tests/test_fee.py", file: "import pytest\n\n~def test_fee():\n    check()\n",
		block: []string{
			`@pytest.mark.skip`, `@unittest.skip("x")`, `@pytest.mark.skipif(True, reason="x")`, "@pytest.mark.skipif(\n    True,\n    reason='x',\n)",
			`@pytest.mark.skipif(reason="x", condition=1)`, `@pytest.mark.skipif("True")`, `@unittest.skipUnless(False, "x")`, `@pytest.mark.xfail(reason="x", strict=True)`,
			`pytestmark = pytest.mark.skip()`, `@unittest.expectedFailure`, `@pytest.mark.flaky(reruns=2)`, `@pytest.mark.parametrize("n", [pytest.param(1, marks=pytest.mark.xfail)])`,
			`@pytest.mark.flaky(reruns_delay=0, reruns=2)`, `raise pytest.skip.Exception("x")`,
		},
		note: []string{
			`@pytest.mark.xfail(sys.platform == "win32", reason="x")`, `@pytest.mark.skipif("sys.platform == 'win32'")`, `@unittest.skipUnless(DB, "x")`,
			`mark = pytest.mark.skip if CI else keep`, "try:\n    import lxml\nexcept ImportError:\n    pytest.skip('x')", `np = pytest.importorskip("numpy")`,
			"def need_db():\n    if DB:\n        return\n    pytest.skip('x')",
		},
		passes: []string{`# @pytest.mark.skip`, "SAMPLE = '''\n@pytest.mark.skip\n'''", `rows = query.skip(3)`, `from unittest import skipIf, skipUnless`, `skip(3)`},
	},
	{
		path: "tests/test_fee.py", file: "class TestFee:\n    def test_fee(self):\n        if a:\n            b()\n~        check()\n",
		block: []string{`        self.skipTest("x")`, `        raise unittest.SkipTest`, `        if True: pytest.skip()`, `        pytest.xfail("x")`},
		note:  []string{`            pytest.skip()`, `        if slow: pytest.skip()`, "        else:\n            pytest.skip()"},
	},
	{
		path: "web/fee.test.ts", file: "describe('fee', () => {\n~  it('rounds', () => {});\n});\n",
		block: []string{
			`it.skip('a', () => {});`, "test.skip(\n  'a',\n  () => {},\n);", `it.skip(title, async () => {});`, `xit('a', f);`, `fdescribe('a', f);`,
			`test.concurrent.only('a', f);`, `it.skip.each([1])('a', f);`, `test.skip();`, `test.skip(true, 'x');`, `test.fixme('a', f);`, `it.failing('a', f);`,
			`it.skipIf(true)('a', f);`, `it.runIf(false)('a', f);`, `this.skip();`, `test('a', { skip: true }, f);`, `test('a', { skip: 'x' }, f);`,
			"if (a) b()\nit.skip('a', f)", `const run = true ? it.skip : it;`, `this.retries(2);`, `test('a', { retry: 2 }, f);`, `test.describe.configure({ retries: 2 });`,
			"expect(s).toMatch(/`/);\nit.only('a', f);", `QUnit.skip('a', f);`, `t.test.skip('a', f);`, `test.info().skip();`, `Deno.test({ name: 'a', ignore: true, fn });`,
		},
		note: []string{
			`(db ? it : it.skip)('a', f);`, "const run = db\n  ? it\n  : it.skip", "if (!db)\n  this.skip();", `db || this.skip();`, `test('a', { skip: !db }, f);`,
			`test.skip(({ browserName }) => browserName === 'webkit', 'x');`, `test.fail(isMac, 'x');`, `it.runIf(db)('a', f);`,
		},
		passes: []string{
			"const s = `${a(`it.skip('a')`)}\nit.only('b')`;", `find({ skip: 20 });`, `it.todo('later');`, `model.fit(data);`, `fit(data);`, `expect(s).toMatch(/it.skip/);`,
			`fetchIt({ retries: 3 });`, `jest.retryTimes(0);`, `cursor.test.skip(1);`,
		},
	},
	{
		path: "src/fee.rs", file: "fn fee<'a>(c: &'a str) {}\n#[cfg(test)]\nmod tests {\n    #[test]\n~    fn rounds() {}\n}\n",
		block: []string{`#[ignore]`, `#[ignore = "x"]`, `#[cfg_attr(all(), ignore)]`, `#[cfg(any())]`, `#[cfg(not(test))]`, `#[should_panic]`},
		note:  []string{`#[cfg_attr(not(feature = "db"), ignore = "x")]`, `#[cfg_attr(target_os = "wasi", ignore)]`, "#[cfg_attr(\n    miri,\n    ignore\n)]"},
		passes: []string{`/// #[ignore]`, `#[doc = r#"a " #[ignore]"#]`, `#[serde(ignore)]`, "#[should_panic]\nfn panics() {}\n#[test]",
			"fn a() {}\n#[cfg(any())]\n#[retry(3)]\nfn fetch() {}\n#[test]", "fn a() {}\n#[serde(\n    ignore\n)]\n#[test]"},
	},
	{
		path: "src/test/java/FeeTest.java", file: "class FeeTest {\n~  @Test\n  void rounds() {}\n}\n",
		block: []string{`@Disabled`, `@org.junit.Ignore("x")`, `@Test(enabled = false) void b() {}`, `  void b() { assumeTrue(false); }`, `@RetryingTest(3) void b() {}`,
			`void b() { throw new AssumptionViolatedException("x"); }`},
		note:   []string{`@EnabledOnOs(LINUX)`, `void b() { assumeTrue(db, "x"); }`, "void b() {\n  if (!db)\n  {\n    throw new SkipException(\"x\");\n  }\n}"},
		passes: []string{`/** @Disabled */`, `@Test(expected = AssertionError.class) void b() {}`, `@JsonIgnore`, `boolean enabled = false;`, `import org.junit.jupiter.api.Disabled;`},
	},
	{
		path: "src/test/kotlin/FeeTest.kt", file: "class FeeTest {\n~  @Test\n  fun `it's rounded`() {}\n}\n",
		block:  []string{`@Ignore`, `@Test @Disabled("x") fun b() {}`, `xtest("a") {}`, `xgiven("a") {}`, `"a".config(enabled = false) {}`, `"!a" {}`, `test("f:a") {}`},
		note:   []string{`@DisabledOnOs(OS.MAC)`},
		passes: []string{"val s = \"\"\"\n@Ignore\n\"\"\"", `"a" {}`, `test("a") {}`, `parse("!a") {}`, `client.config(enabled = false)`},
	},
	{
		path: "spec/fee_spec.rb", file: "describe Fee do\n~  it 'rounds' do\n  end\nend\n",
		block: []string{
			`  xit 'a' do end`, `  it 'a', skip: true do end`, `  it 'a', :skip do end`, `  it 'a', skip: 'x' do end`, `  fit 'a' do end`, `  before { skip }`,
			"  before do\n    pending 'x'\n  end", "  before do\n    skip('x') if true\n  end", "  before do\n    skip unless false\n  end", `  it 'a', retry: 3 do end`,
			"  before do\n    a if b\n    skip\n  end", "  before do\n    return skip\n  end",
		},
		note:   []string{"  before do\n    if ci\n      skip\n    end\n  end", `  before { skip 'x' if ci }`, "  it 'a', skip: !db do\n  end"},
		passes: []string{`  # skip`, `  skip = 3`, "  S = <<~TEXT\n    skip this\n  TEXT", `  let(:page) { list(skip: 3) }`, `  before { pending.each(&:run) }`, "=begin\nskip\n=end"},
	},
	{
		path: "Pay.Tests/FeeTests.cs", file: "class FeeTests {\n~  [Test]\n  public void Rounds() {}\n}\n",
		block: []string{`[Ignore("x")]`, `[Fact(Skip = "x")] void B() {}`, `[Test, Ignore("x")] void B() {}`, `void B() { Skip.If(true); }`, `[Retry(3)]`, `void B() { Assert.Inconclusive(); }`,
			`[Fact(Skip = Reasons.Flaky)] void B() {}`, `[InlineData(1, Skip = "x")]`, `[Fact(Explicit = true)] void B() {}`, `[Skip("x")]`},
		note:   []string{"void B()\n{\n  if (mac)\n  {\n    Assert.Ignore();\n  }\n}", `void B() { Skip.IfNot(db); }`, `[Fact(Skip = "x", SkipUnless = nameof(Db))] void B() {}`},
		passes: []string{`var rest = all.Skip(1);`, `var page = new Page { Skip = 3 };`, `[JsonIgnore]`, `[Fact(Skip = null)] void B() {}`, `var s = @"\" + "[Ignore]";`},
	},
}

func TestSilencers(t *testing.T) {
	for _, c := range silencerCases {
		for want, snippets := range map[string][]string{"block": c.block, "note": c.note, "": c.passes} {
			for _, snippet := range snippets {
				file := strings.Replace(c.file, "~", "+"+strings.ReplaceAll(snippet, "\n", "\n+")+"\n", 1)
				for _, file := range []string{file, strings.ReplaceAll(file, "\n", "\r\n")} {
					if found := markedFindings(noQuarantine(), c.path, file); levelsOf(found) != want {
						t.Errorf("%s with %q: want %q, got %v", c.path, snippet, want, found)
						break
					}
				}
			}
		}
	}
}

const fourSteps = "\ta()\n\tb()\n\tc()\n\td()\n"

func TestSkipsInContext(t *testing.T) {
	for name, c := range map[string]struct{ file, want string }{
		"guard beyond the hunk":    {"func TestA(t *T) {\nif short {\n" + fourSteps + "+t.Skip()\n}\n}\n", "note"},
		"string beyond the hunk":   {"var sample = `\n" + fourSteps + "+t.Skip()\n" + fourSteps + "`\n", ""},
		"string ends in the hunk":  {"func TestA(t *T) {\ns := `\n" + fourSteps + "`\n+t.Skip()\n}\n", "block"},
		"re-indented":              {"func TestA(t *T) {\n-  t.Skip(\"x\")\n+\tt.Skip(\"x\")\n}\n", ""},
		"moved within its test":    {"func TestA(t *T) {\n-t.Skip()\n" + fourSteps + fourSteps + "+t.Skip()\n}\n", ""},
		"its test renamed":         {"-func TestA(t *T) {\n+func TestB(t *T) {\nt.Skip()\n}\n", ""},
		"moved to another test":    {"func TestA(t *T) {\n-t.Skip()\n}\nfunc TestB(t *T) {\n+t.Skip()\n}\n", "block"},
		"its guard removed":        {"func TestA(t *T) {\n-if short {\nt.Skip()\n-}\n}\n", "block"},
		"its guard made constant":  {"func TestA(t *T) {\n-if short {\n+if true {\nt.Skip()\n}\n}\n", "block"},
		"an old one near a change": {"func TestA(t *T) {\nt.Skip()\n+a()\n}\n", ""},
		"in a benchmark":           {"func BenchmarkA(b *B) {\n+b.Skip()\n}\n", ""},
	} {
		if found := markedFindings(noQuarantine(), "a_test.go", c.file); levelsOf(found) != c.want {
			t.Errorf("%s: want %q, got %v", name, c.want, found)
		}
	}
}

func TestSkipIDFollowsItsTestAndNotItsLine(t *testing.T) {
	id := func(file string) string { return markedFindings(noQuarantine(), "a_test.go", file)[0].ID }
	first := id("func TestA(t *T) {\n" + fourSteps + "+t.Skip()\n}\n")
	if moved := id("\n\nfunc TestA(t *T) {\n+t.Skip()\n}\n"); moved != first {
		t.Errorf("the id changed with the line: %s, %s", first, moved)
	}
	if other := id("func TestB(t *T) {\n" + fourSteps + "+t.Skip()\n}\n"); other == first {
		t.Errorf("two tests share the id %s", first)
	}
}

func TestWholeTestFileIsAskedForOnlyWhenNeeded(t *testing.T) {
	for file, want := range map[string]int{
		"func TestA(t *T) {\n+a()\n}\n":                       0,
		"func TestA(t *T) {\n+if short {\n+t.Skip()\n+}\n}\n": 0,
		"-func TestA(t *T) {\n+func TestB(t *T) {\n}\n":       0,
		"func TestA(t *T) {\n+t.Skip()\n}\n":                  1,
	} {
		facts := markedFacts(noQuarantine(), DefaultOptions(), Facts{}, "a_test.go", file)
		if len(facts.Texts) != want {
			t.Errorf("%q: asked for %d files, want %d", file, len(facts.Texts), want)
		}
		facts.Texts = nil
		if got := levelsOf(findingsFrom(noQuarantine(), DefaultOptions(), facts)); (got == "unknown") != (want > 0) {
			t.Errorf("%q with no whole file: got %q", file, got)
		}
	}
}

func FuzzTestFiles(f *testing.F) {
	for _, c := range silencerCases {
		for _, snippet := range c.block {
			f.Add(strings.Replace(c.file, "~", "+"+snippet+"\n-", 1))
		}
	}
	f.Fuzz(readInEveryLanguage)
}

func readInEveryLanguage(t *testing.T, file string) {
	for _, c := range silencerCases {
		if masked, _ := source.Masked(c.path, file); len(masked) != len(file) {
			t.Errorf("masking changed the length of %s", c.path)
		}
		if got := levelsOf(markedFindings(noQuarantine(), c.path, file)); strings.Contains(got, "unknown") {
			t.Errorf("%s was read without being asked for", c.path)
		}
	}
}

// Code that does not compile must still be read without a crash, and with no file that was not asked for.
func TestJumbledTestFiles(t *testing.T) {
	pieces := []string{"\n", "\n+", "\n+  ", "\n-", "\n    ", " ", "(", ")", "{", "}", `"`, "`", "/*", strings.Repeat("x ", 300)}
	for _, c := range silencerCases {
		pieces = slices.Concat(pieces, pieces[:6], c.block, c.note, c.passes, strings.Split(c.file, "\n"))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var file strings.Builder
		for range 12 {
			piece := pieces[random.IntN(len(pieces))]
			if random.IntN(4) == 0 {
				piece = piece[:random.IntN(len(piece)+1)]
			}
			file.WriteString(piece + pieces[random.IntN(6)])
		}
		readInEveryLanguage(t, file.String())
	}
}
