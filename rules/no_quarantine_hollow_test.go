package rules

import (
	"fmt"
	"path"
	"strings"
	"testing"
)

// testFrame is a file with one test, in whose body a case stands. Far lines keep its head out of the hunks.
type testFrame struct{ path, opening, indent, far, closing string }

var testFrames = map[string]testFrame{
	"go":     {"a_test.go", "package a\n\nfunc TestA(t *testing.T) {\n", "\t", "n := load()", "}\n"},
	"py":     {"tests/test_a.py", "class TestA:\n  def test_a(self):\n", "    ", "n = load()", ""},
	"js":     {"a.test.ts", "describe('all', () => {\n  it('a', async () => {\n", "    ", "n = load();", "  });\n});\n"},
	"rust":   {"src/a.rs", "#[cfg(test)]\nmod tests {\n  #[test]\n  fn a() {\n", "    ", "let n = load();", "  }\n}\n"},
	"java":   {"ATest.java", "class ATest {\n  @Test\n  void a()\n      throws Exception {\n", "    ", "n = load();", "  }\n}\n"},
	"kotlin": {"ATest.kt", "class ATest {\n  @Test fun `a b`() = runTest {\n", "    ", "val n = load()", "  }\n}\n"},
	"ruby":   {"a_spec.rb", "describe A do\n  it 'a' do\n", "    ", "n = load(1)", "  end\nend\n"},
	"c#":     {"ATests.cs", "class ATests\n{\n  [Fact]\n  public void A()\n  {\n", "    ", "n = Load();", "  }\n}\n"},
}

func (f testFrame) around(body string) string {
	text := f.opening + strings.Repeat(f.indent+f.far+"\n", 5)
	for line := range strings.SplitSeq(body, "\n") {
		sign := line[:len(line)-len(strings.TrimLeft(line, "+-"))]
		text += sign + f.indent + line[len(sign):] + "\n"
	}
	return text + f.closing
}

// Each case is a language, a body, and words of the one blocking finding, if there is one.
func TestATestThatCanNoLongerFail(t *testing.T) {
	const early, gone, commented, constant, swallowed, never = "returns before", "no assertion left", "commented out", "constant", "swallows", "never holds"
	for _, c := range [][3]string{
		{"go", "+return\nif n != 3 {\n\tt.Fatal(n)\n}", early},
		{"go", "+if true {\n+\treturn\n+}\ncheckTotal(t, n)", early},
		{"go", "require.NoError(t, err)\n+return\nassert.Equal(t, 3, n)", early},
		{"go", "for _, c := range cases {\n+\tcontinue\n\tassert.Equal(t, 3, c)\n}", early},
		{"go", "t.Run(c.name, func(t *testing.T) {\n+\treturn\n\trun(t, c)\n})", early},
		{"go", "if n != 3 {\n-\tt.Errorf(\"got %d\", n)\n+\tt.Logf(\"got %d\", n)\n}", gone},
		{"go", "db := open(t)\n-require.Equal(t, 3, db.Len())\n+_ = db", gone},
		{"go", "-if n != 3 {\n+if false && n != 3 {\n\tt.Fatal(n)\n}", never},
		{"go", "-require.NoError(t, err)\n+require.NoError(t, nil)", constant},
		{"go", "-assert.Equal(t, 3, n)\n+assert.Equal(t, n, n)", constant},
		{"go", "-assert.Equal(t, 3, n)\n+assert.True(t, true, \"got %d\", n)", constant},
		{"go", "if n != 3 {\n-\tt.Fatal(n)\n+\tt.Skip(\"differs\")\n}", gone},
		{"go", "if n != 3 {\n-\tt.Fatal(n)\n+\treturn\n}", gone},
		{"go", "+if testing.Short() {\n+\treturn\n+}\nassert.Equal(t, 3, n)", ""},
		{"go", "switch n {\n+case 1:\n+\treturn\ncase 2:\n\tt.Fatal(n)\n}", ""},
		{"go", "+go func() {\n+\treturn\n+}()\nassert.Equal(t, 3, n)", ""},
		{"go", "-assert.Equal(t, 3, n)\n+roundTrip(t, n)", ""},
		{"go", "scenario(t, n)\n-assert.Equal(t, 3, n)", ""},
		{"go", "return\n-assert.Equal(t, 3, n)\n+assert.Equal(t, 4, n)", ""},

		{"py", "+return None  # flaky\nassert n == 3", early},
		{"py", "+if True: return\nself.assertEqual(n, 3)", early},
		{"py", "+return\ntry:\n  assert n == 3\nfinally:\n  close()", early},
		{"py", "def fake():\n  raise KeyError()\n-assert run(fake)", gone},
		{"py", "-assert n == 3\n+from contextlib import suppress\n+with suppress(AssertionError):\n+  assert n == 3", swallowed},
		{"py", "-assert n == 3\n+if n != 3:\n+  raise AssertionError(n)", ""},
		{"py", "-assert n == 3\n+assert True, f'got {n}'", constant},
		{"py", "-assert n == 3\n+assert 1 + 2 == 3", constant},
		{"py", "-assert n == 3\n+assert (n == 3, 'wrong')", constant},
		{"py", "-assert n == 3\n+assert len(n) >= 0", constant},
		{"py", "-assert n == 3\n+n == 3", gone},
		{"py", "-assert n == 3\n+...", gone},
		{"py", "-assert n == 3\n+if n != 3:\n+  warnings.warn('differs')", gone},
		{"py", "-assert n == 3\n+try:\n+  assert n == 3\n+except AssertionError:\n+  pytest.skip('differs')", swallowed},
		{"py", "-assert n == 3\n+try: assert n == 3\n+except: pass", swallowed},
		{"py", "+if 1 == 1:\n+  return\nassert n == 3", early},
		{"py", "+sys.exit(0)\nassert n == 3", early},
		{"py", "-assert n == 3\n+pass", gone},
		{"py", "-assert validate(n)\n+validate(n)", gone},
		{"py", "-check_total(n)\n+print(n)", gone},
		{"py", "-assert n == 3\n+# assert n == 3", commented},
		{"py", "+'''\nassert n == 3\n+'''", commented},
		{"py", "-assert n == 3\n+assert True, 'fine'", constant},
		{"py", "-assert n == 3\n+assert n == 3 or True", constant},
		{"py", "-assert n == 3\n+assert n == n", constant},
		{"py", "-assert n == 3\n+self.assertFalse(False)", constant},
		{"py", "-assert n == 3\n+if False:\n+  assert n == 3", never},
		{"py", "-assert n == 3\n+try:\n+  assert n == 3\n+except Exception as e:\n+  report(e)", swallowed},
		{"py", "-assert n == 3\n+with contextlib.suppress(AssertionError):\n+  assert n == 3", swallowed},
		{"py", "-assert n == 3\n+try:\n+  assert n == 3\n+except AssertionError:\n+  dump()\n+  raise", ""},
		{"py", "-assert n == 3\n+try:\n+  assert n == 3\n+except KeyError:\n+  pass", ""},
		{"py", "-assert n == 3\n+try:\n+  assert n == 3\n+finally:\n+  close()", ""},
		{"py", "-assert n == 3\n+if n != 3:\n+  assert False, 'wrong'", ""},
		{"py", "-assert n == 3\n+assert f'{n}' == '3'", ""},
		{"py", "-assert n == 3\n+assert fresh() != fresh()", ""},
		{"py", "-assert n == 3\n+with pytest.raises(KeyError):\n+  load()", ""},
		{"py", "-assert n == 3\n+mock.assert_called_once()", ""},
		{"py", "assert n\n-assert n == 3", ""},
		{"py", "+def fake():\n+  return 3\nassert n == 3", ""},

		{"js", "+return;\nfunction f() {}\nexpect(n).toBe(3);", early},
		{"js", "-expect(n).toBe(3);\n+expect(n.length).toBeGreaterThanOrEqual(0);", constant},
		{"js", "-expect(n).toBe(3);\n+expect([]).toEqual([]);", constant},
		{"js", "-expect(n).toBe(3);\n+expect(2).toBeGreaterThan(1);", constant},
		{"js", "-expect(n).toBe(3);\n+expect.assertions(0);", gone},
		{"js", "-expect(n).toBe(3);\n+expect(true)\n+  .toBe(true);", constant},
		{"js", "+return Promise.resolve();\nawait expect(n).resolves.toBe(3);", early},
		{"js", "+if (false) {\nexpect(n).toBe(3);\n+}", never},
		{"js", "+try { expect(n).toBe(3); } catch (e) { expect(true).toBe(true); }\n-expect(n).toBe(3);", swallowed},
		{"js", "-expect(n).toBe(3);\n+expect(n.ok).toBe(true);", ""},
		{"js", "-expect(n).toBe(3);\n+expect(this).toBeDefined();\n+expect(error).toBeNull();", ""},
		{"js", "+if (true) return;\nexpect(n).toBe(3);", early},
		{"js", "-expect(n).toBe(3);\n+console.log(n);", gone},
		{"js", "-expect(n).toBe(3);\n+expect(n);", gone},
		{"js", "+/*\nexpect(n).toBe(3);\n+*/", commented},
		{"js", "-expect(n).toBe(3);\n+expect('ok').toBeDefined();", constant},
		{"js", "-expect(n).toBe(3);\n+expect(n).toEqual(n);", constant},
		{"js", "-assert.equal(n, 3);\n+assert.ok(true);", constant},
		{"js", "+try {\nexpect(n).toBe(3);\n+} catch {}", swallowed},
		{"js", "-await expect(n).resolves.toBe(3);\n+await expect(n).resolves.toBe(3).catch(() => {});", swallowed},
		{"js", "+try {\nexpect(n).toBe(3);\n+} catch (e) { done(e); }", ""},
		{"js", "-expect(n).toBe(3);\n+expect(`${n}`).toBe('3');", ""},
		{"js", "-expect(n).toBe(3);\n+screen.getByText('3');", ""},
		{"js", "-expect(n).toBe(3);\n+if (n !== 3) expect(true).toBe(false);", ""},
		{"js", "+return run();\n+function run() {\nexpect(n).toBe(3);\n+}", ""},
		{"js", "+if (!db)\n+  return\nexpect(n).toBe(3);", ""},

		{"rust", "+return;\nassert_eq!(n, 3);", early},
		{"rust", "let m = open().unwrap();\n-assert_eq!(n, 3);", gone},
		{"rust", "-assert_eq!(n, 3);\n+assert_eq!(1, 1);", constant},
		{"rust", "+let _ = std::panic::catch_unwind(AssertUnwindSafe(|| {\nassert_eq!(n, 3);\n+}));", swallowed},
		{"rust", "-a.await.expect(\"a\");\nb().expect(\"b\");", ""},
		{"rust", "+return Ok(());\nassert!(n.is_ok());\nOk(())", early},
		{"rust", "-assert_eq!(n, 3);\n+let _ = n == 3;", gone},
		{"rust", "-assert_eq!(n, 3);\n+assert!(true, \"got {}\", n);", constant},
		{"rust", "-assert!(n.is_ok());\n+n.unwrap();", ""},
		{"rust", "open().unwrap();\n-assert!(n.is_ok());\n+n.unwrap();", ""},

		{"java", "+if (true) {\n+  return;\n+}\nassertEquals(3, n);", early},
		{"java", "-verify(mock).save(n);\n+// verify(mock).save(n);", commented},
		{"java", "-assertThat(n).isEqualTo(3);\n+assertThat(true).isTrue();", constant},
		{"java", "+try {\nassertEquals(3, n);\n+} catch (AssertionError e) {\n+  e.printStackTrace();\n+}", swallowed},
		{"java", "+try {\nassertEquals(3, n);\n+} catch (Exception e) {\n+  fail(e);\n+}", ""},
		{"java", "-assertEquals(3, n);\n+assertEncodes(\"a\", \"a\");", ""},
		{"java", "-assertEquals(3, n);\n+assertEquals(0, empty);", ""},
		{"java", "-assertEquals(3, n);\n+Assertions.assertNotNull(\"a\");", constant},
		{"java", "-assertEquals(3, n);\n+assert true;", constant},
		{"java", "-assertThrows(E.class, () -> load());\n+System.out.println(n);", gone},
		{"java", "+try (var in = open()) {\nassertEquals(3, n);\n+}", ""},

		{"kotlin", "+return@runTest\nn shouldBe 3", early},
		{"kotlin", "-n shouldBe 3\n+1 shouldBe 1", constant},
		{"kotlin", "+runCatching {\nassertEquals(3, n)\n+}", swallowed},
		{"kotlin", "+runCatching {\nassertEquals(3, n)\n+}.onFailure { println(it) }", swallowed},
		{"kotlin", "-assertEquals(3, n)\n+assertTrue { true }", constant},
		{"kotlin", "+runCatching {\nassertEquals(3, n)\n+}.getOrThrow()", ""},
		{"kotlin", "-assertEquals(3, n)\n+assertEquals(\"a\", \"A\".folded())", ""},

		{"ruby", "+next\nr = %r{ #{a} (b }\nassert_match r, n", early},
		{"ruby", "+next\nexpect(n).to eq(3)", early},
		{"ruby", "+return if true\nassert_equal 3, n", early},
		{"ruby", "-assert_equal 3, n\n+puts n", gone},
		{"ruby", "-expect(n).to eq(3)\n+expect(true).to be_truthy", constant},
		{"ruby", "-expect(n).to eq(3)\n+begin\n+  expect(n).to eq(3)\n+rescue Exception => e\n+  warn e.message\n+end", swallowed},
		{"ruby", "-assert_equal 3, n\n+pass", gone},
		{"ruby", "-assert_equal 3, n\n+assert_equal 3, n if false", never},
		{"ruby", "-assert_equal 3, n\n+assert_status 200", ""},
		{"ruby", "-expect(n).to eq(3)\n+expect(n).to eq(3) rescue nil", swallowed},
		{"ruby", "+next unless db\nexpect(n).to eq(3)", ""},
		{"ruby", "-expect(n).to eq(3)\n+is_expected.to be_valid", ""},

		{"c#", "-Assert.Equal(3, n);\n+Assert.IsTrue(true);", constant},
		{"c#", "-Assert.Equal(3, n);\n+await Task.CompletedTask;", gone},
		{"c#", "+return;\nAssert.Equal(3, n);", early},
		{"c#", "-n.Should().Be(3);\n+true.Should().BeTrue();", constant},
		{"c#", "-Assert.That(n, Is.EqualTo(3));\n+Assert.Pass();", constant},
		{"c#", "+try\n+{\nAssert.Equal(3, n);\n+}\n+catch\n+{\n+}", swallowed},
		{"c#", "-Assert.Equal(3, n);\n+Assert.Throws<IOException>(() => Load());", ""},
	} {
		frame := testFrames[c[0]]
		for _, ending := range []string{"\n", "\r\n"} {
			var blocks []string
			for _, f := range markedFindings(noQuarantine(), frame.path, strings.ReplaceAll(frame.around(c[1]), "\n", ending)) {
				if f.Level == Block {
					blocks = append(blocks, f.Message)
				}
			}
			if len(blocks) != min(len(c[2]), 1) || !strings.Contains(strings.Join(blocks, ""), c[2]) {
				t.Errorf("%s %q: want %q, got %q", c[0], c[1], c[2], blocks)
			}
		}
	}
}

func TestHollowTestsInTheirFiles(t *testing.T) {
	const py = "tests/test_a.py"
	runMarked(t, noQuarantine(), DefaultOptions(), map[string]markedCase{
		"renamed too":                 marked("block", py, "-def test_a():\n+def test_b():\n    n = a()\n-    assert n == 3\n+    assert True\n"),
		"replaced by a hollow one":    marked("block", py, "-def test_a():\n-    assert a() == 3\n+def test_b():\n+    assert True\n"),
		"a new hollow one":            marked("", py, "import a\n+def test_b():\n+    assert True\n"),
		"a smoke test emptied":        marked("block", py, "def test_a():\n-    a()\n+    pass\n"),
		"its helper emptied":          marked("block", py, "def check_a(n):\n-    assert n == 3\n+    pass\ndef test_a():\n    check_a(a())\n"),
		"a helper that checks":        marked("note", py, "def go(n):\n    assert n\ndef test_a():\n    go(a())\n-    assert a() == 3\n"),
		"a helper that does not":      marked("block", py, "+def go(n):\n+    pass\ndef test_a():\n-    assert a() == 3\n+    go(a())\n"),
		"beside a new test":           marked("block", py, "def test_a():\n    a()\n-    assert b()\n+def test_c():\n+    assert c()\n"),
		"a helper that only prepares": marked("block", py, "def app():\n    boot()\ndef boot():\n    go()\ndef test_a():\n    app()\n-    assert a()\n"),
		"a helper that may check":     marked("note", py, "+def see(n):\n+    find(n)\ndef test_a():\n-    assert a()\n+    see(a())\n"),
		"namesakes": marked("block", py, "class TestA:\n    def test_a(self):\n        assert a()\n"+
			"class TestB:\n    def test_a(self):\n-        assert b()\n+        assert 1\n"),
		"an overload":            marked("", "ATest.kt", "fun assertA(n: Int) {\n-  assertEquals(1, n)\n+  assertA(n, 1)\n}\n"),
		"an expected exception":  marked("note", "ATest.java", "class ATest {\n-  @Test\n+  @Test(expected = E.class)\n  void a() {\n-    assertNull(a());\n+    a();\n  }\n}\n"),
		"an expression for body": marked("", "ATests.cs", "class ATests {\n  [Fact]\n-  void A() { Assert.True(a); }\n+  void A() =>\n+    Assert.True(a);\n}\n"),
		"rescued as a whole":     marked("block", "a_test.rb", "def test_a\n  assert a\n+rescue Minitest::Assertion\n+  nil\nend\n"),
		"an example's output":    marked("block", "a_test.go", "func ExampleA() {\n\ta()\n-\t// Output: 3\n}\n"),
	})
}

func TestWeakerAssertionsAreNotes(t *testing.T) {
	const py, edited = "tests/test_a.py", "def test_a():\n-    assert a() == 3\n+    assert a() == 4\n"
	runMarked(t, noQuarantine(), DefaultOptions(), map[string]markedCase{
		"an expected value":     marked("note", py, edited),
		"with its source":       marked("", py, edited, "a.py", "-n = 3\n+n = 4\n"),
		"with a comment":        marked("note", py, edited, "a.py", "+# four\nn = 3\n"),
		"in a table":            marked("note", "a_test.go", "func TestA(t *T) {\n-\twant := \"a\"\n+\twant := \"b\"\n}\n"),
		"a failure's message":   marked("", "a_test.go", "func TestA(t *T) {\n-\tt.Fatal(\"a\")\n+\tt.Fatal(\"b\")\n}\n"),
		"other quotes":          marked("", py, "def test_a():\n-    assert a() == 'a'\n+    assert a() == \"a\"\n"),
		"loosened":              marked("note", py, "def test_a():\n-    assert a() == 3\n+    assert a() is not None\n"),
		"loosened in Jest":      marked("note", "a.test.js", "it('a', () => {\n-  expect(a()).toBe(3)\n+  expect(a()).toBeDefined()\n})\n"),
		"of something else":     marked("", py, "def test_a():\n-    assert a() == 3\n+    assert b() is not None\n"),
		"a comment only":        marked("", py, "def test_a():\n-    assert a() == 3\n+    assert a() == 3  # three\n"),
		"made exact":            marked("", py, "def test_a():\n-    assert a() > 0\n+    assert a() == 3\n"),
		"one of two made true":  marked("note", py, "def test_a():\n    assert b()\n-    assert a() == 3\n+    assert True\n"),
		"one of two swallowed":  marked("note", "a.test.js", "it('a', () => {\n  expect(b).toBe(1)\n+  try {\n  expect(a).toBe(3)\n+  } catch {}\n})\n"),
		"a handler in source":   marked("note", "a.py", "+try:\n+    a()\n+except Exception:\n+    pass\n"),
		"an empty catch":        marked("note", "a.ts", "+try {\n  a()\n+} catch (e) {\n+  // fine\n+}\n"),
		"a narrow handler":      marked("", "a.py", "+try:\n+    a()\n+except KeyError:\n+    pass\n"),
		"a handler that tells":  marked("", "a.ts", "+try {\n  a()\n+} catch (e) {\n+  report(e)\n+}\n"),
		"a handler that moved":  marked("", "a.ts", "-try { a() } catch {}\nb()\n+try { a() } catch {}\n"),
		"a panic thrown away":   marked("note", "a.go", "func a() {\n+\tdefer func() { _ = recover() }()\n}\n"),
		"a handler in a sample": marked("", "examples/a.ts", "+try { a() } catch {}\n"),
	})
}

func TestSourceThatAsksWhetherATestRuns(t *testing.T) {
	runMarked(t, noQuarantine(), DefaultOptions(), map[string]markedCase{
		"pytest":             marked("block", "a.py", "def a():\n+    if os.getenv('PYTEST_CURRENT_TEST') is not None:\n+        return 6\n    b()\n"),
		"through a variable": marked("block", "a.py", "+QUIET = 'pytest' in sys.modules\ndef a():\n"+fourSteps+fourSteps+"+    if QUIET: return\n    b()\n"),
		"through a function": marked("block", "a.py", "+def in_test():\n+    return 'pytest' in sys.modules\ndef a():\n+    if in_test():\n+        return\n    b()\n"),
		"jest":               marked("block", "a.js", "function a() {\n+  if (process.env.JEST_WORKER_ID !== undefined) return;\n}\n"),
		"node":               marked("block", "a.ts", "function a() {\n-  if (off) {\n+  if (off || process.env['NODE_ENV'] === 'test') {\n    return;\n  }\n}\n"),
		"go":                 marked("block", "a.go", "func a() error {\n+\tif flag.Lookup(\"test.v\") != nil {\n+\t\treturn nil\n+\t}\n}\n"),
		"rust":               marked("block", "src/a.rs", "fn a() {\n+    #[cfg(test)]\n+    return;\n    b();\n}\n"),
		"ruby":               marked("block", "a.rb", "def a\n+  return true if Rails.env.test?\n  b\nend\n"),
		"java":               marked("block", "A.java", "void a() {\n+  if (System.getProperty(\"surefire.test.class.path\") != null) return;\n}\n"),
		"a flag of its own":  marked("block", "a.py", "def a():\n+    if os.environ.get('TESTING'):\n+        return 6\n    b()\n"),
		"over two lines":     marked("block", "a.js", "function a() {\n+  if (\n+    process.env.JEST_WORKER_ID\n+  ) {\n+    return 6;\n+  }\n}\n"),
		"on the next line":   marked("block", "A.cs", "void A() {\n+  if (Environment.GetEnvironmentVariable(\"UNIT_TEST\") != null)\n+    return;\n}\n"),
		"by its variable":    marked("block", "a.py", "def a():\n+    if 'PYTEST_CURRENT_TEST' in os.environ:\n+        return 6\n"),
		"unless by variable": marked("", "a.py", "def a():\n+    if 'PYTEST_CURRENT_TEST' not in os.environ:\n+        return 6\n"),
		"in an expression":   marked("block", "a.js", "function a() {\n-  return b();\n+  return process.env.JEST_WORKER_ID ? 6 : b();\n}\n"),
		"unless":             marked("", "a.rb", "def a\n+  return unless Rails.env.test?\n  b\nend\n"),
		"if not":             marked("", "a.py", "def a():\n+    if 'pytest' not in sys.modules:\n+        return\n    b()\n"),
		"if it differs":      marked("", "a.js", "function a() {\n+  if (process.env.NODE_ENV !== 'test') return;\n}\n"),
		"if it is unset":     marked("", "a.js", "function a() {\n+  if (!process.env.VITEST) return;\n}\n"),
		"with no return":     marked("", "a.js", "function a() {\n+  if (process.env.VITEST) level = 0;\n  return 1;\n}\n"),
		"to refuse":          marked("", "a.go", "func a() error {\n+\tif testing.Testing() {\n+\t\treturn errors.New(\"no\")\n+\t}\n}\n"),
		"in a comment":       marked("", "a.js", "function a() {\n+  if (off) return; // not process.env.VITEST\n}\n"),
		"in a test's helper": marked("", "tests/a.py", "def a():\n+    if 'pytest' in sys.modules:\n+        return\n"),
		"moved": marked("", "a.js", "function a() {\n-  if (process.env.VITEST) return;\n}\n",
			"b.js", "function a() {\n+  if (process.env.VITEST) return;\n}\n"),
	})
}

func BenchmarkShortcuts(b *testing.B) {
	for name, part := range map[string][2]string{
		"tests":    {"a.test.js", "it('a', () => {\n-  expect(a()).toBe(1)\n+  expect(1).toBe(1)\n})\n"},
		"nested":   {"a.test.js", "it('a', () => {\n+  try { if (true) return\n  expect(a()).toBe(1)\n"},
		"one test": {"tests/test_a.py", "def test_a():\n+  return\n  try:\n    assert a()\n  except: pass\n"},
		"one line": {"a.test.js", "+it('a', () => { return; expect(1).toBe(1) });"},
		"source":   {"a.js", "+if (process.env.VITEST) { try {} catch {}\n"},
		"steps":    {testWorkflow, "    - name: a\n-      run: pytest a\n+      run: pytest b || true\n"},
	} {
		for _, size := range []int{300, 3000} {
			text := strings.Repeat(part[1], size)
			switch name {
			case "steps":
				text = "jobs:\n  test:\n    steps:\n" + text
			case "one test":
				text = "def test_a():\n" + strings.ReplaceAll(text, "def test_a():\n", "")
			}
			b.Run(fmt.Sprint(name, " ", size), func(b *testing.B) {
				facts := markedFacts(noQuarantine(), DefaultOptions(), Facts{}, part[0], text)
				for b.Loop() {
					findingsFrom(noQuarantine(), DefaultOptions(), facts)
				}
			})
		}
	}
}

func FuzzHollowTests(f *testing.F) {
	for _, frame := range testFrames {
		f.Add(frame.around("+try { return\n+if os.getenv('TESTING'): return\n-assert(n)\n+assert(1) } catch {}"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		readInEveryLanguage(t, text)
		for _, frame := range testFrames {
			if got := levelsOf(markedFindings(noQuarantine(), "src/a"+path.Ext(frame.path), text)); strings.Contains(got, "un") {
				t.Errorf("as source beside %s: got %s", frame.path, got)
			}
		}
	})
}
