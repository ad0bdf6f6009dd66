package rules

func reflexRule() Rule {
	return Rule{ID: "reflex", check: func(_ *pull, r *report) { r.skip("it is not built yet") }}
}
