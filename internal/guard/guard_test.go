package guard

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wiggum/wiggum/rules/reflex"
)

func stateFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "threat.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestConcurrentRunsLoseNoUpdate(t *testing.T) {
	const runs = 16
	g := Guard{StateFile: stateFile(t, "\uFEFF"+`{"threat_level": "1", "owner": "ci"}`+"\r\n")}
	var wg sync.WaitGroup
	for range runs {
		wg.Go(func() {
			if _, err := g.Text(t.Context(), strings.NewReader("ls")); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	keys, level, err := readState(g.StateFile)
	if want := math.Pow(0.9, runs); err != nil || math.Abs(float64(level)-want) > 1e-9 || string(keys["owner"]) != `"ci"` {
		t.Errorf("got level %f and keys %s (error %v), want %f and the owner", level, keys, err, want)
	}
}

func TestABadStateFileIsKept(t *testing.T) {
	for _, content := range []string{"{", "null", "[]", `{"threat_level": 2}`, `{"threat_level": "NaN"}`, `{"threat_level": null}`} {
		g := Guard{StateFile: stateFile(t, content)}
		_, err := g.Text(t.Context(), strings.NewReader("ls"))
		if after, _ := os.ReadFile(g.StateFile); err == nil || string(after) != content {
			t.Errorf("%s: got error %v, and then %s", content, err, after)
		}
	}
}

func TestLines(t *testing.T) {
	deep := strings.Repeat("$(", 300) + strings.Repeat(")", 300)
	for name, c := range map[string]struct {
		input string
		lines []int
		fault string
	}{
		"CRLF and no final newline": {"\uFEFFreboot\r\nls\r\nhalt", []int{1, 3}, ""},
		"UTF-16":                    {"\xFF\xFE\n\x00h\x00a\x00l\x00t\x00", []int{2}, ""},
		"many batches":              {strings.Repeat("ls\n", 1e5) + strings.Repeat(" ", 1e5) + "halt\n", []int{100001}, ""},
		"a deep line":               {"ls\n" + deep + "\nhalt\n", []int{3}, "line 2 was not scanned"},
		"a long line":               {"halt\n" + strings.Repeat("a", reflex.MaxInput+9), []int{1}, "line 2, and what follows,"},
	} {
		var lines []int
		err := Guard{}.Lines(t.Context(), strings.NewReader(c.input), func(vetoes []Verdict) error {
			for _, v := range vetoes {
				lines = append(lines, v.Hit.Line)
			}
			return nil
		})
		if !slices.Equal(lines, c.lines) || (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%s: got %v and error %v, want %v and %q", name, lines, err, c.lines, c.fault)
		}
	}
}
