package hook

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/hook/event"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/local"
	"github.com/wiggum/wiggum/rules"
)

const (
	maxSendBacks = 3
	// maxReason keeps a message whole: Codex moves a longer one to a file.
	maxReason = 7000
)

// endTurn sends an agent back while its work has something for it to cure.
func (h Hook) endTurn(ctx context.Context, e event.Event) (answer *Answer, err error) {
	// A panic would end the process with status 2, and so keep the agent working.
	defer func() {
		if cause := recover(); cause != nil {
			answer, err = nil, fmt.Errorf("a fault in wiggum, please report it: %v", cause)
		}
	}()
	root, inClone := e.Clone()
	if !inClone || !e.Finished() {
		return nil, nil
	}
	repo, err := gitrepo.Open(ctx, root)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	clone := local.Clone{Repo: repo, Remote: h.Remote}
	base, err := clone.Base(ctx, "")
	if err != nil {
		return nil, err
	}
	result, err := clone.CheckWork(ctx, base, time.Now())
	if err != nil || len(result.FilesChecked) == 0 {
		return nil, err
	}
	var curable []rules.Finding
	for _, f := range result.Findings {
		if f.Level == rules.Block && f.Next == rules.Author {
			curable = append(curable, f)
		}
	}
	if len(curable) == 0 {
		return nil, nil
	}
	times, err := countSendBack(filepath.Join(repo.OwnDir(), "sessions"), e.SessionID())
	if err != nil {
		return nil, fmt.Errorf("counting how often the agent was sent back: %w", err)
	}
	if times > maxSendBacks {
		h.Warn(fmt.Errorf("the agent was sent back %d times, and may now stop; `wiggum check --worktree` shows what is left", maxSendBacks))
		return nil, nil
	}
	return sendBack(e.Dialect(), cures(curable)), nil
}

// countSendBack counts one more for a session, and returns the total. The count is a file's length,
// so that hooks which run at once need no lock.
func countSendBack(dir, session string) (int64, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(filepath.Join(dir, fmt.Sprintf("%.8x", sha256.Sum256([]byte(session)))), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return 0, err
	}
	_, writeErr := file.WriteString("\n")
	times, err := file.Seek(0, io.SeekCurrent)
	return times, errors.Join(writeErr, err, file.Close())
}

func cures(findings []rules.Finding) string {
	var out strings.Builder
	out.WriteString("wiggum would hold this work in a pull request. Cure these before you stop:\n")
	for i, f := range findings {
		item := fmt.Sprintf("\n- %s: %s\n  Fix: %s", place(f), render.Plain(f.Message), render.Plain(f.Fix))
		if out.Len()+len(item) > maxReason {
			fmt.Fprintf(&out, "\n- And %d more.", len(findings)-i)
			break
		}
		out.WriteString(item)
	}
	return out.String() + "\n\nRun `wiggum check --worktree` to see that they are gone. If one is wrong, say why, and stop."
}

// place says where a finding is, or else which rule it is of.
func place(f rules.Finding) string {
	switch {
	case f.Path == "":
		return f.Rule
	case f.Line == 0:
		return rules.Code(f.Path)
	}
	return rules.Code(fmt.Sprintf("%s:%d", f.Path, f.Line))
}
