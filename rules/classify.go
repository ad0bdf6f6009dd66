package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// headerLines is how far down a file may say that it is generated, leaving room for a licence above.
const headerLines = 30

var (
	testFolder = pattern(`(?i:(^|/)(tests?|specs?|__tests?(_\w+)?__|__mocks__|__snapshots__|__fixtures__|test[-_]?(data|suites?|cases)|fixtures?|e2e|cypress` +
		`|[^/]+[._-]tests?)/)|(^|/)(src/[a-z]+Test|[A-Z][\w.]*Tests)/`)
	testFileName = pattern(`(?i:^(test_.*|conftest\.py|tests?\.(py|rs|[cm]?[jt]sx?))$|[._-](test|unittest|spec|test-d|cy)\..|[._]tests\.(rs|py|[jt]sx?)$|\.(bats|feature)$)` +
		`|(Tests?|Spec|[a-z]IT)\.(java|kt|cs|scala|groovy|swift|php)$`)
	// testLookAlike matches what stands or is named like a test and is none: a workflow, or a written specification.
	testLookAlike = pattern(`(?i)^\.github/workflows/|^(docs?/([^/]+/)*)?specs?/.*\.(md|mdx|rst|adoc)$`)
	// testWriteUp matches the names of what is written about tests, such as TEST_RESULTS.md, and of an API's specification.
	testWriteUp = pattern(`(?i)\.(md|mdx|rst|adoc|txt|log)$|[._-]spec\.(ya?ml|json)$`)
	docPath     = pattern(`(?i)(^|/)(docs?|documentation)/|\.(md|mdx|markdown|rst|adoc)$` +
		`|(^|/)(readme|licen[cs]e|copying|changelog|changes|notice|authors|contributors)(\.txt)?$`)
	manualPage    = pattern(`(^|/)(docs?|documentation|[^/]+[-_]docs|website)/.*\.md$`)
	generatedPath = pattern(`(^|/)(vendor|node_modules|dist|generated|__generated__|\.yarn)/|\.(pb|gen|generated|min|g|freezed|[Dd]esigner)\.[^/]+$` +
		`|_(pb2|pb2_grpc|generated|gen)\.[^/]+$|(^|/)zz_generated[^/]*$|\.(snap|golden|js\.map|css\.map)$`)
	lockPath = pattern(`\.lock(b|file)?$|[-.]lock\.(json|ya?ml|hcl|toml)$` +
		`|(^|/)(go\.sum|go\.work\.sum|npm-shrinkwrap\.json|Package\.resolved|pylock\.toml)$`)
	migrationPath = pattern(`(?i)(^|/)(migrations?|migrate|alembic/versions|db/changelog)/|(^|/)V[\d._]+__[^/]+\.sql$|\.(up|down)\.sql$`)
	// generatedNotice matches a comment that says a tool wrote the file, or a warning not to edit it.
	generatedNotice = pattern(`(?i)@generated\b|generated\b.*\bdo not (edit|modify)|do not (edit|modify)\b.*generated\b` +
		`|^\s*(#|//|/\*|\*|<!--|--|;|%|"""|\.\.|"(\$|_|//)?comment":)\W*((this|the) (\w+ ){0,2}(is|was|has been) |code |file )?` +
		`((auto|automatically|machine)[- ]?generated\b|generated (automatically|by|from|with|using|code|file)\b|this is an? (auto-?)?generated\b|this \w+ is generated\W*$)`)
	// agentSignature matches the line by which a coding agent signs what it wrote.
	agentSignature = pattern(`(?i)generated (by|with|using) \W?(an? )?(ai|claude|chatgpt|codex|(github )?copilot|cursor|devin|gemini|jules)\b`)
	// pageNotice matches what a page needs besides, since there # and * start no comment.
	pageNotice = pattern(`^\s*(<!--|\.\. )|@generated|DO NOT|(?i:\bthis \w+( \w+)? (is|was|has been)\b|\bauto)`)
)

// IsTest reports whether the file is a test, or a fixture of one.
func (p Paths) IsTest(file string) bool {
	name := path.Base(file)
	test := testFolder().MatchString(file) || testFileName().MatchString(name) && !testWriteUp().MatchString(name)
	return (test && !testLookAlike().MatchString(file)) || matchesAny(p.Tests, file)
}

// DocsOnly reports whether a change touches documentation and nothing else.
func (p Paths) DocsOnly(files []File) bool {
	return len(files) > 0 && !slices.ContainsFunc(files, func(f File) bool {
		return !p.isDoc(f.Path) || !p.isDoc(f.basePath())
	})
}

func (p Paths) isDoc(file string) bool {
	return (docPath().MatchString(file) && !isInstruction(file)) || matchesAny(p.Docs, file)
}

func (p Paths) isGenerated(file string) bool {
	return generatedPath().MatchString(file) || matchesAny(p.Generated, file)
}

// isMachineMade reports whether a changed file is a lock file or is generated, by its path or by
// as much of its header as the diff shows.
func (p Paths) isMachineMade(f File) bool {
	if isLock(f.Path) || p.isGenerated(f.Path) {
		return true
	}
	if len(f.Hunks) == 0 {
		return false
	}
	top := f.Hunks[0][:min(len(f.Hunks[0]), headerLines)]
	return slices.ContainsFunc(top, func(line Line) bool {
		return max(line.Old, line.New) <= headerLines && saysGenerated(f.Path, line.Text)
	})
}

func saysGenerated(file, line string) bool {
	const reach = 300
	line = line[:min(len(line), reach)]
	return strings.Contains(strings.ToLower(line), "generated") && generatedNotice().MatchString(line) &&
		!agentSignature().MatchString(line) && (!isPage(file) || pageNotice().MatchString(line))
}

func isPage(file string) bool {
	return slices.Contains([]string{".md", ".mdx", ".markdown", ".rst", ".adoc"}, strings.ToLower(path.Ext(file)))
}

func isMigration(file string) bool { return migrationPath().MatchString(file) && !isPage(file) }

func isLock(file string) bool { return lockPath().MatchString(file) }

// isInstruction reports whether coding agents take orders from the file.
func isInstruction(file string) bool {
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

// isNamedPrompt reports whether the file is one of Copilot's that an agent reads only when called for.
// Tools rewrite these so often that `file-list` leaves them alone.
func isNamedPrompt(file string) bool {
	return slices.ContainsFunc([]string{".github/agents/", ".github/prompts/", ".github/skills/"}, func(folder string) bool {
		return strings.HasPrefix(file, folder)
	})
}

// addressesAgents reports whether an agent may take the file's words as orders.
func addressesAgents(file string) bool { return isInstruction(file) || isNamedPrompt(file) }

func isWorkflow(file string) bool {
	ext := path.Ext(file)
	return path.Dir(file) == ".github/workflows" && (ext == ".yml" || ext == ".yaml")
}

// matchesAny reports whether a path matches one of some globs, which the policy has validated.
func matchesAny(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) })
}
