package rules

func suppressions() Rule {
	return Rule{ID: "suppressions", check: func(_ *pull, r *report) { r.skip("it is not built yet") }}
}
