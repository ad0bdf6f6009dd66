package rules

func noQuarantine() Rule {
	return Rule{ID: "no-quarantine", check: func(_ *pull, r *report) { r.skip("it is not built yet") }}
}
