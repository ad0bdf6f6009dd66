package rules

func triageRatio() Rule {
	return Rule{ID: "triage-ratio", check: func(_ *pull, r *report) { r.skip("it is not built yet") }}
}
