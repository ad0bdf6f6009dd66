package settings

import (
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
)

var (
	// requirement matches no option, path or bare address, unless the address names its package.
	requirement = lazy.Pattern(`^\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(<>=!~;@#\\])|^[^#]*://[^#]*#egg=([\w.-]+)`)
	setupList   = lazy.Pattern(`(?i)\b(install_requires|tests_require)\s*=\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]`)
	quotedText  = lazy.Pattern(`"([^"]*)"|'([^']*)'`)
)

func pythonPackages(lines []string, dev bool) []Dependency {
	var found []Dependency
	for _, line := range lines {
		if m := requirement().FindStringSubmatch(line); m != nil {
			found = append(found, Dependency{Name: m[1] + m[2], Dev: dev})
		}
	}
	return found
}

func requirements(dev bool) func(string) ([]Dependency, error) {
	return func(text string) ([]Dependency, error) { return pythonPackages(strings.Split(text, "\n"), dev), nil }
}

func pythonSetup(text string) ([]Dependency, error) {
	var code strings.Builder
	for line := range strings.Lines(text) {
		code.WriteString(source.WithoutComment("setup.py", line))
	}
	var found []Dependency
	for _, list := range setupList().FindAllStringSubmatch(code.String(), -1) {
		for _, m := range quotedText().FindAllStringSubmatch(list[2], -1) {
			found = append(found, pythonPackages([]string{m[1] + m[2]}, strings.EqualFold(list[1], "tests_require"))...)
		}
	}
	return found, nil
}

// pythonProject reads pyproject.toml, and a Pipfile, whose tables have other names.
func pythonProject(text string) ([]Dependency, error) {
	var file struct {
		Project struct {
			Name         string
			Dependencies []string
			Optional     map[string][]string `toml:"optional-dependencies"`
		}
		Groups map[string][]any `toml:"dependency-groups"` // requirements, and tables that include other groups
		Tool   struct {
			Poetry struct {
				Dependencies tomlPackages
				Dev          tomlPackages `toml:"dev-dependencies"`
				Group        map[string]struct{ Dependencies tomlPackages }
			}
			UV struct {
				Dev []string `toml:"dev-dependencies"`
			}
		}
		Packages    tomlPackages
		DevPackages tomlPackages `toml:"dev-packages"`
	}
	err := toml.Unmarshal([]byte(text), &file)
	poetry := file.Tool.Poetry
	found := slices.Concat(pythonPackages(file.Project.Dependencies, false), pythonPackages(file.Tool.UV.Dev, true),
		named(poetry.Dependencies, false, outsideName), named(poetry.Dev, true, outsideName),
		named(file.Packages, false, outsideName), named(file.DevPackages, true, outsideName))
	for _, extra := range slices.Sorted(maps.Keys(file.Project.Optional)) {
		found = append(found, pythonPackages(file.Project.Optional[extra], forDevelopment().MatchString(extra))...)
	}
	for _, group := range slices.Sorted(maps.Keys(poetry.Group)) {
		found = append(found, named(poetry.Group[group].Dependencies, true, outsideName)...)
	}
	for _, group := range slices.Sorted(maps.Keys(file.Groups)) {
		for _, entry := range file.Groups[group] {
			line, _ := entry.(string)
			found = append(found, pythonPackages([]string{line}, true)...)
		}
	}
	self := pythonKey(file.Project.Name)
	return slices.DeleteFunc(found, func(d Dependency) bool { return d.Name == "python" || pythonKey(d.Name) == self }), err
}
