package local

import (
	"strings"

	"github.com/wiggum/wiggum/rules"
)

// Unfold answers the folders among what the rules want, and returns the files that are left to read:
// those that were wanted, and then those in the folders.
func Unfold(wanted []rules.Source, list func(folder string, base bool) ([]string, error)) (map[rules.Source]rules.Fact[string], []rules.Source, error) {
	listings, isWanted := map[rules.Source]rules.Fact[string]{}, map[rules.Source]bool{}
	var files, inFolders []rules.Source
	for _, source := range wanted {
		folder, isFolder := strings.CutSuffix(source.Path, "/")
		if !isFolder {
			files, isWanted[source] = append(files, source), true
			continue
		}
		paths, err := list(folder, source.Base)
		if err != nil {
			return nil, nil, err
		}
		listings[source] = rules.Known(strings.Join(paths, "\x00"))
		for _, path := range paths {
			inFolders = append(inFolders, rules.Source{Path: path, Base: source.Base})
		}
	}
	for _, source := range inFolders {
		if !isWanted[source] {
			files = append(files, source)
		}
	}
	return listings, files, nil
}
