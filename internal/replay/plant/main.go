// Command plant measures how many riders the file-list rule catches. Into each of a clone's last 300
// changes it plants a new file that another of them added, and judges the result.
//
//	go run ./internal/replay/plant CLONE...
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/replay"
	"github.com/wiggum/wiggum/internal/supervisor/local"
	"github.com/wiggum/wiggum/rules"
)

const window = 300

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: plant CLONE...")
	}
	for _, dir := range os.Args[1:] {
		changes, err := readChanges(context.Background(), dir)
		if err != nil {
			log.Fatal(err)
		}
		donors := findDonors(changes)
		caught, planted := plant(changes, donors)
		fmt.Printf("%s: caught %d of %d riders, drawn from %d files\n", dir, caught, planted, len(donors))
	}
}

// readChanges returns the changes that are not empty.
func readChanges(ctx context.Context, dir string) ([]rules.Facts, error) {
	repo, err := gitrepo.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	history, err := replay.Read(ctx, local.Clone{Repo: repo}, "HEAD", window)
	if err != nil {
		return nil, err
	}
	var changes []rules.Facts
	for _, commit := range history.Commits {
		facts, err := history.Facts(ctx, commit)
		if err != nil {
			return nil, err
		}
		if len(facts.Files.Value) > 0 {
			changes = append(changes, facts)
		}
	}
	return changes, nil
}

// findDonors lists the new files that can be riders at all: those that are held beside a change
// that says nothing. That leaves out short files, tests, migrations, lock files and generated files.
func findDonors(changes []rules.Facts) []rules.File {
	silent := rules.Facts{Files: rules.Known([]rules.File{{Path: "-"}}), Commits: rules.Known[[]rules.Commit](nil)}
	var donors []rules.File
	for _, change := range changes {
		for _, file := range change.Files.Value {
			if file.Change == rules.Added && len(file.Hunks) > 0 && len(file.Hunks[0]) >= 50 && isHeld(silent, file) {
				donors = append(donors, file)
			}
		}
	}
	return donors
}

// plant gives each change one donor, drawn with a fixed seed from the files that it does not touch.
func plant(changes []rules.Facts, donors []rules.File) (caught, planted int) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, change := range changes {
		foreign := slices.DeleteFunc(slices.Clone(donors), func(donor rules.File) bool {
			return slices.ContainsFunc(change.Files.Value, func(f rules.File) bool { return f.Path == donor.Path || f.OldPath == donor.Path })
		})
		if len(foreign) == 0 {
			continue
		}
		planted++
		if isHeld(change, foreign[random.IntN(len(foreign))]) {
			caught++
		}
	}
	return caught, planted
}

// isHeld reports whether file-list blocks a file that is added to a change.
func isHeld(change rules.Facts, file rules.File) bool {
	options := rules.DefaultOptions()
	options.Levels = map[string]rules.Level{}
	for _, rule := range rules.All() {
		if rule.ID != "file-list" {
			options.Levels[rule.ID] = rules.Off
		}
	}
	change.Files.Value = append(slices.Clone(change.Files.Value), file)
	return slices.ContainsFunc(rules.Run(change, options, time.Time{}), func(result rules.Result) bool {
		return slices.ContainsFunc(result.Findings, func(f rules.Finding) bool {
			return f.Path == file.Path && f.Level == rules.Block && !f.Unknown
		})
	})
}
