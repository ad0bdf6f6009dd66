package rules

func serialBranches() Rule {
	return Rule{ID: "serial-branches", check: func(_ *pull, r *report) { r.skip("it is not built yet") }}
}
