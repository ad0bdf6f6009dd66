package rules

func parkedWork() Rule {
	return Rule{ID: "parked-work", check: func(_ *pull, r *report) { r.skip("it is not built yet") }}
}
