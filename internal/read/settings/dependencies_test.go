package settings

import (
	"strings"
	"testing"
)

// manifestSamples holds what each file asks for. A ? marks a package for development, and a ~ an indirect one.
var manifestSamples = []struct{ file, text, want string }{
	{"go.mod", "module a.test/m\n\ngo 1.22\n\nrequire (\n\ta.test/x/v2 v2.0.0\n\ta.test/y v1.0.0 // indirect\n\ta.test/own v0.0.0\n)\n\nreplace a.test/own => ./own\n", "a.test/x/v2 a.test/y~"},
	{"go.mod", "module a.test/m\n\nnovelty on\n\nrequire a.test/x v1.0.0\n", "a.test/x"},
	{"web/package.json", `{"dependencies": {"@a/b": "^1", "own": "workspace:*"}, "devDependencies": {"vitest": "3"}, "scripts": {"x": "y"}}`, "@a/b vitest?"},
	{"composer.json", `{"require": {"php": ">=8", "ext-json": "*", "a/b": "^1"}, "require-dev": {"c/d": "1"}}`, "a/b c/d?"},
	{"requirements.txt", "# pinned\nflask[async]>=3 # web\nleft_pad\n-r base.txt\n-e .\n./own\ngit+https://a.test/x.git#egg=x\ny==1 \\\n  --hash=sha256:00\n", "flask left_pad x y"},
	{"requirements/dev.in", "pytest\n", "pytest?"},
	{"setup.py", "setup(\n  install_requires=[\n    'a[x]>=1',  # it's old\n    \"b\",\n  ],\n  tests_require=['c'],\n)\n", "a b c?"},
	{"pyproject.toml", "[project]\nname = \"shop\"\ndependencies = [\"a>=1\"]\n[project.optional-dependencies]\nall = [\"shop[x]\", \"b\"]\ntest = [\"c\"]\n" +
		"[dependency-groups]\ndev = [\"d\", {include-group = \"e\"}]\n", "a b c? d?"},
	{"pyproject.toml", "[tool.poetry.dependencies]\npython = \"^3\"\na = \"1\"\nown = {path = \"x\"}\n[tool.poetry.group.test.dependencies]\nb = {version = \"1\"}\n", "a b?"},
	{"Pipfile", "[packages]\na = \"*\"\n[dev-packages]\nb = \"*\"\n", "a b?"},
	{"Cargo.toml", "[dependencies]\na = \"1\"\nalias = {package = \"b\", version = \"1\"}\nown = {path = \"x\"}\nshared.workspace = true\n" +
		"[dev-dependencies.c]\nversion = \"1\"\n[workspace.dependencies]\nd = \"1\"\n[target.'cfg(unix)'.dependencies]\ne = \"1\"\n", "a b c? d e"},
	{"Gemfile", "gem 'a', '~> 1'\n# gem 'no'\ngem 'own', path: 'x'\ngroup :test do\n  gem \"b\"\nend\ngem('c')\n", "a b? c"},
	{"shop.gemspec", "  s.add_dependency 'a'\n  s.add_development_dependency(%q<b>)\n", "a b?"},
	{"pom.xml", `<?xml version="1.0" encoding="ISO-8859-1"?><project xmlns="urn:pom"><dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId>` +
		`<exclusions><exclusion><groupId>no</groupId></exclusion></exclusions></dependency>` +
		`<dependency><groupId>g</groupId><artifactId>b</artifactId><scope>test</scope></dependency></dependencies></project>`, "g:a g:b?"},
	{"app/build.gradle.kts", "dependencies {\n  implementation(\"g:a:1\")\n  // api(\"g:no:1\")\n  implementation(project(\":own\"))\n  testImplementation group: 'g', name: 'b'\n}\n", "g:a g:b?"},
	{"gradle/libs.versions.toml", "[libraries]\na = \"g:a:1\"\nb = {module = \"g:b\"}\nc = {group = \"g\", name = \"c\"}\n", "g:a g:b g:c"},
	{"Shop.csproj", `<Project><ItemGroup><PackageReference Include="A" Version="1"/><PackageReference Update="No"/><ProjectReference Include="own"/></ItemGroup></Project>`, "A"},
	{"package.json", "\n", ""},
	{"notes.txt", "flask\n", ""},
}

func TestDependencies(t *testing.T) {
	for _, sample := range manifestSamples {
		for _, text := range []string{sample.text, "\uFEFF" + strings.ReplaceAll(sample.text, "\n", "\r\n")} {
			found, err := Dependencies(sample.file, text)
			var got []string
			for _, d := range found {
				got = append(got, d.Name+map[bool]string{true: "?"}[d.Dev]+map[bool]string{true: "~"}[d.Indirect])
			}
			if err != nil || strings.Join(got, " ") != sample.want {
				t.Errorf("%s, %q: got %q, %v; want %q", sample.file, text, got, err, sample.want)
			}
		}
	}
}

func TestABrokenManifestIsAnError(t *testing.T) {
	for file, text := range map[string]string{"go.mod": "require (", "package.json": "{", "Cargo.toml": "[a", "pom.xml": "<project>"} {
		if _, err := Dependencies(file, text); err == nil {
			t.Errorf("%s: %q was read", file, text)
		}
	}
}

func TestAKeyOutlastsSpellingsAndVersions(t *testing.T) {
	if goKey("a.test/x/v2") != goKey("a.test/x") || pythonKey("Left_Pad") != pythonKey("left-pad") || pythonKey("a") == keyIn("npm")("a") {
		t.Error("keys tell the wrong packages apart")
	}
}

func FuzzDependencies(f *testing.F) {
	for _, sample := range manifestSamples {
		f.Add(sample.file, sample.text)
	}
	f.Fuzz(func(t *testing.T, file, text string) {
		found, err := Dependencies(file, text)
		if len(found) > 0 && (err != nil || !IsManifest(file) || found[0].Key == "") {
			t.Errorf("found %v, with the error %v", found, err)
		}
	})
}
