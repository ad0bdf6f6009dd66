package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

type mergeRequest struct {
	Title   string `json:"commit_title"`
	Message string `json:"commit_message"`
	Method  string `json:"merge_method"`
	SHA     string `json:"sha"`
}

// Merge squashes the pull request as login, whatever its checks say, and returns the new commit.
func (p *Pull) Merge(login string) string {
	defer p.repo.hub.lock()()
	p.land(p.repo.hub.account(login), p.mustSquash())
	return p.mergeCommit.sha
}

// MergeCommit is the commit that merged it, or "".
func (p *Pull) MergeCommit() string {
	defer p.repo.hub.lock()()
	if p.mergeCommit == nil {
		return ""
	}
	return p.mergeCommit.sha
}

// Revert opens the pull request that GitHub's Revert button makes, as login.
func (p *Pull) Revert(login string) *Pull {
	defer p.repo.hub.lock()()
	if p.mergeCommit == nil {
		impossible("#%d is not merged, and cannot be reverted", p.Number)
	}
	files := Files{}
	for _, c := range changedPaths(p.forkPoint.tree, p.head.tree, "") {
		files[c.path] = Deleted
		if c.before.object != nil {
			files[c.path] = string(c.before.content)
		}
	}
	subject, _, _ := strings.Cut(p.mergeCommit.message, "\n")
	return p.repo.openPull(PullSpec{
		Title: `Revert "` + p.title + `"`, Body: fmt.Sprintf("Reverts %s#%d", p.repo.Name, p.Number), Author: login,
		Branch: fmt.Sprintf("revert-%d-%s", p.Number, p.Branch), Base: p.baseBranch, Files: files,
		Message: fmt.Sprintf("Revert \"%s\"\n\nThis reverts commit %s.", subject, p.mergeCommit.sha),
	})
}

// mergeEdits is what merging does to the base branch as it is now.
func (p *Pull) mergeEdits() (edits map[string]entry, clean bool) {
	return p.repo.git.carry(p.forkPoint.tree, p.head.tree, p.repo.branches[p.baseBranch].tree)
}

func (p *Pull) mustSquash() *commit {
	merged := p.merged(p.author, mergeRequest{Method: "squash"})
	if merged == nil {
		impossible("#%d is closed or has conflicts", p.Number)
	}
	return merged
}

// merged makes the commit that the base branch would move to, or returns nil if there can be none.
func (p *Pull) merged(by *account, how mergeRequest) *commit {
	edits, clean := p.mergeEdits()
	if !clean || !p.isOpen() {
		return nil
	}
	r, commits := p.repo, p.head.since(p.base)
	tip := r.branches[p.baseBranch]
	tree := r.git.edit(tip.tree, edits)
	switch how.Method {
	case "squash":
		messages := strings.Join(each(commits, func(c *commit) string { return "* " + c.message }), "\n\n")
		title := cmp.Or(how.Title, fmt.Sprintf("%s (#%d)", p.title, p.Number))
		return r.commitTree(tree, p.author, title+"\n\n"+cmp.Or(how.Message, messages), tip)
	case "rebase":
		onto := tip.tree
		for _, c := range commits {
			if edits, clean = r.git.carry(p.forkPoint.tree, c.tree, onto); !clean {
				return nil
			}
			tip = r.commitTree(r.git.edit(onto, edits), c.author, c.message, tip)
		}
		return tip
	}
	title := cmp.Or(how.Title, fmt.Sprintf("Merge pull request #%d from %s/%s", p.Number, p.source.owner.Login, p.Branch))
	return r.commitTree(tree, by, title+"\n\n"+cmp.Or(how.Message, p.title), tip, p.head)
}

// closingKeyword ignores negation, as GitHub does.
var closingKeyword = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +([\w.-]+/[\w.-]+)?#(\d+)\b`)
})

func (p *Pull) land(by *account, merged *commit) {
	r := p.repo
	p.mergeCommit = merged
	p.note(issueEvent{name: "merged", actor: by, commit: merged.sha})
	p.close(by, "")
	r.move(p.baseBranch, merged)
	if r.keepsIssues || by.Type == "Bot" || p.baseBranch != DefaultBranch {
		return
	}
	for _, issue := range p.linked {
		issue.close(by, "")
	}
	for _, match := range closingKeyword().FindAllStringSubmatch(p.body+"\n"+merged.message, -1) {
		number, _ := strconv.Atoi(match[2]) // too many digits name no issue
		if issue := r.issue(number); issue != nil && issue.pull == nil && strings.EqualFold(cmp.Or(match[1], r.Name), r.Name) {
			issue.close(by, "")
		}
	}
}

// unmetCheck names a required check that the head has not passed, or is "".
func (p *Pull) unmetCheck() string {
	r := p.repo
	for _, name := range slices.Concat(r.protection[p.baseBranch], r.rulesets[p.baseBranch]) {
		var results []string
		for _, s := range r.latestStatuses(p.head) {
			if s.Context == name {
				results = append(results, s.State)
			}
		}
		for _, c := range latestChecks(r.checks[p.head]) {
			if c.state.Name == name {
				results = append(results, c.state.Conclusion)
			}
		}
		if results == nil || slices.ContainsFunc(results, func(result string) bool { return !oneOf(result, "success neutral skipped") }) {
			return name
		}
	}
	return ""
}

func mergePull(c *call, how mergeRequest) reply {
	p := c.issue.pull
	switch {
	case how.Method != "" && !oneOf(how.Method, "merge squash rebase"):
		return invalid("merge_method must be merge, squash or rebase")
	case how.SHA != "" && how.SHA != p.head.sha:
		return refuse(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	case p.draft:
		return refuse(http.StatusMethodNotAllowed, "Pull Request is still a draft")
	case c.repo.hasQueue(p.baseBranch):
		return refuse(http.StatusMethodNotAllowed, "Repository rule violations found\n\nChanges must be made through the merge queue")
	case c.forbiddenWorkflow(p) != "":
		return refuse(http.StatusForbidden, "refusing to allow a GitHub App to create or update workflow `"+c.forbiddenWorkflow(p)+"` without `workflows` permission")
	case spend(&c.repo.quirks.racingMerges):
		return refuse(http.StatusMethodNotAllowed, "Base branch was modified. Review and try the merge again.")
	case p.unmetCheck() != "":
		return refuse(http.StatusMethodNotAllowed, fmt.Sprintf("Required status check %q is expected.", p.unmetCheck()))
	}
	merged := p.merged(c.account, how)
	if merged == nil {
		return refuse(http.StatusMethodNotAllowed, "Pull Request is not mergeable")
	}
	p.land(c.account, merged)
	return ok(struct {
		SHA     string `json:"sha"`
		Merged  bool   `json:"merged"`
		Message string `json:"message"`
	}{merged.sha, true, "Pull Request successfully merged"})
}
