package rules

func statistics() Rule {
	return Rule{ID: "statistics", check: func(_ *pull, r *report) { r.skip("it is not built yet") }}
}
