package settings

import (
	"path"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Dependency is a package from outside the repository that a manifest asks for.
type Dependency struct {
	Name string
	// Key is the same for every spelling and version of one package, and differs between registries.
	Key string
	// Dev marks one that only tests, tools or the build use.
	Dev bool
	// Indirect marks one that is listed only because another needs it.
	Indirect bool
}

// manifest is one kind of file that lists dependencies.
type manifest struct {
	read func(text string) ([]Dependency, error)
	key  func(name string) string
}

var (
	requirementsPath = lazy.Pattern(`(^|/)(([^/]*[-_.])?requirements([-_.][^/]*)?|requirements/[^/]+)\.(txt|in)$`)
	forDevelopment   = lazy.Pattern(`(?i)(^|[^a-z])(dev(el|elopment)?|test(s|ing)?|docs?|lint|typing|ci|build)($|[^a-z])`)
	majorVersion     = lazy.Pattern(`[/.]v\d+$`)
	pythonSeparators = lazy.Pattern(`[-_.]+`)
)

func goKey(name string) string { return "go " + majorVersion().ReplaceAllString(name, "") }

func pythonKey(name string) string {
	return "pypi " + strings.ToLower(pythonSeparators().ReplaceAllString(name, "-"))
}

func keyIn(registry string) func(string) string {
	return func(name string) string { return registry + " " + strings.ToLower(name) }
}

func manifestOf(file string) (manifest, bool) {
	name := strings.ToLower(path.Base(file))
	switch ext := path.Ext(name); {
	case name == "go.mod":
		return manifest{goModules, goKey}, true
	case name == "package.json":
		return manifest{nodePackages, keyIn("npm")}, true
	case name == "composer.json":
		return manifest{composerPackages, keyIn("packagist")}, true
	case name == "pyproject.toml", name == "pipfile":
		return manifest{pythonProject, pythonKey}, true
	case name == "setup.py":
		return manifest{pythonSetup, pythonKey}, true
	case (ext == ".txt" || ext == ".in") && requirementsPath().MatchString(file):
		return manifest{requirements(forDevelopment().MatchString(file)), pythonKey}, true
	case name == "cargo.toml":
		return manifest{crates, keyIn("crates")}, true
	case name == "gemfile", name == "gems.rb", ext == ".gemspec":
		return manifest{gems, keyIn("rubygems")}, true
	case name == "pom.xml":
		return manifest{mavenArtifacts, keyIn("maven")}, true
	case name == "build.gradle", name == "build.gradle.kts":
		return manifest{gradleArtifacts, keyIn("maven")}, true
	case strings.HasSuffix(name, ".versions.toml"):
		return manifest{gradleCatalog, keyIn("maven")}, true
	case ext == ".csproj", ext == ".fsproj", ext == ".vbproj", name == "directory.packages.props", name == "directory.build.props", name == "packages.config":
		return manifest{nugetPackages, keyIn("nuget")}, true
	}
	return manifest{}, false
}

// IsManifest reports whether Dependencies can read the file.
func IsManifest(file string) bool {
	_, known := manifestOf(file)
	return known
}

// Dependencies lists what a manifest asks for. An empty text, or another kind of file, asks for nothing.
func Dependencies(file, text string) ([]Dependency, error) {
	m, known := manifestOf(file)
	text = strings.TrimPrefix(text, "\uFEFF")
	if !known || strings.TrimSpace(text) == "" {
		return nil, nil
	}
	found, err := m.read(text)
	if err != nil {
		return nil, err
	}
	for i := range found {
		found[i].Key = m.key(found[i].Name)
	}
	return found, nil
}
