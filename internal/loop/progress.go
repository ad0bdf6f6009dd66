package loop

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/plan"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/rules"
)

const (
	longestRemark  = 160
	shortestRemark = 20
	namesListed    = 5
)

// lineWriter lets a line of wiggum's start at the margin, wherever the agent left off. It keeps its first
// error for the end of the round, so that a full disk does not break the agent off in the middle of an edit.
type lineWriter struct {
	w       io.Writer
	midLine bool
	err     error
}

func (l *lineWriter) Write(data []byte) (int, error) {
	if l.err == nil && len(data) > 0 {
		l.midLine = data[len(data)-1] != '\n'
		_, l.err = l.w.Write(data)
	}
	return len(data), nil
}

func (l *lineWriter) endLine() {
	if l.midLine {
		fmt.Fprintln(l)
	}
}

func (r *run) logRound(result Result, skips bool, took time.Duration) {
	columns := result.figures()
	columns[0] = fmt.Sprintf("%-11s", columns[0])
	columns = append(columns, fmt.Sprintf("%6s", rounded(took)))
	line := func(colour bool) string {
		return fmt.Sprintf("round %-2d %s %s", result.Loop.Iteration, render.VerdictColumn(result.Verdict, colour), strings.Join(columns, "  "))
	}
	var remarks []string
	if !r.exit.OK() {
		remarks = append(remarks, fmt.Sprintf("The agent %s.", r.exit))
	}
	switch {
	case skips:
		remarks = append(remarks, "Skipping "+rules.Code(r.task.Text)+".")
	case result.Verdict == health.SwitchMode:
		remarks = append(remarks, fmt.Sprintf("Now in %s mode.", result.Loop.Mode), result.Reason)
	case result.Verdict == health.Pause && result.Next == rules.Author && len(result.failed) > 0:
		// The reason starts with the test's package, which would take all the room.
		test := result.failed[0]
		remarks = append(remarks, strings.TrimSuffix(test.Name+": "+test.Message, ": "))
	case result.Verdict != health.Proceed:
		remarks = append(remarks, result.Reason)
	case result.next != nil:
		remarks = append(remarks, "Next: "+result.next.Text)
	}
	room := longestRemark
	if r.Width > 0 {
		room = min(room, max(shortestRemark, r.Width-utf8.RuneCountInString(line(false))-len("   ")))
	}
	fmt.Fprintln(r.log, strings.TrimSpace(line(r.Colour)+"  "+render.Clipped(strings.Join(remarks, " "), room)))
}

func rounded(d time.Duration) time.Duration {
	if d < 10*time.Second {
		return max(d.Round(100*time.Millisecond), 100*time.Millisecond)
	}
	return d.Round(time.Second)
}

// summarise says why the run stopped, what was done and what was not.
func (r *run) summarise(ctx context.Context, ending Ending) {
	r.log.endLine()
	fmt.Fprintf(r.log, "\nStopped after %s and %v: %s\n", count(r.history.Counts.Iterations, "round"), rounded(time.Since(r.began)), render.Plain(ending.Why))
	list := func(label string, items ...string) {
		for _, item := range items {
			fmt.Fprintf(r.log, "  %-13s %s\n", label, render.Clipped(item, longestRemark))
			label = ""
		}
	}
	if last := r.last; last != nil {
		list("Done:", texts(last.tasks.Done(), r.first.Done())...)
		list("Skipped:", r.skippedAndOpen()...)
		list("Open:", firstFew(texts(last.tasks.Open(), r.skipped))...)
		// A plan is also finished by deleting it, which a person should hear of.
		list("Off the plan:", firstFew(texts(r.first.Open(), slices.Concat(last.tasks.Open(), last.tasks.Done())))...)
		list("Changed:", fmt.Sprintf("%s, with %s since %s at %.7s", count(len(last.FilesChecked), "file"), count(last.commits, "commit"),
			r.stepper.base.Name, r.stepper.base.SHA))
	}
	if paths, err := r.stepper.clone.Repo.Uncommitted(ctx); err != nil {
		list("Uncommitted:", "unknown: "+err.Error())
	} else if len(paths) > 0 {
		list("Uncommitted:", strings.Join(firstFew(paths), ", "))
	}
	fmt.Fprintln(r.log)
}

func (r *run) skippedAndOpen() (words []string) {
	for _, task := range r.skipped {
		if slices.Contains(r.last.tasks.Open(), task) {
			words = append(words, task.Text)
		}
	}
	return words
}

func firstFew(items []string) []string {
	if len(items) <= namesListed {
		return items
	}
	return append(items[:namesListed:namesListed], fmt.Sprintf("and %d more", len(items)-namesListed))
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// texts gives the words of the tasks that are not among some others.
func texts(tasks, except []plan.ID) (words []string) {
	excepted := map[plan.ID]bool{}
	for _, task := range except {
		excepted[task] = true
	}
	for _, task := range tasks {
		if !excepted[task] {
			words = append(words, task.Text)
		}
	}
	return words
}
