package loop

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/internal/process"
	"github.com/wiggum/wiggum/rules"
)

const (
	linesQuoted    = 10
	closingLines   = 3
	failureAdvice  = "Run it, and mend the cause. Do not skip, weaken or delete what it checks."
	timedOutAdvice = "Find what waits or loops for ever, and mend it. If it is only slow, a person can raise `--timeout`."
)

// command is the test or the lint command.
type command struct {
	kind, script, dir string
}

// execution is one run of a command.
type execution struct {
	command
	exit           process.Exit
	stdout, stderr output
	wrote          []string // the files under the report globs that it wrote
}

// run runs the command with no input. The caller discards what it returns.
func (c command) run(ctx context.Context, reports []reportGlob, limit time.Duration) (*execution, error) {
	before, err := findReports(reports)
	if err != nil {
		return nil, err
	}
	e := &execution{command: c}
	cmd := process.Shell(c.script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, &e.stdout, &e.stderr
	if e.exit, err = process.Run(ctx, cmd, limit); err == nil {
		e.wrote, err = writtenSince(before, reports)
	}
	if err != nil {
		e.discard()
		return nil, fmt.Errorf("the %s command: %w", c.kind, err)
	}
	return e, nil
}

func (e *execution) discard() {
	e.stdout.discard()
	e.stderr.discard()
}

// failure is what a command that failed said of it.
type failure struct {
	rules.Finding
	digest string // the same for the same error
	lines  int    // how many tell of an error
}

func (e *execution) failure() (failure, error) {
	message := fmt.Sprintf("The %s command %s %s", e.kind, rules.Code(e.script), e.exit)
	printed := slices.Concat(e.stdout.lastLines(), []byte("\n"), e.stderr.lastLines())
	said, err := evidence.ErrorLines(bytes.NewReader(printed))
	if err == nil && said.Count == 0 {
		said, err = closingWords(printed)
	}
	f := failure{Finding: rules.Finding{Message: message + ".", Fix: failureAdvice}, digest: e.kind + said.Digest, lines: said.Count}
	if e.exit.TimedOut > 0 {
		f.Fix, f.digest = timedOutAdvice, e.kind+" timed out"
	}
	for i, line := range said.First[:min(len(said.First), linesQuoted)] {
		if i == 0 {
			f.Message = message + ":"
		}
		f.Message += " " + rules.Code(strings.Join(strings.Fields(line), " "))
	}
	if more := said.Count - linesQuoted; more > 0 {
		f.Message += fmt.Sprintf(" and %d more.", more)
	}
	return f, err
}

// closingWords lets the last few lines stand for the error, where no line speaks of one.
func closingWords(printed []byte) (evidence.Errors, error) {
	const mark = "error "
	lines := strings.FieldsFunc(string(printed), func(r rune) bool { return r == '\n' || r == '\r' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	marked := ""
	for _, line := range lines[max(0, len(lines)-closingLines):] {
		marked += mark + line + "\n"
	}
	said, err := evidence.ErrorLines(strings.NewReader(marked))
	for i, line := range said.First {
		said.First[i] = strings.TrimPrefix(line, mark)
	}
	said.Count = 0
	return said, err
}

func digest(lines []string) string {
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return fmt.Sprintf("%x", sum[:8])
}
