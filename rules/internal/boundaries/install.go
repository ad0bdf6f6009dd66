package boundaries

import (
	"fmt"
	"strings"

	"github.com/wiggum/wiggum/internal/read/script"
	"github.com/wiggum/wiggum/internal/read/settings"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

func (s *search) installScripts() {
	for _, file := range s.Files {
		hooks := settings.InstallHooks(file.Path)
		if hooks == nil || !s.isProduct(file.Path) || file.HasText() && lineWith(file, "install") == 0 {
			continue
		}
		s.report.Hit(1)
		base, head, ok := s.BothSides(file)
		if !ok {
			continue
		}
		after, err := settings.InstallScripts(file.Path, head)
		if err != nil {
			s.report.Unseen(file.Path, "This manifest cannot be parsed, so its install scripts are unknown: "+tell.Code(err.Error()))
		}
		before, _ := settings.InstallScripts(file.Path, base) // One that could not be parsed ran nothing.
		for _, hook := range hooks {
			if after[hook] == before[hook] || after[hook] == "" {
				continue
			}
			verb, grows := "adds", len(script.Commands(after[hook])) > len(script.Commands(before[hook]))
			if before[hook] != "" {
				verb = "changes"
			}
			s.add(Crossing{
				Path: file.Path, Line: lineWith(file, `"`+hook+`"`), Content: hook + after[hook], Slight: !grows,
				Message: fmt.Sprintf("This %s the script %s, which runs wherever the package is installed: %s.", verb, tell.Code(hook), tell.Code(after[hook])),
				Undo:    "Make it a script that is run by name",
			})
		}
	}
}

// lineWith returns the first line of the head in the diff that holds some text, an added one if it can, or 0.
func lineWith(file *source.File, text string) (number int) {
	for line := range file.Lines() {
		if line.Removed() || !strings.Contains(line.Text, text) {
			continue
		}
		if line.Added() {
			return line.New
		}
		if number == 0 {
			number = line.New
		}
	}
	return number
}
