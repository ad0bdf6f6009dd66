package workflow

import (
	"strings"
	"testing"
)

func TestChanceOfACondition(t *testing.T) {
	pull := Occasion{Event: PullRequest, Repo: "acme/shop", Branch: "main"}
	push := Occasion{Event: Push, Repo: "acme/shop", Branch: "main"}
	for condition, want := range map[string][2]Chance{
		"":                                    {Always, Always},
		"${{ always() }}":                     {Always, Always},
		"(!cancelled() && !failure())":        {Always, Always},
		"!cancelled() && failure()":           {Never, Never},
		"false":                               {Never, Never},
		"github.event_name == 'Pull_Request'": {Always, Never},
		"github.repository_owner != 'acme'":   {Never, Never},
		"github.ref == 'refs/heads/main'":     {Unknown, Always},
		"startsWith(github.ref, 'refs/tags')": {Unknown, Never},
		"vars.SLOW && github.base_ref":        {Unknown, Never},
		"needs.changes.outputs.go == 'true'":  {AsOthersSay, AsOthersSay},
		"needs.a.outputs.go && vars.GO":       {Unknown, Unknown},

		"github.event.pull_request.draft == false":                     {Unknown, Always},
		"contains(github.event.pull_request.labels.*.name, 'it''s')":   {Unknown, Never},
		"needs.a.outputs.go == 'true' || github.event_name == 'push'":  {AsOthersSay, Always},
		"github.event_name == 'push' && 1 > 2 || matrix['os'] == 'me'": {Unknown, Unknown},

		"(true":                            {Unknown, Unknown},
		"true &&":                          {Unknown, Unknown},
		strings.Repeat("!", 1000) + "true": {Unknown, Unknown},
	} {
		if got := [2]Chance{pull.chanceOf(condition), push.chanceOf(condition)}; got != want {
			t.Errorf("%.70s: got %v, want %v", condition, got, want)
		}
	}
}

func TestASkippedJobSkipsThoseAfterIt(t *testing.T) {
	got := Parse(`jobs:
  a: {if: vars.A}
  b: {needs: a}
  sum: {needs: b, if: always()}
  last: {needs: sum}
  circle: {needs: circle}
  lost: {needs: absent}
`).Chances(Occasion{Event: Push})
	for id, want := range map[string]Chance{"a": Unknown, "b": Unknown, "sum": Always, "last": Unknown, "circle": Never, "lost": Never} {
		if got[id] != want {
			t.Errorf("%s: got %v, want %v", id, got[id], want)
		}
	}
}

func TestTheNamesOfAJobsChecks(t *testing.T) {
	for _, c := range []struct{ name, matrix, glob, legs string }{
		{"Unit [fast]", "{go: [1]}", `Unit \[fast\] (*)`, ""},
		{"on ${{ matrix.os }}", "{os: [a, b], go: [1, 2]}", "on *", "on a|on b"},
		{"${{ matrix.name || matrix.py }}", "{include: [{py: '3.10'}, {py: 3.20}, {name: Mac, py: 3}]}", "*", "3.10|3.2|Mac"},
		{"${{ matrix.os }}${{ matrix.x }}", "{os: [a, b, c], exclude: [{os: b}], include: [{os: a, x: 1}, {os: d}]}", "*", "a1|c|d"},
		{"${{ matrix.on.os }}", "{on: [{os: a}, {os: b}]}", "*", "a|b"},
		{"${{ matrix.on.os }}", "{on: [{os: a}, {os: b}], exclude: [{on: {os: b}}]}", "*", ""},
		{"${{ matrix.os }}", "{os: '${{ fromJSON(needs.a.outputs.os) }}'}", "*", ""},
		{"${{ inputs.os || matrix.os }}", "{os: [a]}", "*", ""},
	} {
		job := Parse("jobs:\n  a:\n    name: " + c.name + "\n    strategy: {matrix: " + c.matrix + "}").Jobs["a"]
		if glob, legs := job.CheckGlob("a"), strings.Join(job.LegGlobs("a"), "|"); glob != c.glob || legs != c.legs {
			t.Errorf("%+v: got %q and %q", c, glob, legs)
		}
	}
}

func FuzzWorkflow(f *testing.F) {
	f.Add("on: push\njobs:\n  a:\n    name: ${{ matrix.a || 'b' }}\n    if: (!cancelled() && contains(github.ref, 'x'))\n    needs: a\n" +
		"    strategy: {matrix: {a: [1], include: [{a: 2}], exclude: [{a: 1}]}}\n    uses: ./a.yml\n")
	f.Fuzz(func(t *testing.T, text string) {
		file := File{Parse(text), "a.yml"}
		if chances := file.Chances(Occasion{Event: Push}); len(chances) != len(file.Jobs) {
			t.Errorf("%d jobs have %d chances", len(file.Jobs), len(chances))
		}
		for id, job := range file.Jobs {
			Files{file}.RunsTests(file, id)
			if names := job.LegGlobs(id); len(names) > 512 {
				t.Errorf("%s has %d legs", id, len(names))
			}
		}
	})
}
