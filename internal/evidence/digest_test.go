package evidence

import (
	"strings"
	"testing"
)

func digestOf(t *testing.T, stamp, text string) string {
	t.Helper()
	log := "\uFEFF"
	for line := range strings.Lines("##[group]Run test || echo error\ntest || echo error\n##[endgroup]\n" + text +
		"\n##[error]Process completed with exit code 1.\n") {
		log += stamp + " " + line
	}
	digest, err := ErrorDigest(strings.NewReader(log))
	if err != nil {
		t.Fatal(err)
	}
	return digest
}

func TestErrorDigest(t *testing.T) {
	const monday, tuesday = "2026-01-05T10:00:00.1234567Z", "2026-01-06T11:30:09.7654321Z"
	for one, same := range map[string]string{
		"Error: refused after 212ms":                    "Error: refused after 1m3.5s",
		"panic: nil at 0xc000123456":                    "panic: nil at 0xc000fedcba",
		"error: dial 10.0.0.1:51234 at 10:00:01":        "error: dial 10.0.0.7:40001 at 11:30:10",
		"--- FAIL: TestA (0.1s)\n--- FAIL: TestB (2s)":  "--- FAIL: TestB (0.30s)\n--- FAIL: TestA (1s)",
		"\x1b[31mTypeError\x1b[0m: /tmp/abc/x is a dir": "TypeError: /tmp/xyz/x is a dir",
	} {
		if a, b := digestOf(t, monday, one), digestOf(t, tuesday, same); a != b || a == "" {
			t.Errorf("%q and %q: got %q and %q", one, same, a, b)
		}
	}
	for one, other := range map[string]string{
		"Error: cannot import fern":             "Error: cannot import moss",
		"error[E0308]: mismatched":              "error[E0425]: mismatched",
		"AssertionError: 3 != 4":                "AssertionError: 3 != 5",
		"--- FAIL: TestA\n    got 1, wanted 2":  "--- FAIL: TestA\n    got nil, wanted 2",
		"./cart.go:3:2: x declared and unused":  "./cart.go:3:2: y declared and unused",
		"##[error]The licence header is absent": "##[error]The changelog is absent",
	} {
		if a := digestOf(t, monday, one); a == digestOf(t, monday, other) {
			t.Errorf("%q and %q: both %q", one, other, a)
		}
	}
	for _, silent := range []string{"Building", "make: *** [Makefile:3: test] Error 1", "FAIL", "ok 1 - handles an error"} {
		if got := digestOf(t, monday, silent); got != "" {
			t.Errorf("%q: got %q", silent, got)
		}
	}
}
