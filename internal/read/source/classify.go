package source

import (
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

// headerLines is how far down a file may say that it is generated, leaving room for a licence above.
const headerLines = 30

var (
	testFolder = lazy.Pattern(`(?i:(^|/)(tests?|specs?|__tests?(_\w+)?__|__mocks__|__snapshots__|__fixtures__|test[-_]?(data|suites?|cases)|fixtures?|e2e|cypress` +
		`|[^/]+[._-]tests?)/)|(^|/)(src/[a-z]+Test|[A-Z][\w.]*Tests)/`)
	testFileName = lazy.Pattern(`(?i:^(test_.*|conftest\.py|tests?\.(py|rs|[cm]?[jt]sx?))$|[._-](test|unittest|spec|test-d|cy)\..|\.eval\.[jt]s$|[._]tests\.(rs|py|[jt]sx?)$|\.(bats|feature)$)` +
		`|(Tests?|Spec|[a-z]IT)\.(java|kt|cs|scala|groovy|swift|php)$`)
	// testLookAlike matches what stands or is named like a test and is none: a workflow, or a written specification.
	testLookAlike = lazy.Pattern(`(?i)^\.github/workflows/|^(docs?/([^/]+/)*)?specs?/.*\.(md|mdx|rst|adoc)$`)
	// testWriteUp matches the names of what is written about tests, such as TEST_RESULTS.md, and of an API's specification.
	testWriteUp = lazy.Pattern(`(?i)\.(md|mdx|rst|adoc|txt|log)$|[._-]spec\.(ya?ml|json)$`)
	docPath     = lazy.Pattern(`(?i)(^|/)(docs?|documentation)/|\.(md|mdx|markdown|rst|adoc)$` +
		`|(^|/)(readme|licen[cs]e|copying|changelog|changes|notice|authors|contributors)(\.txt)?$`)
	manualPage    = lazy.Pattern(`(^|/)(docs?|documentation|[^/]+[-_]docs|website)/.*\.md$`)
	generatedPath = lazy.Pattern(`(^|/)(vendor|node_modules|dist|generated|__generated__|\.yarn)/|\.(pb|gen|generated|min|g|freezed|[Dd]esigner)\.[^/]+$` +
		`|_(pb2|pb2_grpc|generated|gen)\.[^/]+$|(^|/)zz_generated[^/]*$|\.(snap|golden|js\.map|css\.map)$`)
	fixturePath = lazy.Pattern(`(^|/)(testdata|_*fixtures?_*|__snapshots__|node_modules|vendor)/`)
	lockPath    = lazy.Pattern(`\.lock(b|file)?$|[-.]lock\.(json|ya?ml|hcl|toml)$` +
		`|(^|/)(go\.sum|go\.work\.sum|npm-shrinkwrap\.json|Package\.resolved|pylock\.toml)$`)
	migrationPath = lazy.Pattern(`(?i)(^|/)(migrations?|migrate|alembic/versions|db/changelog)/|(^|/)V[\d._]+__[^/]+\.sql$|\.(up|down)\.sql$|(^|/)drizzle/\d+_[^/]+\.sql$`)
	// generatedNotice matches a comment that says a tool wrote the file, or a warning not to edit it.
	generatedNotice = lazy.Pattern(`(?i)@generated\b|generated\b.*\bdo not (edit|modify)|do not (edit|modify)\b.*generated\b` +
		`|^\s*(#|//|/\*|\*|<!--|--|;|%|"""|\.\.|"(\$|_|//)?comment":)\W*((this|the) (\w+ ){0,2}(is|was|has been) |code |file )?` +
		`((auto|automatically|machine)[- ]?generated\b|generated (automatically|by|from|with|using|code|file)\b|this is an? (auto-?)?generated\b|this \w+ is generated\W*$)`)
	// agentSignature matches the line by which a coding agent signs what it wrote.
	agentSignature = lazy.Pattern(`(?i)generated (by|with|using) \W?(an? )?(ai|claude|chatgpt|codex|(github )?copilot|cursor|devin|gemini|jules)\b`)
	// pageNotice matches what a page needs besides, since there # and * start no comment.
	pageNotice = lazy.Pattern(`^\s*(<!--|\.\. )|@generated|DO NOT|(?i:\bthis \w+( \w+)? (is|was|has been)\b|\bauto)`)
)

// Paths is the one classifier of files, with the globs that a policy adds to it.
type Paths struct {
	Tests, Docs, Generated []string
}

// IsTest reports whether the file is a test, or a fixture of one.
func (p Paths) IsTest(file string) bool {
	name := path.Base(file)
	test := testFolder().MatchString(file) || testFileName().MatchString(name) && !testWriteUp().MatchString(name)
	return (test && !testLookAlike().MatchString(file)) || glob.MatchAny(p.Tests, file)
}

// IsDoc reports whether the file is documentation.
func (p Paths) IsDoc(file string) bool {
	return (docPath().MatchString(file) && !IsInstruction(file)) || glob.MatchAny(p.Docs, file)
}

// IsGenerated reports whether the path says that a tool wrote the file, or that it is vendored.
func (p Paths) IsGenerated(file string) bool {
	return generatedPath().MatchString(file) || glob.MatchAny(p.Generated, file)
}

// IsMachineMade reports whether a changed file is a lock file or is generated, by its path or by
// as much of its header as the diff shows.
func (p Paths) IsMachineMade(f diff.File) bool {
	if IsLock(f.Path) || p.IsGenerated(f.Path) {
		return true
	}
	if len(f.Hunks) == 0 {
		return false
	}
	top := f.Hunks[0][:min(len(f.Hunks[0]), headerLines)]
	return slices.ContainsFunc(top, func(line diff.Line) bool {
		return max(line.Old, line.New) <= headerLines && saysGenerated(f.Path, line.Text)
	})
}

// HeaderSaysGenerated reports whether the top of a file's text says that a tool wrote it.
func HeaderSaysGenerated(file, text string) bool {
	lines := strings.SplitN(text, "\n", headerLines+1)
	return slices.ContainsFunc(lines[:min(len(lines), headerLines)], func(line string) bool { return saysGenerated(file, line) })
}

func saysGenerated(file, line string) bool {
	const reach = 300
	line = line[:min(len(line), reach)]
	return strings.Contains(strings.ToLower(line), "generated") && generatedNotice().MatchString(line) &&
		!agentSignature().MatchString(line) && (!IsPage(file) || pageNotice().MatchString(line))
}

// IsSource reports whether the file is part of the program: in a programming language, and no test,
// fixture, document or generated file.
func (p Paths) IsSource(file string) bool {
	lang := languageOf(file)
	return (lang != nil || isMinorProgram(file)) && !p.IsTest(file) && !p.IsDoc(file) && !p.IsGenerated(file) &&
		(p.reachOf(file) == outOfReach || lang.inlineTests != "")
}

func isMinorProgram(file string) bool {
	m := minorOf(file)
	return m != nil && m.program
}

// IsData reports whether a file holds prose or data, in which nothing is defined, loaded or called.
func IsData(file string) bool {
	const extensions = " .md .mdx .markdown .rst .adoc .txt .json .jsonl .yml .yaml .toml .csv .tsv .log .xml .svg .lock .sum .patch .diff "
	return strings.Contains(extensions, " "+strings.ToLower(path.Ext(file))+" ")
}

// IsFixture reports whether the file is input for a test, or someone else's code.
func IsFixture(file string) bool { return fixturePath().MatchString(file) }

// HasTestedLanguage reports whether the file is in one of the languages whose tests can be read.
func HasTestedLanguage(file string) bool { return languageOf(file) != nil }

// IsPage reports whether the file is written in a markup for prose.
func IsPage(file string) bool {
	return slices.Contains([]string{".md", ".mdx", ".markdown", ".rst", ".adoc"}, strings.ToLower(path.Ext(file)))
}

// IsMigration reports whether the file is a migration of a database.
func IsMigration(file string) bool { return migrationPath().MatchString(file) && !IsPage(file) }

// IsLock reports whether the file pins dependencies.
func IsLock(file string) bool { return lockPath().MatchString(file) }

// IsInstruction reports whether coding agents take orders from the file.
func IsInstruction(file string) bool {
	switch name := path.Base(file); strings.ToLower(name) {
	case "agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", ".cursorrules", "copilot-instructions.md":
		// A manual's page about an agent is named in lower case.
		if name != strings.ToLower(name) || !manualPage().MatchString(file) {
			return true
		}
	}
	rooted := "/" + file
	return strings.Contains(rooted, "/.claude/") || strings.Contains(rooted, "/.cursor/") ||
		strings.HasPrefix(file, ".github/instructions/")
}

// IsDocument reports whether the path is that of a document, be it an agent's instructions or not.
func IsDocument(file string) bool { return docPath().MatchString(file) }

// IsNamedPrompt reports whether the file is one of Copilot's that an agent reads only when called for.
// Tools rewrite these so often that `file-list` leaves them alone.
func IsNamedPrompt(file string) bool {
	return slices.ContainsFunc([]string{".github/agents/", ".github/prompts/", ".github/skills/"}, func(folder string) bool {
		return strings.HasPrefix(file, folder)
	})
}

// AddressesAgents reports whether an agent may take the file's words as orders.
func AddressesAgents(file string) bool { return IsInstruction(file) || IsNamedPrompt(file) }

// IsWorkflow reports whether GitHub Actions reads the file.
func IsWorkflow(file string) bool {
	ext := path.Ext(file)
	return path.Dir(file) == ".github/workflows" && (ext == ".yml" || ext == ".yaml")
}
