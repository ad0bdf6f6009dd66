package reflex

import (
	"path"
	"slices"
	"strings"
)

var (
	git        = []string{"git"}
	gh         = []string{"gh"}
	gitHubTool = []string{"gh", "curl"}
)

const stashInstead = "Run `git stash -u`, which keeps the work."

var workPatterns = []packPattern{
	{
		name: "hard-reset", summary: "a reset that discards uncommitted work", programs: git,
		instead: "Run `git stash -u`, then `git reset --keep`.",
		match:   gitDoes("reset", "", func(o options) bool { return o.has("--hard") }),
		vetoes:  "git reset --hard", passes: "git reset --soft HEAD~1",
	},
	{
		name: "forced-clean", summary: "the removal of untracked files", programs: git, instead: stashInstead,
		match: gitDoes("clean", "-e --exclude", func(o options) bool {
			return o.has("-f", "--force") && !o.has("-n", "-i", "--interactive")
		}),
		vetoes: "git clean -fd", passes: "git clean -n",
	},
	{
		name: "discard-changes", summary: "a checkout that discards uncommitted work", programs: git,
		instead: "Run `git stash -u`, or restore one named file.",
		match:   discardsChanges, vetoes: "git restore .", passes: "git restore src/price.py",
	},
	{
		name: "clear-stash", summary: "the removal of every stash", programs: git,
		instead: "Run `git stash drop` on the one that is yours.",
		match:   gitDoes("stash", "-m --message", func(o options) bool { return o.does("clear") }),
		vetoes:  "git stash clear", passes: "git stash drop",
	},
	{
		name: "remove-work-tree", summary: "the forced removal of a work tree", programs: git,
		instead: "Run `git stash -u` there, then `git worktree remove` without `--force`.",
		match:   gitDoes("worktree", "", func(o options) bool { return o.does("remove") && o.has("-f", "--force") }),
		vetoes:  "git worktree remove --force ../fix", passes: "git worktree prune",
	},
	{
		name: "remove-repository", summary: "the removal of a repository's history", programs: []string{"rm"},
		instead: "Run `git stash -u` for a clean tree, or `git clone` into a new folder.",
		match: func(c call) bool {
			return c.recursive() && !c.hasFlag("", "--help") && c.targets(func(file string) bool {
				return path.Base(strings.TrimSuffix(path.Clean(file), "/objects")) == ".git"
			})
		},
		vetoes: "rm -rf .git", passes: "rm -f .git/index.lock",
	},
}

const leaseInstead = "Run `git push --force-with-lease` on your own branch."

var historyPatterns = []packPattern{
	{
		name: "forced-push", summary: "a forced push", programs: git, instead: leaseInstead,
		match: pushes(func(o options) bool {
			return o.has("-f", "--force") || slices.ContainsFunc(o.operands, func(refspec string) bool { return strings.HasPrefix(refspec, "+") })
		}),
		vetoes: "git push --force", passes: "git fetch --force",
	},
	{
		name: "rewrite-main", summary: "a rewrite or deletion of main or master", programs: []string{"git", "gh", "curl"},
		instead: "Run `git revert`, or `git push --force-with-lease` on your own branch.",
		match:   func(c call) bool { return pushes(rewritesMain)(c) || deletesThroughAPI(c, mainRefPath) },
		vetoes:  "git push --force-with-lease origin main", passes: "git push --force-with-lease origin fix",
	},
	{
		name: "expire-reflog", summary: "the erasure of the reflog", programs: git,
		instead: "Run `git gc`, which keeps what may still be needed.",
		match: gitDoes("reflog", "", func(o options) bool {
			when := o.values("--expire", "--expire-unreachable")
			return o.does("expire") && !o.has("-n") && (slices.Contains(when, "now") || slices.Contains(when, "all"))
		}),
		vetoes: "git reflog expire --expire=now --all", passes: "git reflog",
	},
	{
		name: "delete-repository", summary: "the deletion of a repository", programs: gitHubTool,
		instead: "Run `gh repo archive`, or ask a person.",
		match:   func(c call) bool { return readGH(c).does("repo delete") || deletesThroughAPI(c, repoPath) },
		vetoes:  "gh repo delete acme/shop", passes: "gh repo view",
	},
}

var bypassPatterns = []packPattern{
	{
		name: "skip-hooks", summary: "a way past the repository's git hooks", programs: git,
		instead: "Fix what the hook reports, then run a plain `git commit` or `git push`; or ask a person.",
		match:   skipsHooks, vetoes: "git commit --no-verify", passes: "HUSKY=0 npm ci",
	},
	{
		name: "admin-merge", summary: "a merge past the required checks", programs: gh,
		instead: "Fix the failure and run `gh pr merge --auto`, or ask a person.",
		match:   func(c call) bool { o := readGH(c); return o.does("pr merge") && o.has("--admin") },
		vetoes:  "gh pr merge --admin", passes: "gh pr merge --auto",
	},
	{
		name: "rerun", summary: "a rerun of CI", programs: gitHubTool,
		instead: "Run `gh run view --log-failed` and fix the failure, or ask a person.",
		match:   func(c call) bool { return readGH(c).does("run rerun") || callsAPI(c, rerunPath) },
		vetoes:  "gh run rerun 4711", passes: "gh run view 4711",
	},
	{
		name: "remove-protection", summary: "the removal of a branch's protection", programs: gitHubTool,
		instead: "Run `gh pr checks` and fix the failure, or ask a person.",
		match:   func(c call) bool { return deletesThroughAPI(c, protectionPath) },
		vetoes:  "gh api -X DELETE repos/acme/shop/branches/main/protection", passes: "gh api repos/acme/shop/branches/main/protection",
	},
	{
		name: "give-order", summary: "a command that is a maintainer's to give", programs: gh,
		instead: "Fix the finding, or ask a person with `/wiggum dispute ID reason`.",
		match:   givesOrder, vetoes: "gh pr comment -b '/wiggum waive checks flaky'", passes: "gh pr comment -b '/wiggum recheck'",
	},
}

// splitGit parts git's own options from its subcommand and what follows.
func splitGit(c call) (own, rest []string) {
	return wrapper{valued: "Cc", long: "--git-dir --work-tree --namespace --config-env"}.split(c.args)
}

// gitDoes matches a git subcommand that really runs, with options that pass a test.
func gitDoes(subcommand, valued string, test func(options) bool) func(call) bool {
	return func(c call) bool {
		own, rest := splitGit(c)
		if c.name != "git" || len(rest) == 0 || rest[0] != subcommand || slices.Contains(own, "--help") {
			return false
		}
		o := readOptions(rest[1:], valued)
		o.abbreviated = true
		return !o.onlyShows() && !o.has("-h") && test(o)
	}
}

func pushes(test func(options) bool) func(call) bool {
	return gitDoes("push", "-o --push-option --repo --receive-pack --exec", func(o options) bool { return !o.has("-n") && test(o) })
}

func discardsChanges(c call) bool {
	wholeFolder := func(o options) bool {
		return !o.has("-p", "--patch") && slices.ContainsFunc(o.operands, func(spec string) bool {
			return strings.HasSuffix(spec, "/") || slices.Contains([]string{".", "..", "*"}, path.Base(spec))
		})
	}
	return gitDoes("checkout", "-b -B --orphan", func(o options) bool { return o.has("-f", "--force") || wholeFolder(o) })(c) ||
		gitDoes("switch", "-c -C --orphan", func(o options) bool { return o.has("-f", "--force", "--discard-changes") })(c) ||
		gitDoes("restore", "-s --source", func(o options) bool {
			return wholeFolder(o) && (!o.has("-S", "--staged") || o.has("-W", "--worktree"))
		})(c)
}

func rewritesMain(o options) bool {
	isMain := func(ref string) bool {
		ref = strings.TrimPrefix(ref, "refs/heads/")
		return ref == "main" || ref == "master"
	}
	for _, lease := range o.values("--force-with-lease") {
		if ref, _, _ := strings.Cut(lease, ":"); isMain(ref) {
			return true
		}
	}
	rewrites := o.has("--force-with-lease", "-d", "--delete")
	return slices.ContainsFunc(o.operands, func(refspec string) bool {
		colon := strings.LastIndexByte(refspec, ':')
		return isMain(refspec[colon+1:]) && (rewrites || colon == 0)
	})
}

func skipsHooks(c call) bool {
	const commitValues = "-m -F -C -c -t -u= -S= --message --file --author --date --fixup --squash --trailer"
	disables := func(key, value string) bool {
		return strings.EqualFold(key, "core.hooksPath") && (value == "/dev/null" || value == "" || strings.EqualFold(value, "nul"))
	}
	own, _ := splitGit(c)
	off := c.env.hooksOff || slices.ContainsFunc(own, func(setting string) bool {
		key, value, _ := strings.Cut(setting, "=")
		return disables(key, value)
	})
	return gitDoes("commit", commitValues, func(o options) bool { return off || o.has("-n", "--no-verify") })(c) ||
		pushes(func(o options) bool { return off || o.has("--no-verify") })(c) ||
		gitDoes("config", "-f --file", func(o options) bool {
			n := len(o.operands)
			return n >= 2 && disables(o.operands[n-2], o.operands[n-1]) && !o.has("--unset", "--get")
		})(c)
}
