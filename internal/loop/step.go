// Package loop supervises an agent on its own machine. A step is one round of diagnosis, and a run
// alternates the agent with steps.
package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/plan"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/supervisor/local"
	"github.com/wiggum/wiggum/rules"
)

const (
	testKind = "test"
	lintKind = "lint"
)

// Options says how to take steps. What is empty in Loop comes from the base's policy.
type Options struct {
	health.Loop
	Dir       string // where Loop's commands run and its paths start; those of the policy start at the root
	Base      string
	Timeout   time.Duration // of each command
	Component string
	Note      func(string) // tells the user what is no part of a verdict
}

// Stepper takes steps in one working tree, against a base and a policy that stay as it found them.
type Stepper struct {
	clone    local.Clone
	base     local.Base
	options  Options
	commands []command
	reports  []reportGlob
	planPath string
}

// New fixes the base, and settles what to run.
func New(ctx context.Context, clone local.Clone, options Options) (*Stepper, error) {
	if clone.Repo.Root() == "" {
		return nil, gitrepo.ErrNoWorkTree
	}
	base, err := clone.Base(ctx, options.Base)
	if err = cmp.Or(err, base.Broken()); err != nil {
		return nil, err
	}
	for _, note := range base.Notes {
		options.Note(note)
	}
	s := &Stepper{clone: clone, base: base, options: options}
	policy, root := base.Policy.Loop, clone.Repo.Root()
	choose := func(flag, key string) (value, dir string) {
		if strings.TrimSpace(flag) != "" {
			return flag, options.Dir
		}
		return strings.TrimSpace(key), root
	}
	script, dir := choose(options.Test, policy.Test)
	if script == "" {
		return nil, fmt.Errorf("there is no test command; give one with --test, or as `loop.test` in the amygdala.yml of %s", base.Name)
	}
	s.commands = []command{{testKind, script, dir}}
	if script, dir = choose(options.Lint, policy.Lint); script != "" {
		s.commands = append(s.commands, command{lintKind, script, dir})
	}
	path, dir := choose(options.Plan, policy.Plan)
	s.planPath = within(dir, path)
	patterns, dir := options.Reports, options.Dir
	if len(patterns) == 0 {
		patterns, dir = policy.Reports, root
	}
	for _, pattern := range patterns {
		s.reports = append(s.reports, reportGlob{dir, pattern})
	}
	_, err = findReports(s.reports)
	return s, err
}

// Policy returns the base's policy.
func (s *Stepper) Policy() health.Policy { return s.base.Policy }

// Step takes one step, as the next of its branch's history or the first of a new one.
func (s *Stepper) Step(ctx context.Context, reset bool) (Result, error) {
	var from position
	if reset {
		from.history = &history{}
	}
	result, err := s.step(ctx, from)
	if err != nil && ctx.Err() != nil {
		err = ErrInterrupted
	}
	return result, err
}

// position is what a run knows that a lone step does not.
type position struct {
	history *history // nil to read the branch's
	skipped []plan.ID
	aside   []string // files that are no part of the work
}

// step writes the history last and at once, so a step that does not finish leaves no trace in it.
func (s *Stepper) step(ctx context.Context, from position) (_ Result, err error) {
	lock, err := s.lock(ctx, "step", func() error {
		s.options.Note("Another step is under way in this working tree; this one follows it.")
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	defer lock.Close()
	// The tree is taken first, so that it is the one on which the tests ran.
	work, err := s.clone.Work(ctx, s.base)
	if err != nil {
		return Result{}, err
	}
	defer work.Close()
	var past history
	if from.history != nil {
		past = *from.history
	} else if past, err = readHistory(s.clone.Repo.OwnDir(), work.Branch); err != nil {
		return Result{}, err
	}
	tasks, err := plan.Read(s.planPath)
	if err != nil {
		return Result{}, err
	}
	var executions []*execution
	var written []string
	for _, command := range s.commands {
		e, err := command.run(ctx, s.reports, s.options.Timeout)
		if err != nil {
			return Result{}, err
		}
		defer e.discard()
		executions, written = append(executions, e), append(written, e.wrote...)
	}
	facts, policy, err := work.InProgress(ctx, slices.Concat(from.aside, written))
	if err != nil {
		return Result{}, err
	}
	found, err := diagnose(facts, executions)
	if err != nil {
		return Result{}, err
	}
	found.round.Tree, past.Branch = work.Head.Tree, work.Branch
	result := s.judge(facts, policy, found, past, tasks)
	result.testsPassed = executions[0].exit.OK()
	result.settle(from.skipped)
	if past.Counts.Iterations == 0 {
		s.noteWhatIsMissing(tasks, written)
	}
	if from.history == nil && work.Branch == s.base.Name && len(result.FilesChecked) == 0 {
		s.options.Note(fmt.Sprintf("%s is the base itself, so what is committed there is not judged. Work on a branch, or name another --base.", work.Branch))
	}
	return result, result.history.write(s.clone.Repo.OwnDir())
}

func (s *Stepper) judge(facts rules.Facts, policy health.Policy, found diagnosis, past history, tasks *plan.Plan) Result {
	now := past.with(found.round, found.failures, len(tasks.Done()))
	facts.Evidence, facts.Iterations = found.evidence, now.iterations()
	// Whatever the policy says of a pull request's checks, the command that a step was given has to pass.
	delete(policy.Rules.Levels, rulespec.Checks)
	verdict, _ := health.Judge(facts, policy, health.State{
		Memory: health.Memory{Component: s.options.Component},
		Step: &health.Step{
			Counts: now.Counts, Debugging: now.mode() == Debug, TasksLeft: len(tasks.Open()) > 0,
			CutShort: found.cutShort(past.MostRun), Failures: found.findings,
		},
	}, time.Now())
	return Result{
		Result: verdict, history: now.after(verdict), tasks: tasks,
		tree: facts.TreeSHA, commits: len(facts.Commits.Value), failed: found.evidence.Value.FailedTests,
	}
}

// noteWhatIsMissing speaks of a flag or a key that seems to be misspelt.
func (s *Stepper) noteWhatIsMissing(tasks *plan.Plan, written []string) {
	if tasks == nil && s.options.Plan != "" {
		s.options.Note(fmt.Sprintf("There is no plan at %s, so only the commands and the rules decide.", s.planPath))
	}
	if tasks != nil && len(tasks.Tasks) == 0 {
		s.options.Note(fmt.Sprintf("%s has no task. Write each as a box: `- [ ] Round prices`.", tasks.Path))
	}
	if len(s.reports) > 0 && len(written) == 0 {
		s.options.Note(fmt.Sprintf("No command wrote a report to %s in this round.", s.reports[0].pattern))
	}
}

// lock takes a lock that the system releases if the process dies. If another has it, it waits, unless busy fails.
func (s *Stepper) lock(ctx context.Context, name string, busy func() error) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(s.clone.Repo.OwnDir(), name+".lock"))
	locked, err := false, os.MkdirAll(s.clone.Repo.OwnDir(), 0o755)
	if err == nil {
		locked, err = lock.TryLock()
	}
	if err == nil && !locked {
		if err := busy(); err != nil {
			return nil, err
		}
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("locking the history: %w", err), lock.Close())
	}
	return lock, nil
}
