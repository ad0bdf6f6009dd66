package rules

func noReruns() Rule {
	return Rule{ID: "no-reruns", check: func(_ *pull, r *report) { r.skip("it is not built yet") }}
}
