package rules

func fileList() Rule {
	return Rule{ID: "file-list", check: func(_ *pull, r *report) { r.skip("it is not built yet") }}
}
