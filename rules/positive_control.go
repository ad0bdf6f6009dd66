package rules

func positiveControl() Rule {
	return Rule{ID: "positive-control", check: func(_ *pull, r *report) { r.skip("it is not built yet") }}
}
