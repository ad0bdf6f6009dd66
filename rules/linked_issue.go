package rules

func linkedIssue() Rule {
	return Rule{ID: "linked-issue", check: func(_ *pull, r *report) { r.skip("it is not built yet") }}
}
