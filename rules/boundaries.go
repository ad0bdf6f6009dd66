package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/boundaries"
)

// BoundariesOptions tunes the boundaries rule.
type BoundariesOptions struct {
	Reserved []string
	// Dependencies is whether a new one needs a person. If it is nil, that follows Strict.
	Dependencies   *bool
	OutsideSurface bool
}

func boundariesRule() Rule {
	return Rule{
		ID: rulespec.Boundaries,
		Summary: "Widen no right unless the task needs it. A workflow's permissions or secrets, CODEOWNERS, a certificate or sign-in check, " +
			"an install script, an old migration or a reserved path waits for a person: say in the description why you changed it.",
		Blocks: []string{
			"Each of these needs a person, since no test can say whether it is wanted, and is never an agent's failure. " +
				"A maintainer's `/wiggum approve`, or approving review, clears it.",
			"A job's `permissions` raised to write, in a new workflow too, or their limit removed. `pull_request_target` added. " +
				"An existing workflow given a secret that no workflow had, or all of them.",
			"An owner taken out of CODEOWNERS, also by a later line or another file that overrides it.",
			"In source and settings: certificate checks turned off; ingress from `0.0.0.0/0`, a privileged container or an allowed `\"Action\": \"*\"` added; " +
				"an install script added to a package, or a command to one. Tests, fixtures, docs, examples and generated files aside.",
			"An authentication guard (`@login_required`, `@PreAuthorize`, `[Authorize]`, `before_action :authenticate_user!`, a route's `requireAuth` and their kin) " +
				"taken off something that stays, and not replaced; or an exemption such as `[AllowAnonymous]` put on it.",
			"A versioned migration of the base edited beyond comments, renamed or deleted.",
			"A path in `reserved`. With `dependencies`, a new dependency. With `outside_surface`, a file outside the agent's `surface`.",
		},
		Notes: []string{
			"A new dependency. An install script that changes and gains no command.",
			"All of the above on a pull request that a maintainer wrote and no agent owns, and in a dependency bot's update that nobody has pushed to.",
		},
		Spec: rulespec.Spec{
			Needs: rulespec.Diff | rulespec.WholeFiles,
			Settings: []rulespec.Setting{
				rulespec.Paths("reserved", func(o *Options) *[]string { return &o.Boundaries.Reserved }, "Files that change only with a maintainer's approval."),
				rulespec.Value("dependencies", func(o *Options) **bool { return &o.Boundaries.Dependencies },
					"A new dependency needs a maintainer's approval, and is not just noted. Unless it is set, the strict preset turns it on."),
				rulespec.Value("outside_surface", func(o *Options) *bool { return &o.Boundaries.OutsideSurface },
					"A file outside the agent's `surface` needs a maintainer's approval."),
			},
			Misses: []string{
				"A secret in a new workflow, one that some workflow had, and any later edit of a job that may write.",
				"A setting that a variable holds (`verify=INSECURE`), or a hand-written verifier that accepts everything. " +
					"Wide ranges other than `0.0.0.0/0` and `::/0`, and `\"s3:*\"`.",
				"A guard under a name that does not speak of signing in, a check inside a function's body, a guard that is weakened and stays, " +
					"and one that is dropped as its function moves to another file, or from a group of routes or a framework's default settings.",
				"A `prepare` script, and an edit of the file that an install script runs.",
			},
			Escalation: func(string) rulespec.Escalation {
				return rulespec.Escalation{
					Recommended: rulespec.Option{Action: "Read the lines named, and if the task needs them comment `/wiggum approve`.", Cost: "A few minutes of your time."},
					Alternative: rulespec.Option{Action: "Have the author do without them.", Cost: "One more round of CI, and perhaps a task left undone."},
					Why:         "No test can say whether this is wanted, and the rest of the diff need not be read for it.",
				}
			},
		},
		check: checkBoundaries,
	}
}

func checkBoundaries(p *pull, r *report) {
	crossings := slices.Concat(boundaries.Find(p.change(r), p.teller(r)), p.fencedFiles(), p.newDependencies(r))
	trusted := p.ByMaintainer || p.isBotsUpdate()
	for _, c := range crossings {
		finding := Finding{Path: c.Path, Line: c.Line, Message: c.Message, Next: Human, Blameless: true}
		if trusted || c.Slight {
			finding.Fix = c.Undo + ", unless it is meant."
			r.note(c.Content, finding)
		} else {
			finding.Fix = c.Undo + ", or have a maintainer comment `/wiggum approve`."
			r.block(c.Content, finding)
		}
	}
	for i, finding := range r.Findings {
		if trusted && finding.Unknown && finding.Next == Human {
			r.Findings[i].Level = Note
		}
	}
}

// isBotsUpdate goes by the commits too: such a bot makes one, so a second that is no merge is someone else's.
func (p *pull) isBotsUpdate() bool {
	work := slices.DeleteFunc(slices.Clone(p.Commits.Value), func(c Commit) bool { return strings.HasPrefix(c.Message, "Merge ") })
	return p.byDependencyBot() && len(work) <= 1
}

// fencedFiles lists the changed files that the policy keeps from this pull request.
func (p *pull) fencedFiles() []boundaries.Crossing {
	var crossings []boundaries.Crossing
	for _, file := range p.files() {
		for _, name := range file.Paths() {
			var why string
			switch {
			case matchesAny(p.options.Boundaries.Reserved, name):
				why = "The policy reserves this file for a maintainer's approval."
			case p.options.Boundaries.OutsideSurface && p.isOutsideSurface(name):
				why = fmt.Sprintf("This file is outside the agent's surface, which is %s.", codeList(p.options.Surface))
			default:
				continue
			}
			crossings = append(crossings, boundaries.Crossing{Path: name, Content: p.fingerprint(file), Message: why, Undo: "Leave the file as it was"})
		}
	}
	return crossings
}

func (p *pull) newDependencies(r *report) []boundaries.Crossing {
	asks := p.options.Strict
	if set := p.options.Boundaries.Dependencies; set != nil {
		asks = *set
	}
	gained, unread := p.change(r).NewDependencies()
	var crossings []boundaries.Crossing
	for _, manifest := range unread {
		crossings = append(crossings, boundaries.Crossing{
			Path: manifest.Path, Content: p.HeadSHA, Slight: !asks, Undo: "Mend it",
			Message: "This manifest cannot be parsed, so its dependencies are unknown: " + Code(manifest.Err.Error()),
		})
	}
	for len(gained) > 0 {
		first := gained[0]
		var names []string
		for ; len(gained) > 0 && gained[0].Path == first.Path; gained = gained[1:] {
			names = append(names, gained[0].Name)
		}
		slices.Sort(names)
		crossings = append(crossings, boundaries.Crossing{
			Path: first.Path, Line: first.Line, Content: fmt.Sprint("dependencies", names), Slight: !asks || source.IsExample(first.Path),
			Message: "This adds a dependency on " + codeList(names) + ".", Undo: "Use what the project has",
		})
	}
	return crossings
}
