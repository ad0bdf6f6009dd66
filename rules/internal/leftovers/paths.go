package leftovers

import (
	"fmt"
	"path"
	"strings"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

const packagesFolder = "node_modules"

// litterAt returns the file or folder on a path that a tool left behind, and what that is.
func litterAt(file string) (litter, what string) {
	end := 0
	for name := range strings.SplitSeq(file, "/") {
		end += len(name)
		switch isFile := end == len(file); {
		case name == packagesFolder:
			return file[:end], "installed packages"
		case name == "__pycache__":
			return file[:end], "Python's cache"
		case isFile && strings.EqualFold(name, ".DS_Store"):
			return file, "the Finder's settings for a folder"
		case isFile && path.Ext(name) == ".orig":
			return file, "the backup that a merge or a patch leaves"
		case isFile && path.Ext(name) == ".rej":
			return file, "the part of a patch that did not apply"
		}
		end++
	}
	return "", ""
}

func (s *search) litter() {
	// What the base has already is kept on purpose, and a folder is reported once.
	known := map[string]bool{}
	for _, file := range s.Files {
		if litter, _ := litterAt(file.BasePath()); file.Change != diff.Added {
			known[litter] = true
		}
	}
	for _, file := range s.Files {
		litter, what := litterAt(file.Path)
		wasLitter, _ := litterAt(file.BasePath())
		if litter == "" || known[litter] || file.Change == diff.Renamed && wasLitter != "" || leaves(file) {
			continue
		}
		known[litter] = true
		s.Hit(1)
		// Tests of what resolves packages keep some of their own.
		folder := path.Dir(litter) + "/"
		if source.IsFixture(folder) || path.Base(litter) == packagesFolder && s.Paths.IsTest(folder) {
			continue
		}
		s.Block("litter", tell.Finding{
			Path:    litter,
			Message: "This is " + what + ", and no part of the work.",
			Fix:     "Take it out with `git rm -r --cached`, and list it in `.gitignore`.",
		})
	}
}

// onlyLine is a link's target, or what names a submodule's commit.
func onlyLine(file *source.File) string {
	for line := range file.Added() {
		return line.Text
	}
	return ""
}

var absolute = lazy.Pattern(`^([/\\~]|[A-Za-z]:[/\\])`)

// leaves reports whether a file is a link to somewhere outside the repository.
func leaves(file *source.File) bool {
	if file.Kind != diff.Link {
		return false
	}
	target := onlyLine(file)
	reached := path.Join(path.Dir(file.Path), strings.ReplaceAll(target, `\`, "/"))
	return absolute().MatchString(target) || strings.HasPrefix(reached+"/", "../")
}

func (s *search) links() {
	for _, file := range s.Files {
		if target := onlyLine(file); leaves(file) && !source.IsFixture(path.Dir(file.Path)+"/") {
			s.Hit(1)
			s.Block("link "+target, tell.Finding{
				Path:    file.Path,
				Message: fmt.Sprintf("This is a link to %s, outside the repository, so it means something else on every other machine.", tell.Code(target)),
				Fix:     "Take it out with `git rm --cached`, or point it by a relative path at something in the repository.",
			})
		}
	}
}

// Submodules reports those that move while the title and body do not speak of them.
func Submodules(c change.Change, report tell.Report, title, body string) {
	const abbreviated = 7
	var said map[string]bool
	for _, file := range c.Files {
		if file.Kind != diff.Submodule || file.Change == diff.Added || source.IsFixture(path.Dir(file.Path)+"/") {
			continue
		}
		if said == nil {
			said = map[string]bool{}
			for _, name := range source.NamesIn(strings.ToLower(title + "\n" + c.Prose(body).WithCode)) {
				said[name], said["@"+name[:min(len(name), abbreviated)]] = true, true
			}
		}
		report.Hit(1)
		commit := strings.TrimPrefix(onlyLine(file), "Subproject commit ")
		short := commit[:min(len(commit), abbreviated)]
		if said["submodule"] || said["submodules"] || said[strings.ToLower(path.Base(file.Path))] || said["@"+short] {
			continue
		}
		report.Block("submodule "+commit, tell.Finding{
			Path:    file.Path,
			Message: fmt.Sprintf("This submodule moves to %s, and the description does not say so.", tell.Code(short)),
			Fix:     "If a stale checkout moved it, restore the base's commit with `git checkout BASE -- PATH`. If you meant it, name the submodule in the description.",
		})
	}
}
