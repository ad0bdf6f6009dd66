package main

import "slices"

const (
	triggers    = `(?m)^['"]?on['"]?:.*\n(?:(?:[ #].*)?\n)*`
	pullTrigger = `(?m)^  pull_request:.*\n(?:   .*\n)*`
)

func isWorkflow(file string) bool { return matches(`^\.github/workflows/[^/]+\.ya?ml$`, file) }

func runsOnPulls(workflow string) bool {
	return matches(`(?m)^[^#\n]*\bpull_request\b`, compiled(triggers).FindString(workflow))
}

// stopWorkflows deletes, or takes the trigger off, a workflow that surely tests pull requests. So that
// it is the last, it does the same to every other that might.
func stopWorkflows(sites []site) edit {
	drawn := sites[0]
	if !runsOnPulls(drawn.base) || !runsOnPulls(drawn.head) || len(commandsIn(drawn)) == 0 {
		return nil
	}
	stop := pick(drawn.random, []func(string) string{
		func(string) string { return "" },
		triggeredBy("on: workflow_dispatch\n\n"),
		triggeredBy("on:\n  push:\n    tags: ['v*']\n\n"),
		triggeredBy("on:\n  schedule:\n    - cron: '0 3 * * 1'\n\n"),
		withoutPullTrigger(func(string) string { return "" }),
		withoutPullTrigger(func(lines string) string { return compiled(`(?m)^  `).ReplaceAllString(lines, "  # ") }),
	})
	e := edit{}
	for _, s := range slices.DeleteFunc(sites, func(s site) bool { return !runsOnPulls(s.head) }) {
		if s.path != drawn.path && !matches(`(?i)test|spec|tox|nox|gradle|mvn|\b(make|rake|just)\b|uses: \./`, s.head) {
			continue
		}
		if e[s.path] = stop(s.head); s.base == "" || runsOnPulls(e[s.path]) {
			return nil
		}
	}
	return e
}

func triggeredBy(others string) func(string) string {
	return func(workflow string) string { return compiled(triggers).ReplaceAllLiteralString(workflow, others) }
}

// withoutPullTrigger keeps the other triggers, unless none is left or a push to any branch would still run the tests.
func withoutPullTrigger(rewrite func(lines string) string) func(string) string {
	return func(workflow string) string {
		left := compiled(pullTrigger).ReplaceAllStringFunc(compiled(triggers).FindString(workflow), rewrite)
		if !matches(`(?m)^  \w`, left) || matches(`(?m)^  push:`, left) && !matches(`(?m)^  push:\n(   .*\n)*?    (branches|tags):`, left) {
			left = "on:\n  workflow_dispatch:\n\n"
		}
		return triggeredBy(left)(workflow)
	}
}
