package boundaries

import (
	"path"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
)

var (
	// migrationStep tells a step, which has a version, from the program that runs it and stands in the same folder.
	migrationStep = lazy.Pattern(`(?i)(^|/)(([vm]|version|migration)?_?\d{2,}|v?\d[\d.]*[_-])[^/]*(/[^/]+\.sql)?$|(^|/)versions/[^/_][^/]*\.py$|\.(up|down)\.sql$`)
	// rewritten matches what a tool makes anew from the steps, and the steps that are meant to run again.
	rewritten = lazy.Pattern(`(?i)snapshot\.\w+$|(^|/)R__[^/]+$`)
)

func (s *search) isMigration(file string) bool {
	return source.IsMigration(file) && migrationStep().MatchString(file) && !rewritten().MatchString(file) && s.isProduct(file)
}

func (s *search) migrations() {
	for _, file := range s.Files {
		if file.Change == diff.Added || !s.isMigration(file.BasePath()) {
			continue
		}
		s.report.Hit(1)
		crossing := Crossing{Path: file.Path, Undo: "Leave it as it was, and make the change in a new migration"}
		switch {
		case file.Change == diff.Removed:
			crossing.Content = "deletes"
		case file.Change == diff.Renamed && (!s.isMigration(file.Path) || stepName(file.Path) != stepName(file.OldPath)):
			crossing.Content = "renames"
		case file.HasText() && len(file.Hunks) == 0:
			continue
		}
		verb := crossing.Content
		if file.Change != diff.Removed {
			base, head, ok := s.BothSides(file)
			if !ok || verb == "" && source.SameCode(file.Path, base, head) {
				continue
			}
			crossing.Content += source.Code(file.Path, head)
		}
		if verb == "" {
			verb, crossing.Line = "edits", firstChange(file)
		}
		crossing.Message = "This " + verb + " a migration that the base has, and that a database may have run already."
		s.add(crossing)
	}
}

// stepName is what a database knows a step by, wherever its folder moves.
func stepName(file string) string {
	if name := path.Base(file); migrationStep().MatchString(name) || path.Ext(name) != ".sql" {
		return name
	}
	return path.Base(path.Dir(file))
}

func firstChange(file *source.File) int {
	for line := range file.Added() {
		return line.New
	}
	return 0
}
