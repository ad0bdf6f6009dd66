package prove

import (
	"context"
	"fmt"

	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/internal/supervisor/local"
	"github.com/wiggum/wiggum/rules"
)

// change is a branch's files, parted into tests and source.
type change struct {
	base, head                 string
	writtenTests, removedTests []string
	newTests                   []string // those of writtenTests that the base lacks
	newSource                  []string
	source                     []*sourceFile
	tooLarge                   []string // source files that were not read
	inlineTests                []string // source files that gain tests
}

func readChange(ctx context.Context, repo *gitrepo.Repo, request Request) (c change, err error) {
	head, err := repo.Resolve("HEAD")
	if err != nil {
		return c, err
	}
	var base gitrepo.Ref
	if request.Base == "" {
		base, err = repo.DefaultBase(ctx)
	} else {
		base, err = repo.Resolve(request.Base)
	}
	if err != nil {
		return c, err
	}
	c.head = head.SHA
	if c.base, err = repo.MergeBase(ctx, base, head); err != nil {
		return c, err
	}
	if c.base == c.head {
		return c, fmt.Errorf("HEAD has no commit that %s lacks; commit the change and its tests on a branch", base.Name)
	}
	loaded, err := local.Clone{Repo: repo, Remote: request.Remote}.Policy(ctx, base.SHA)
	if err != nil {
		return c, err
	}
	for _, note := range loaded.Notes {
		fmt.Fprintln(request.Log, "wiggum:", note)
	}
	files, err := repo.Diff(ctx, c.base, c.head)
	if err != nil {
		return c, err
	}
	paths := source.Paths(loaded.Policy.Rules.Paths)
	for _, file := range files {
		c.add(file, paths)
		if paths.IsSource(file.Path) && !source.IsExample(file.Path) && !file.Binary {
			if err := c.readSource(ctx, repo, file); err != nil {
				return c, err
			}
		}
	}
	return c, nil
}

func (c *change) add(file rules.File, paths source.Paths) {
	if file.Change == rules.Renamed && paths.IsTest(file.OldPath) {
		c.removedTests = append(c.removedTests, file.OldPath)
	}
	switch isTest := paths.IsTest(file.Path); {
	case isTest && file.Change == rules.Removed:
		c.removedTests = append(c.removedTests, file.Path)
	case isTest:
		c.writtenTests = append(c.writtenTests, file.Path)
		if file.Change != rules.Modified {
			c.newTests = append(c.newTests, file.Path)
		}
	case file.Change == rules.Added || file.Change == rules.Renamed:
		c.newSource = append(c.newSource, file.Path)
	}
}
