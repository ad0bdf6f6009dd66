package rules

import "math"

const (
	significance       = 0.05
	maxRuns      int64 = 1_000_000_000
)

// fisher returns the two-sided p of Fisher's exact test: the chance, if the change did nothing, of a
// split of the failures that is no likelier than this one. It walks outwards from the likeliest
// split until the chances are negligible, so its cost grows with the square root of the counts.
func fisher(t trial) float64 {
	const negligible, rounding = 1e-20, 1 + 1e-7
	n1, n2, failures := float64(t.before.runs), float64(t.after.runs), float64(t.before.failures+t.after.failures)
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
		if total += weight; k == float64(t.before.failures) {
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

// runsNeeded estimates how many runs on each side would be significant at the same rates of failure.
func runsNeeded(t trial) (int64, bool) {
	if t.before.rate() <= t.after.rate() {
		return 0, false
	}
	for runs := min(t.before.runs, t.after.runs) + 1; runs <= maxRuns; runs += 1 + runs/20 {
		// Rounding against the fix keeps the estimate from resting on a lucky fraction.
		before := sample{t.before.failures * runs / t.before.runs, runs}
		after := sample{(t.after.failures*runs + t.after.runs - 1) / t.after.runs, runs}
		if before.failures > after.failures && fisher(trial{before, after}) < significance {
			return runs, true
		}
	}
	return 0, false
}
