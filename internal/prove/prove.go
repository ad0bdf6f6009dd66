// Package prove shows that a change's tests fail without it. It runs the change's code, so nothing
// that holds a token calls it.
package prove

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/rules"
)

// Request says what to prove.
type Request struct {
	Dir     string // in a clone; the command runs at the same place in each scratch tree
	Base    string // empty to find it
	Command []string
	Remote  config.Remote
	Log     io.Writer // gets the command's output, and what is being run

	Deep     bool // also run the base's tests on the head, and take back each hunk
	MaxHunks int
}

// Run runs the command, each time in a fresh scratch tree: on the merge base with HEAD's test files,
// and on HEAD. It only reads the clone. An error means that nothing was shown either way.
func Run(ctx context.Context, request Request) (evidence.Proof, error) {
	proof, err := run(ctx, request)
	if ctx.Err() != nil {
		return evidence.Proof{}, errors.New("interrupted, so nothing was proved")
	}
	return proof, err
}

// prover makes the runs of one request.
type prover struct {
	Request
	change
	repo    *gitrepo.Repo
	scratch *scratch
	onHead  outcome
}

func run(ctx context.Context, request Request) (proof evidence.Proof, err error) {
	p := prover{Request: request}
	if p.repo, err = gitrepo.Open(ctx, request.Dir); err != nil {
		return proof, err
	}
	defer p.repo.Close()
	if p.change, err = readChange(ctx, p.repo, request); err != nil {
		return proof, err
	}
	if p.scratch, err = newScratch(ctx, request.Dir); err != nil {
		return proof, err
	}
	defer func() { err = errors.Join(err, p.scratch.remove()) }()
	if proof, err = p.compare(ctx); err != nil {
		return proof, err
	}
	if p.Deep {
		err = p.deepen(ctx, &proof)
		return proof, err
	}
	for _, file := range p.inlineTests {
		proof.Unproven = append(proof.Unproven, evidence.Unproven{Path: file})
	}
	return proof, nil
}

// compare runs the head's tests without the change, and with it.
func (p *prover) compare(ctx context.Context) (proof evidence.Proof, err error) {
	// The program, or the script that it is given, would fail on the base for being absent.
	for _, word := range p.Command[:min(2, len(p.Command))] {
		if slices.Contains(p.newSource, path.Join(p.scratch.prefix, word)) {
			return proof, fmt.Errorf("the command cannot start on the base, which lacks %s; "+
				"call the test runner itself, or put that file among the tests", word)
		}
	}
	p.say("running on the base, %.12s, with the head's tests", p.base)
	onBase, err := p.execute(ctx, tree{commit: p.base, without: p.removedTests, with: p.writtenTests, from: p.head}, p.Log, 0)
	if err != nil {
		return proof, fmt.Errorf("on the base: %w", err)
	}
	p.say("running on the head, %.12s", p.head)
	if p.onHead, err = p.execute(ctx, tree{commit: p.head}, p.Log, 0); err != nil {
		return proof, fmt.Errorf("on the head: %w", err)
	}
	// On the base alone, these statuses may well come from a test that calls a new program.
	if status := p.onHead.Status; status == shellCannotExecute || status == shellNotFound {
		return proof, fmt.Errorf("the command exits %d on the head, so something that it calls cannot start; %s", status, committedOnly)
	}
	return evidence.Proof{
		Version: evidence.ProofVersion, HeadSHA: p.head, BaseSHA: p.base, Command: p.Command,
		Proof:          rules.Proof{FailsOnBase: !onBase.OK(), PassesOnHead: p.onHead.OK()},
		BaseBuildFails: p.failsToBuild(onBase),
		Tests:          append(append([]string{}, p.writtenTests...), p.removedTests...),
		InlineTests:    append([]string{}, p.inlineTests...), Unproven: []evidence.Unproven{},
	}, nil
}

func (p *prover) say(format string, args ...any) { fmt.Fprintf(p.Log, "wiggum: "+format+"\n", args...) }
