package settings

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
)

func goModules(text string) ([]Dependency, error) {
	file, err := modfile.Parse("go.mod", []byte(text), anyVersion)
	if err != nil {
		// A directive from a later Go is no fault. This reading leaves replacements out.
		if file, err = modfile.ParseLax("go.mod", []byte(text), anyVersion); err != nil {
			return nil, err
		}
	}
	local := map[string]bool{}
	for _, replace := range file.Replace {
		local[replace.Old.Path] = modfile.IsDirectoryPath(replace.New.Path)
	}
	var found []Dependency
	for _, require := range file.Require {
		if !local[require.Mod.Path] {
			found = append(found, Dependency{Name: require.Mod.Path, Indirect: require.Indirect})
		}
	}
	return found, nil
}

func anyVersion(_, version string) (string, error) { return version, nil }

// named lists the entries of a table whose keys are packages, less those that outside gives no name.
func named[V any](table map[string]V, dev bool, outside func(key string, value V) string) []Dependency {
	var found []Dependency
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if name := outside(key, table[key]); name != "" {
			found = append(found, Dependency{Name: name, Dev: dev})
		}
	}
	return found
}

var localVersion = lazy.Pattern(`^(workspace:|file:|link:|portal:|\.\.?/)`)

func nodePackages(text string) ([]Dependency, error) {
	var file struct{ Dependencies, OptionalDependencies, PeerDependencies, DevDependencies map[string]string }
	err := json.Unmarshal([]byte(text), &file)
	outside := func(name, version string) string {
		if localVersion().MatchString(version) {
			return ""
		}
		return name
	}
	return slices.Concat(named(file.Dependencies, false, outside), named(file.OptionalDependencies, false, outside),
		named(file.PeerDependencies, false, outside), named(file.DevDependencies, true, outside)), err
}

func composerPackages(text string) ([]Dependency, error) {
	var file struct {
		Require    map[string]string
		RequireDev map[string]string `json:"require-dev"`
	}
	err := json.Unmarshal([]byte(text), &file)
	// PHP and its extensions have no vendor.
	outside := func(name, _ string) string {
		if !strings.Contains(name, "/") {
			return ""
		}
		return name
	}
	return slices.Concat(named(file.Require, false, outside), named(file.RequireDev, true, outside)), err
}

// tomlPackages maps a package to its version, or to a table of details.
type tomlPackages = map[string]any

// outsideName gives no name to a package that lies in the repository, or that its workspace declares.
func outsideName(key string, value any) string {
	details, _ := value.(map[string]any)
	if details["path"] != nil || details["workspace"] != nil {
		return ""
	}
	renamed, _ := details["package"].(string)
	return cmp.Or(renamed, key)
}

type crateTables struct {
	Dependencies tomlPackages
	Dev          tomlPackages `toml:"dev-dependencies"`
	Build        tomlPackages `toml:"build-dependencies"`
}

func (t crateTables) list() []Dependency {
	return slices.Concat(named(t.Dependencies, false, outsideName), named(t.Dev, true, outsideName), named(t.Build, true, outsideName))
}

func crates(text string) ([]Dependency, error) {
	var file struct {
		crateTables
		Workspace crateTables
		Target    map[string]crateTables
	}
	err := toml.Unmarshal([]byte(text), &file)
	found := append(file.list(), file.Workspace.list()...)
	for _, target := range slices.Sorted(maps.Keys(file.Target)) {
		found = append(found, file.Target[target].list()...)
	}
	return found, err
}

var (
	gemLine  = lazy.Pattern(`^\s*(?:gem|\w+\.add_(?:runtime_|(development)_)?dependency)[\s(]+(?:["']|%q<)([\w.-]+)`)
	gemGroup = lazy.Pattern(`\bgroups?\b.*\b(development|test)\b`)
	localGem = lazy.Pattern(`\bpath:|:path\s*=>`)
)

func gems(text string) ([]Dependency, error) {
	var found []Dependency
	inDevGroup := false
	for line := range strings.Lines(text) {
		line = source.WithoutComment("Gemfile", line)
		forDev := gemGroup().MatchString(line)
		switch m := gemLine().FindStringSubmatch(line); {
		case m != nil && !localGem().MatchString(line):
			found = append(found, Dependency{Name: m[2], Dev: inDevGroup || forDev || m[1] != ""})
		case strings.HasPrefix(line, "group"), strings.HasPrefix(line, "end"):
			inDevGroup = forDev
		}
	}
	return found, nil
}

func decodeXML[T any](text string) (T, error) {
	var file T
	decoder := xml.NewDecoder(strings.NewReader(text))
	// Names of packages are ASCII, whatever encoding the file declares.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	err := decoder.Decode(&file)
	return file, err
}

func mavenArtifacts(text string) ([]Dependency, error) {
	type artifact struct {
		Group string `xml:"groupId"`
		Name  string `xml:"artifactId"`
		Scope string `xml:"scope"`
	}
	file, err := decodeXML[struct {
		Direct    []artifact `xml:"dependencies>dependency"`
		InProfile []artifact `xml:"profiles>profile>dependencies>dependency"`
	}](text)
	var found []Dependency
	for _, a := range append(file.Direct, file.InProfile...) {
		if group := strings.TrimSpace(a.Group); !strings.HasPrefix(group, "${project.") {
			found = append(found, Dependency{Name: group + ":" + strings.TrimSpace(a.Name), Dev: strings.TrimSpace(a.Scope) == "test"})
		}
	}
	return found, err
}

var gradleLine = lazy.Pattern(`(?i)\b(\w*(?:implementation|api|compile|runtime|processor|kapt|ksp|classpath)\w*)[\s(]+(?:\w*platform\(\s*)?` +
	`(?:["']([\w.-]+):([\w.-]+)|group\s*[:=]\s*["']([\w.-]+)["']\s*,\s*name\s*[:=]\s*["']([\w.-]+))`)

func gradleArtifacts(text string) ([]Dependency, error) {
	var found []Dependency
	for line := range strings.Lines(text) {
		for _, m := range gradleLine().FindAllStringSubmatch(source.WithoutComment("build.gradle", line), -1) {
			found = append(found, Dependency{Name: m[2] + m[4] + ":" + m[3] + m[5], Dev: strings.Contains(strings.ToLower(m[1]), "test")})
		}
	}
	return found, nil
}

func gradleCatalog(text string) ([]Dependency, error) {
	var file struct{ Libraries tomlPackages }
	err := toml.Unmarshal([]byte(text), &file)
	return named(file.Libraries, false, func(_ string, value any) string {
		coordinates, _ := value.(string)
		if details, ok := value.(map[string]any); ok {
			module, _ := details["module"].(string)
			group, _ := details["group"].(string)
			name, _ := details["name"].(string)
			coordinates = cmp.Or(module, group+":"+name)
		}
		parts := strings.Split(coordinates, ":")
		return strings.Join(parts[:min(len(parts), 2)], ":")
	}), err
}

func nugetPackages(text string) ([]Dependency, error) {
	type reference struct {
		Include string `xml:"Include,attr"`
		ID      string `xml:"id,attr"`
		Private string `xml:"PrivateAssets,attr"`
	}
	file, err := decodeXML[struct {
		References []reference `xml:"ItemGroup>PackageReference"`
		Central    []reference `xml:"ItemGroup>PackageVersion"`
		Configured []reference `xml:"package"`
	}](text)
	var found []Dependency
	for _, r := range slices.Concat(file.References, file.Central, file.Configured) {
		if name := cmp.Or(r.Include, r.ID); name != "" {
			found = append(found, Dependency{Name: name, Dev: strings.EqualFold(r.Private, "all")})
		}
	}
	return found, err
}
