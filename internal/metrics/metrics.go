// Package metrics reads the numbers that an agent loop hands to `wiggum verdict`.
package metrics

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/internal/textfile"
)

const (
	sizeLimit = 1 << 20
	passRate  = "test_pass_rate"
)

// Keys lists the metrics: a share from 0 to 1, and then counts.
func Keys() []string {
	return append([]string{passRate}, slices.Sorted(maps.Keys(counts(&health.Metrics{})))...)
}

func counts(m *health.Metrics) map[string]*int {
	return map[string]*int{
		"lint_warnings": &m.LintWarnings, "clippy_warnings": &m.ClippyWarnings,
		"iterations": &m.Iterations, "iterations_since_commit": &m.IterationsSinceCommit,
		"stagnation_count": &m.StagnationCount, "mode_switches": &m.ModeSwitches,
		"same_error_count": &m.SameErrorCount, "critical_findings": &m.CriticalFindings,
	}
}

// Read reads a JSON object of metrics, or what `wiggum evidence --json` prints. Null is absent. Another
// key is passed to warn, and refused if it looks like a misspelt metric.
func Read(r io.Reader, warn func(string)) (health.Metrics, error) {
	var metrics health.Metrics
	object, err := readObject(r)
	if err != nil {
		return metrics, err
	}
	if err := translateSummary(object); err != nil {
		return metrics, err
	}
	given := map[string]bool{}
	for _, written := range slices.Sorted(maps.Keys(object)) {
		key, text := strings.ToLower(strings.TrimSpace(written)), strings.TrimSpace(strings.Trim(string(object[written]), `"`))
		if !slices.Contains(Keys(), key) {
			if i := slices.IndexFunc(Keys(), func(known string) bool { return levenshtein.ComputeDistance(known, key) <= 2 }); i >= 0 {
				return metrics, fmt.Errorf("%q is no metric; did you mean %q?", written, Keys()[i])
			}
			warn(ignored(written, key))
			continue
		}
		if text == "null" {
			continue
		}
		if given[key] {
			return metrics, fmt.Errorf("%s is given twice; keep one", key)
		}
		given[key] = true
		if err := set(&metrics, key, text); err != nil {
			return metrics, err
		}
	}
	if len(given) == 0 {
		return metrics, fmt.Errorf("there is no metric to judge; give one of %s", strings.Join(Keys(), ", "))
	}
	// Clippy's warnings are among the lint warnings, and stand in for them.
	if !given["lint_warnings"] {
		metrics.LintWarnings = metrics.ClippyWarnings
	}
	return metrics, nil
}

func ignored(written, key string) string {
	bare := strings.NewReplacer("_", "", "-", "", " ", "").Replace
	warning := fmt.Sprintf("%q is no metric, so it was ignored", written)
	for _, known := range Keys() {
		if len(key) > 3 && (strings.Contains(bare(known), bare(key)) || strings.Contains(bare(key), bare(known))) {
			return fmt.Sprintf("%s; did you mean %q?", warning, known)
		}
	}
	return warning + "."
}

// translateSummary turns the counts of a report into metrics. A metric that is given beside them stands.
func translateSummary(object map[string]json.RawMessage) error {
	if object["format"] == nil || object["passed"] == nil || object["failed"] == nil {
		return nil
	}
	var summary evidence.Summary
	data, err := json.Marshal(object)
	if err == nil {
		err = json.Unmarshal(data, &summary)
	}
	if err != nil {
		return fmt.Errorf("it is not what `wiggum evidence --json` prints: %w", err)
	}
	for _, key := range []string{"format", "passed", "failed", "skipped", "retried", "warnings", "critical", "high", "proof"} {
		delete(object, key)
	}
	give := func(key string, value float64) {
		if object[key] == nil {
			object[key] = strconv.AppendFloat(nil, value, 'f', -1, 64)
		}
	}
	switch ran := summary.Passed + summary.Failed; {
	case ran > 0:
		give(passRate, float64(summary.Passed)/float64(ran))
	case summary.HoldsTests():
		return errors.New("no test ran in that report, so there is no pass rate to judge; check the test command")
	case summary.Proof == nil:
		give("lint_warnings", float64(summary.Warnings))
		give("critical_findings", float64(summary.Critical))
	}
	if summary.Format == "clippy" {
		give("clippy_warnings", float64(summary.Warnings))
	}
	return nil
}

func readObject(r io.Reader) (map[string]json.RawMessage, error) {
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), sizeLimit+1))
	if err != nil {
		return nil, err
	}
	if len(data) > sizeLimit {
		return nil, errors.New("it is larger than 1 MB; give only the metrics")
	}
	var object map[string]json.RawMessage
	err = json.Unmarshal(data, &object)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w; write one JSON object", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	if err != nil {
		return nil, errors.New(`it is no JSON object; write one like {"test_pass_rate": 0.98}`)
	}
	return object, nil
}

func set(metrics *health.Metrics, key, text string) error {
	number, err := strconv.ParseFloat(text, 64)
	if key == passRate {
		if err != nil || !(number >= 0 && number <= 1) {
			return fmt.Errorf("%s is %.40s; write a share from 0 to 1, such as 0.98", key, text)
		}
		metrics.TestPassRate = &number
		return nil
	}
	if err != nil || number < 0 || number > math.MaxInt32 || number != math.Trunc(number) {
		return fmt.Errorf("%s is %.40s; write a whole number, 0 or more", key, text)
	}
	*counts(metrics)[key] = int(number)
	return nil
}
