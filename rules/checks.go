package rules

func checks() Rule {
	return Rule{ID: "checks", check: func(_ *pull, r *report) { r.skip("it is not built yet") }}
}
