package rules

func policy() Rule {
	return Rule{ID: "policy", check: func(_ *pull, r *report) { r.skip("it is not built yet") }}
}
