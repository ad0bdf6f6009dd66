package prove

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/evidence"
)

// deepen adds to a proof how the base's tests fare on the head, and which hunks the tests need.
func (p *prover) deepen(ctx context.Context, proof *evidence.Proof) (err error) {
	if proof.OldTests, err = p.runOldTests(ctx); err != nil {
		return fmt.Errorf("with the base's tests on the head: %w", err)
	}
	for _, file := range p.tooLarge {
		p.say("%q is too large to take back", file)
	}
	hunks := p.hunks()
	tried := hunks[:min(len(hunks), p.MaxHunks)]
	if !p.onHead.OK() {
		tried = nil // Every hunk would seem needed.
	}
	proof.Left = len(hunks) - len(tried) + len(p.tooLarge)
	for i, h := range tried {
		p.say("running without hunk %d of %d, %s", i+1, len(tried), where(h.Place))
		run, err := p.execute(ctx, h.takenBack(p.change), io.Discard, p.limit())
		switch {
		case err != nil:
			return fmt.Errorf("without the hunk at %s: %w", where(h.Place), err)
		case run.OK():
			p.say("  unproven: the command still passes")
			proof.Unproven = append(proof.Unproven, evidence.Unproven(h.Place))
		case p.failsToBuild(run):
			p.say("  the build fails")
			proof.BreakBuild = append(proof.BreakBuild, h.Place)
		default:
			p.say("  needed: the command %v", run.Exit)
			proof.Needed = append(proof.Needed, h.Place)
		}
	}
	return nil
}

// limit is how long a run may take with part of the change taken back, which may make a loop endless.
func (p *prover) limit() time.Duration {
	return (30*time.Second + 10*p.onHead.took).Round(time.Second)
}

func (p *prover) runOldTests(ctx context.Context) (evidence.OldTests, error) {
	isNew := map[string]bool{}
	for _, file := range p.newTests {
		isNew[file] = true
	}
	old := slices.Concat(p.removedTests, slices.DeleteFunc(slices.Clone(p.writtenTests), func(file string) bool { return isNew[file] }))
	run := p.onHead
	// A passing head that only adds test files has run all the old ones, which may be none.
	if len(old) > 0 || len(p.newTests) > 0 && !run.OK() {
		// A file that the command names must stay, or the command would fail for its absence.
		command := strings.Join(p.Command, " ")
		added := slices.DeleteFunc(slices.Clone(p.newTests), func(file string) bool {
			return strings.Contains(command, strings.TrimPrefix(file, p.scratch.prefix))
		})
		p.say("running on the head, with the base's tests")
		var err error
		if run, err = p.execute(ctx, tree{commit: p.head, without: added, with: old, from: p.base}, p.Log, p.limit()); err != nil {
			return "", err
		}
	}
	if run.OK() {
		return evidence.OldTestsPass, nil
	}
	if p.failsToBuild(run) {
		p.say("the base's tests do not build on the head")
	} else {
		p.say("with the base's tests, the command %v", run.Exit)
	}
	return evidence.OldTestsFail, nil
}
