package demo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/sandbox"
)

const commentsFolder = "comments"

// keepsakes is what --out keeps: each comment of the story, and the state branch as it ended.
func (s *stage) keepsakes() sandbox.Files {
	files := sandbox.Files{}
	for name, text := range s.verdicts {
		files[path.Join(commentsFolder, name)] = text
	}
	for _, issue := range s.repo.Issues() {
		files[path.Join(commentsFolder, fmt.Sprintf("issue-%d.md", issue.Number))] = strings.Join(
			append([]string{"# " + issue.Spec().Title, issue.Spec().Body}, s.commentsOn(issue)...), "\n\n") + "\n"
	}
	for name, text := range s.repo.Files(ledger.BranchName) {
		files[path.Join(ledger.BranchName, name)] = text
	}
	return files
}

// checkVacant refuses a folder before the story, rather than after it.
func checkVacant(dir string) error {
	entries, err := os.ReadDir(dir)
	switch {
	case dir == "", errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("--out: %w; name a new or empty folder", err)
	case len(entries) > 0:
		return fmt.Errorf("--out: %s is not empty, and the demo never overwrites; name a new or empty folder", dir)
	}
	return nil
}

func keep(dir string, files sandbox.Files) error {
	for name, text := range files {
		if err := create(filepath.Join(dir, filepath.FromSlash(name)), text); err != nil {
			return fmt.Errorf("--out: %w; name a new folder that you may write to", err)
		}
	}
	return nil
}

func create(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
