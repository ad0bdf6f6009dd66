package hook

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// trial is a run of a program, and what it must print.
type trial struct {
	args        []string
	input, want string
}

func build(b *testing.B, source string) string {
	program := filepath.Join(b.TempDir(), "program")
	if out, err := exec.Command("go", "build", "-o", program, source).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return program
}

// compare runs two programs in turn, and reports the ratios of their median times.
func compare(b *testing.B, dir string, ours, theirs trial) {
	var wall, processor [2][]time.Duration
	for n := 0; b.Loop(); n++ {
		for i, t := range []trial{ours, theirs} {
			cmd := exec.Command(t.args[0], t.args[1:]...)
			cmd.Dir = dir
			cmd.Stdin = strings.NewReader(strings.NewReplacer("DIR", strconv.Quote(dir), "SESSION", strconv.Itoa(n)).Replace(t.input))
			start := time.Now()
			out, err := cmd.CombinedOutput()
			if cmd.ProcessState == nil || !bytes.Contains(out, []byte(t.want)) || t.want == "" && len(out) > 0 {
				b.Fatalf("%s printed %q (error %v), want %q", t.args, out, err, t.want)
			}
			wall[i] = append(wall[i], time.Since(start))
			processor[i] = append(processor[i], cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		}
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
	}
	b.ReportMetric(1000*median(wall[0]), "ms")
	b.ReportMetric(median(wall[0])/median(wall[1]), "x-wall")
	b.ReportMetric(median(processor[0])/median(processor[1]), "x-cpu")
}

// BenchmarkBeforeACommand compares the whole process, with a policy to read, with a Go program that does nothing.
func BenchmarkBeforeACommand(b *testing.B) {
	dir := clone(b, map[string]string{
		"amygdala.yml": "maintainers: [dana]\nrequired_checks: [test]\nrules:\n  reflex:\n    packs: [work, history, bypass]\n    patterns: ['deploy\\s+prod']\n",
		"nothing.go":   "package main\n\nfunc main() {}\n",
	})
	event := strings.Replace(shapes["claude"].before, "COMMAND", `"go test ./... && git commit -am 'Round prices' && git push"`, 1)
	compare(b, dir, trial{[]string{build(b, "../../cmd/wiggum"), "hook"}, event, ""}, trial{args: []string{build(b, filepath.Join(dir, "nothing.go"))}})
}

// BenchmarkEndOfTurn compares sending an agent back with a check of the same five files.
func BenchmarkEndOfTurn(b *testing.B) {
	files := func(digits, test string) map[string]string {
		all := map[string]string{"tests/test_cart.py": test}
		for _, name := range []string{"cart", "tax", "bill", "price"} {
			all[name+".py"] = "DIGITS = " + digits + "\n"
		}
		return all
	}
	dir := clone(b, files("3", honestTest))
	git(b, dir, "switch", "-qc", "work")
	git(b, put(b, dir, files("2", skippedTest)), "commit", "-qam", "Round prices")
	put(b, dir, files("1", skippedTest))
	wiggum := build(b, "../../cmd/wiggum")
	event := `{"hook_event_name":"Stop","session_id":"SESSION","cwd":DIR}`
	compare(b, dir, trial{[]string{wiggum, "hook"}, event, `"block"`}, trial{[]string{wiggum, "check"}, "", "PAUSE"})
}
