package workday

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/rules"
)

// mismatch compares the one comment and the check with a verdict, and a rule that must block.
func (d *day) mismatch(c *change, verdict health.Verdict, fault string) error {
	comments := slices.DeleteFunc(c.Comments(), func(comment *sandbox.Comment) bool { return !strings.HasPrefix(comment.Body(), render.Marker) })
	if len(comments) != 1 {
		return fmt.Errorf("#%d has %d verdict comments", c.Number, len(comments))
	}
	var result health.Result
	_, folded, _ := strings.Cut(comments[0].Body(), "```json\n")
	d.must(json.NewDecoder(strings.NewReader(folded)).Decode(&result))
	blocked := slices.ContainsFunc(result.Findings, func(f rules.Finding) bool { return f.Rule == fault && f.Level == rules.Block })
	isGreen := d.wiggum.isGreen(c.Head())
	if result.Verdict != verdict || result.HeadSHA != c.Head() || blocked != (fault != "") || isGreen != (verdict == health.Proceed) {
		return fmt.Errorf("#%d needs %s %s, and has %s (green: %v): %s", c.Number, verdict, fault, result.Verdict, isGreen, result.Reason)
	}
	return nil
}

func (d *day) expect(c *change, verdict health.Verdict, fault string) {
	d.tardy(d.mismatch(c, verdict, fault))
}

// tardy fails on what is wrong during the day, unless the hourly limit may have delayed it.
func (d *day) tardy(err error) {
	if err != nil && d.refused > 0 {
		d.late++
		return
	}
	d.must(err)
}

// checkEvening holds each open pull request to its verdict, and each closed one to its outcome.
func (d *day) checkEvening() {
	if len(d.changes) != d.pulls || (!d.auto && d.mostOpen < d.capacity()) {
		d.Errorf("%d pull requests were opened, at most %d at once", len(d.changes), d.mostOpen)
	}
	logged := map[string][]health.Grade{}
	for line := range strings.Lines(d.repo.Files(ledger.BranchName)["calibration_log.jsonl"]) {
		var outcome health.Outcome
		d.must(json.Unmarshal([]byte(line), &outcome))
		logged[outcome.ID] = append(logged[outcome.ID], outcome.Grade)
	}
	for _, c := range d.changes {
		var err error
		switch {
		case !c.IsOpen():
			want := health.Success
			if c.MergeCommit() == "" {
				want = health.Failure
			}
			if got := logged[fmt.Sprint("pr-", c.Number)]; !slices.Equal(got, []health.Grade{want}) {
				err = fmt.Errorf("#%d is logged as %v, not as one %s", c.Number, got, want)
			}
		case c.fault == "" && d.holds(c):
			err = d.mismatch(c, health.Pause, "amygdala")
		case c.fault == "" && d.auto:
			err = fmt.Errorf("#%d was not merged: %w", c.Number, d.mismatch(c, health.Proceed, ""))
		default:
			err = d.mismatch(c, c.verdict, c.fault)
		}
		if err != nil {
			d.Error(err)
		}
	}
}
