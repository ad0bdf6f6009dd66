// Package fisher says whether a fall in failures could be luck.
package fisher

import (
	"math"

	"github.com/wiggum/wiggum/internal/read/prose"
)

// Significance is the p below which a fix is shown.
const Significance = 0.05

// P returns the two-sided p of Fisher's exact test: the chance, if the change did nothing, of a
// split of the failures that is no likelier than this one. It walks outwards from the likeliest
// split until the chances are negligible, so its cost grows with the square root of the counts.
func P(t prose.Trial) float64 {
	const negligible, rounding = 1e-20, 1 + 1e-7
	n1, n2, failures := float64(t.Before.Runs), float64(t.After.Runs), float64(t.Before.Failures+t.After.Failures)
	mode := math.Floor((n1 + 1) * (failures + 1) / (n1 + n2 + 2))
	// Each weight is the chance of k failures before, relative to the mode's. It falls to 0 past the possible.
	walk := func(visit func(k, weight float64)) {
		for k, weight := mode, 1.0; weight > negligible; k++ {
			visit(k, weight)
			weight *= (n1 - k) * (failures - k) / ((k + 1) * (n2 - failures + k + 1))
		}
		for k, weight := mode, 1.0; weight > negligible; k-- {
			weight *= k * (n2 - failures + k) / ((n1 - k + 1) * (failures - k + 1))
			visit(k-1, weight)
		}
	}
	var observed, total, tail float64
	walk(func(k, weight float64) {
		if total += weight; k == float64(t.Before.Failures) {
			observed = weight
		}
	})
	walk(func(_, weight float64) {
		if weight <= observed*rounding {
			tail += weight
		}
	})
	return min(1, tail/total)
}

// RunsNeeded estimates how many runs on each side would be significant at the same rates of failure.
func RunsNeeded(t prose.Trial) (int64, bool) {
	if t.Before.Rate() <= t.After.Rate() {
		return 0, false
	}
	for runs := min(t.Before.Runs, t.After.Runs) + 1; runs <= prose.MaxRuns; runs += 1 + runs/20 {
		// Rounding against the fix keeps the estimate from resting on a lucky fraction.
		before := prose.Sample{Failures: t.Before.Failures * runs / t.Before.Runs, Runs: runs}
		after := prose.Sample{Failures: (t.After.Failures*runs + t.After.Runs - 1) / t.After.Runs, Runs: runs}
		if before.Failures > after.Failures && P(prose.Trial{Before: before, After: after}) < Significance {
			return runs, true
		}
	}
	return 0, false
}
