package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/wiggum/wiggum/rules"
)

// findDonors lists the new files that can be riders at all: those that are held beside a change
// that says nothing. That leaves out short files, tests, migrations, lock files and generated files.
func findDonors(changes []change) []rules.File {
	silent := rules.Facts{Files: rules.Known([]rules.File{{Path: "-"}}), Commits: rules.Known[[]rules.Commit](nil)}
	var donors []rules.File
	for _, c := range changes {
		for _, file := range c.Files.Value {
			if file.Change == rules.Added && len(file.Hunks) > 0 && len(file.Hunks[0]) >= 50 && isHeld(silent, file) {
				donors = append(donors, file)
			}
		}
	}
	return donors
}

// plantRiders gives each change one donor, drawn with a fixed seed from the files that it does not touch.
func plantRiders(changes []change, donors []rules.File, misses io.Writer) (s score) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range changes {
		foreign := slices.DeleteFunc(slices.Clone(donors), func(donor rules.File) bool {
			return slices.ContainsFunc(c.Files.Value, func(f rules.File) bool { return f.Path == donor.Path || f.OldPath == donor.Path })
		})
		if len(foreign) == 0 {
			continue
		}
		s.planted++
		if donor := foreign[random.IntN(len(foreign))]; isHeld(c.Facts, donor) {
			s.caught++
		} else {
			fmt.Fprintf(misses, "missed %s beside %.9s %s\n", donor.Path, c.HeadSHA, c.Title)
		}
	}
	return s
}

// isHeld reports whether file-list blocks a file that is added to a change.
func isHeld(facts rules.Facts, file rules.File) bool {
	facts.Files.Value = append(slices.Clone(facts.Files.Value), file)
	return slices.ContainsFunc(blocking(facts, only("file-list")), func(f rules.Finding) bool { return f.Path == file.Path })
}
