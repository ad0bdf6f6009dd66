package decide

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/command"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// crowdedComment is the length, in bytes, from which a verdict may have left findings out.
const crowdedComment = 40_000

// commandScope lets the commands of one comment work on a decision.
type commandScope struct {
	d       *Decision
	pull    *Judged // nil on an issue
	comment github.Comment
}

func (s commandScope) Policy() health.Policy { return s.d.policy }

func (s commandScope) Amygdala() (health.Amygdala, error) {
	breakers, err := s.d.files.Breakers()
	if breakers.Unreadable != "" {
		err = unreadableState(breakers.Unreadable)
	}
	return breakers.Amygdala, err
}

func (s commandScope) Override(order health.Override) error {
	if err := s.needPolicy(); err != nil {
		return err
	}
	transitions, err := s.d.files.Override(s.d.policy, order, s.d.Now)
	return refuseCorrupt(cmp.Or(err, s.d.announce(transitions)))
}

func (s commandScope) Record(outcome health.Outcome) error {
	if err := s.needPolicy(); err != nil {
		return err
	}
	outcome.Time = s.d.Now
	if err := s.d.files.Log(outcome); err != nil {
		return refuseCorrupt(err)
	}
	return s.d.tick()
}

func (s commandScope) Pull() github.Pull { return s.pull.Header }

func (s commandScope) Memory() *health.Memory { return &s.pull.record.Memory }

func (s commandScope) Written() time.Time { return s.comment.CreatedAt }

func (s commandScope) Verdict() (health.Result, error) {
	err := s.d.judge(s.pull)
	return s.pull.Result, err
}

func (s commandScope) OrderMerge() (health.Result, error) {
	s.pull.mergeOrdered = true
	err := s.d.judge(s.pull)
	result := s.pull.Check()
	s.pull.mergeOrdered = result.Verdict == health.Proceed
	return result, err
}

func (s commandScope) Published() map[string]health.Sighting {
	return s.d.publishedBefore(s.pull, s.comment.CreatedAt)
}

// publishedBefore returns the blocking findings that someone who wrote at some moment could have read.
func (d *Decision) publishedBefore(pull *Judged, written time.Time) map[string]health.Sighting {
	verdicts := d.Self.VerdictComments(pull.Comments, d.Self.PostedOn(pull.Head).Login)
	published := maps.Clone(pull.published)
	maps.DeleteFunc(published, func(id string, finding health.Sighting) bool {
		// A comment that has no room for every finding counts the rest.
		showing := lists.Keep(verdicts, func(c github.Comment) bool { return strings.Contains(c.Body, id) || len(c.Body) > crowdedComment })
		// Our own clock may run ahead of GitHub's, whose word is that the verdict showed it by then.
		inTime := !finding.Time.After(written) || slices.ContainsFunc(showing, func(c github.Comment) bool { return !c.UpdatedAt.After(written) })
		return !inTime || (len(showing) == 0 && finding.Next != rules.Wait)
	})
	return published
}

func (s commandScope) needPolicy() error {
	if broken := s.Policy().Broken; broken != "" {
		return command.Refusal("The policy cannot be read: " + rules.Code(broken))
	}
	return nil
}

func refuseCorrupt(err error) error {
	if state.IsCorrupt(err) {
		return unreadableState(err.Error())
	}
	return err
}

func unreadableState(why string) error {
	return command.Refusal("The state cannot be read: " + rules.Code(why))
}
