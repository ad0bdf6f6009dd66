package gitrepo

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// contents returns every file below a folder.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		files[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestASnapshotHoldsTheWorkTreeAndLeavesNoTrace(t *testing.T) {
	repo := history(t, "[core]\nsplitIndex = true\nautocrlf = input\nsafecrlf = true\n[status]\nshowUntrackedFiles = no\n",
		tree{".gitignore": "/config\n*.log\n", "kept": "1\n", "edited": "1\n", "removed": "gone\n"})
	if _, err := repo.git(t.Context(), "reset", "--hard", "--quiet"); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"edited": "2\n", "new": "3\r\n", "ignored.log": "4\n", ".git/hooks/post-index-change": "#!/bin/sh\ntouch hooked\n",
	} {
		if err := os.WriteFile(filepath.Join(repo.Root(), name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Remove(filepath.Join(repo.Root(), "removed")); err != nil {
		t.Fatal(err)
	}
	before := contents(t, repo.Root())

	snapshot, err := repo.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	files, err := snapshot.Diff(t.Context(), "HEAD", snapshot.Tree)
	var changed []string
	for _, file := range files {
		changed = append(changed, file.Path)
	}
	want := []string{"edited", "new", "removed"}
	if err != nil || !slices.Equal(changed, want) {
		t.Errorf("the snapshot changes %q, want %q: %v", changed, want, err)
	}
	if text, err := snapshot.ReadFile(t.Context(), snapshot.Tree, "new"); string(text) != "3\n" {
		t.Errorf("the new file reads %q: %v", text, err)
	}
	if listed, err := repo.Uncommitted(t.Context()); !slices.Equal(slices.Sorted(slices.Values(listed)), want) {
		t.Errorf("uncommitted: %q, want %q: %v", listed, want, err)
	}
	if err := snapshot.Close(); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(snapshot.scratch); err == nil {
		t.Error("the temporary folder is left")
	}
	if after := contents(t, repo.Root()); !maps.Equal(before, after) {
		t.Errorf("the clone changed: it now holds %q", slices.Sorted(maps.Keys(after)))
	}
}

func TestWorkThatCannotBeCommittedIsRefusedWithTheCure(t *testing.T) {
	repo := history(t, "", tree{"kept": "1\n"})
	if _, err := repo.git(t.Context(), "init", "--quiet", "scratch"); err != nil {
		t.Fatal(err)
	}
	_, err := repo.Snapshot(t.Context())
	if err == nil || !strings.Contains(err.Error(), "scratch/") || !strings.Contains(err.Error(), ".gitignore") {
		t.Errorf("the error names no place or no cure: %v", err)
	}
}
