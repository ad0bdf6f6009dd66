package boundaries

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/settings"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// owners compares who owns what, and not lines, since an added line or file can override an old one.
func (s *search) owners() {
	places := settings.CodeOwnersFiles()
	i := slices.IndexFunc(s.Files, func(f *source.File) bool {
		return f.Touches(func(path string) bool { return slices.Contains(places, path) })
	})
	if i < 0 {
		return
	}
	s.report.Hit(1)
	base, baseSeen := s.ownersOn(change.Base)
	head, headSeen := s.ownersOn(change.Head)
	if !baseSeen || !headSeen {
		return
	}
	followed := s.followedMoves(base, head)
	lost := map[string][]string{}
	compare := func(entry, before, after settings.Ownership) {
		for _, owner := range diff.Unmatched(before.Owners, after.Owners, itself) {
			lost[owner] = append(lost[owner], entry.Pattern)
		}
	}
	compared := map[string]bool{}
	for _, entry := range slices.Concat(base.Entries, head.Entries) {
		sample := entry.Sample()
		before, _ := base.For(sample)
		after, _ := head.For(sample)
		// A new entry that names an owner is how a part is handed to its own team.
		isDelegation := before.Pattern != entry.Pattern && len(after.Owners) > 0
		if !compared[sample] && !isDelegation && !followed[entry.Pattern] {
			compared[sample] = true
			compare(entry, before, after)
		}
	}
	for _, owner := range slices.Sorted(maps.Keys(lost)) {
		s.add(Crossing{
			Path: s.Files[i].Path, Content: fmt.Sprint(owner, lost[owner]),
			Message: fmt.Sprintf("%s no longer owns %s, and so is not asked to review changes there.", tell.Code(owner), tell.List(lost[owner])),
			Undo:    "Put that owner back",
		})
	}
}

// ownersOn reads the CODEOWNERS that GitHub would on one side.
func (s *search) ownersOn(side change.Side) (settings.CodeOwners, bool) {
	inForce, found, ok := "", false, true
	for _, place := range settings.CodeOwnersFiles() {
		text, seen := s.Text(place, side)
		// An absent file reads as empty too, so only the diff tells of an empty one.
		exists := text != "" || side == change.Head && slices.ContainsFunc(s.Files, func(f *source.File) bool {
			return f.Path == place && f.Change != diff.Removed
		})
		if ok = ok && seen; exists && !found {
			inForce, found = text, true
		}
	}
	return settings.ReadCodeOwners(inForce), ok
}

// followedMoves returns the patterns that are gone because their files moved, and took their owners along.
func (s *search) followedMoves(base, head settings.CodeOwners) map[string]bool {
	followed := map[string]bool{}
	for _, file := range s.Files {
		if before, owned := base.For(file.OldPath); owned && file.Change == diff.Renamed {
			after, _ := head.For(file.Path)
			if !slices.ContainsFunc(before.Owners, func(owner string) bool { return !slices.Contains(after.Owners, owner) }) && after.Pattern != before.Pattern {
				followed[before.Pattern] = true
			}
		}
	}
	for _, entry := range head.Entries {
		delete(followed, entry.Pattern)
	}
	return followed
}
