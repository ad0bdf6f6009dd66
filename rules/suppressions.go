package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/read/source"
)

func suppressions() Rule {
	return Rule{
		ID:      "suppressions",
		Summary: "Fix what a check reports; do not silence it, and take a check off its allowlist once it runs.",
		Blocks: []string{
			"With `pairs: [{check: GLOB, allowlist: FILE}]`: a check's file is added, or newly called from a workflow, while the allowlist still names it.",
		},
		Notes: []string{"A new lint or type suppression, such as `# noqa`, `//nolint`, `@ts-ignore` or `#[allow(…)]`."},
		Spec: rulespec.Spec{
			Needs: rulespec.Diff | rulespec.WholeFiles,
			Settings: []rulespec.Setting{
				rulespec.Value("pairs", func(o *Options) *[]Pair { return &o.Pairs }, "Checks that must leave their allowlist once they are added or called."),
			},
		},
		check: checkSuppressions,
	}
}

var (
	suppressingComment = pattern(`(?:^|#|//|/\*)[\s*]*(?:(?i:noqa)|nosec|nosemgrep|NOSONAR|NOLINT\w*|nolint|lint:(?:file-)?ignore|(?:type|pyright|ty): ?ignore|mypy: ?(?:ignore-errors|disable)|(?:ruff|flake8): ?noqa` +
		`|pylint: ?(?:disable|skip-file)|(?:es|ox|style)lint-disable|tslint:disable|biome-ignore|deno-lint-ignore|@ts-(?:ignore|nocheck|expect-error)|\$FlowFixMe` +
		`|(?:rubocop|standard|revive|swiftlint) ?: ?(?:disable|todo)|(?:shellcheck|yamllint|ReSharper) disable|hadolint ignore|ktlint-disable|noinspection|CHECKSTYLE:OFF)\b`)
	suppressingCode = pattern(`^\s*(?:#!?\[(?:allow|expect)\(|#pragma warning disable|#nullable disable|\[(?:\w+: )?(?:\w+\.)*SuppressMessage)|@(?:file:)?Suppress(?:Warnings|FBWarnings|Lint)?\(`)
)

func isSuppression(file, line string) bool {
	if !strings.ContainsAny(line, "#/@[") {
		return false
	}
	if suppressingComment().MatchString(source.CommentOn(file, line)) {
		return true
	}
	masked, known := source.Masked(file, line)
	return known && strings.ContainsAny(masked, "#@[") && suppressingCode().MatchString(masked)
}

func checkSuppressions(p *pull, r *report) {
	for _, line := range p.change(r).NewLines(isSuppression) {
		if p.paths.IsDoc(line.Path) || source.IsInstruction(line.Path) {
			continue
		}
		r.hit()
		text := strings.TrimSpace(line.Text)
		r.note(text, Finding{
			Path: line.Path, Line: line.New,
			Message: Code(text) + " silences a linter or a type checker.",
			Fix:     "Fix what the tool reports and remove the suppression, unless the tool is wrong here.",
		})
	}
	for _, pair := range p.options.Pairs {
		checkPair(p, r, pair)
	}
}

var pathWord = pattern(`[\pL\w.@+/-]+`)

// wiredChecks returns a pair's checks that the change adds, or newly calls from a workflow.
func wiredChecks(p *pull, pair Pair) []string {
	isCheck := func(file string) bool { return matchesAny([]string{pair.Check}, file) && file != pair.Allowlist }
	var wired, called, calledBefore []string
	for _, file := range p.files() {
		if (file.Change == diff.Added || file.Change == diff.Renamed) && isCheck(file.Path) {
			wired = append(wired, file.Path)
		}
		if !source.IsWorkflow(file.Path) {
			continue
		}
		for line := range file.Lines() {
			for _, word := range callableWords(file.Path, line.Text) {
				// A path may start at a variable or at ./, so try each of its endings.
				for more := true; more && !isCheck(word); {
					_, word, more = strings.Cut(word, "/")
				}
				switch {
				case word == "":
				case line.Added():
					called = append(called, word)
				default:
					calledBefore = append(calledBefore, word)
				}
			}
		}
	}
	wired = append(wired, slices.DeleteFunc(called, func(check string) bool { return slices.Contains(calledBefore, check) })...)
	slices.Sort(wired)
	return slices.Compact(wired)
}

var notACall = pattern(`^\s*(- )?name:|^\s*- ['"]?[^\s:]+$`)

// callableWords returns the paths on a line of a workflow, unless it is a title or an item of a path filter.
func callableWords(workflow, line string) []string {
	if notACall().MatchString(line) {
		return nil
	}
	return pathWord().FindAllString(source.WithoutComment(workflow, line), -1)
}

func checkPair(p *pull, r *report, pair Pair) {
	wired := wiredChecks(p, pair)
	if len(wired) == 0 {
		return
	}
	r.Hits += len(wired)
	allowlist, ok := p.text(r, Source{Path: pair.Allowlist})
	if !ok {
		return
	}
	for _, check := range wired {
		if line := lineNaming(pair.Allowlist, allowlist, check); line > 0 {
			r.block(check, Finding{
				Path: pair.Allowlist, Line: line,
				Message: Code(check) + " is added or newly called, but this allowlist still excuses it.",
				Fix:     "Remove " + Code(check) + " from " + Code(pair.Allowlist) + " in this pull request.",
			})
		}
	}
}

// lineNaming returns the first line of a list that names a file by its path, an ending of its path or
// its stem, outside comments. It returns 0 if none does.
func lineNaming(listPath, list, file string) int {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	for i, line := range strings.Split(list, "\n") {
		line = source.WithoutComment(listPath, strings.TrimPrefix(line, "\uFEFF"))
		words := pathWord().FindAllString(strings.ReplaceAll(line, `\`, "/"), -1)
		words = slices.DeleteFunc(words, func(word string) bool { return word == "-" })
		for j, word := range words {
			// A stem is an everyday word, so it counts only where an entry starts.
			if strings.HasSuffix("/"+file, "/"+strings.TrimPrefix(word, "./")) || (j == 0 && word == stem) {
				return i + 1
			}
		}
	}
	return 0
}
