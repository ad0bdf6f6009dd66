package command

import "github.com/wiggum/wiggum/health"

func approve(r request) (string, error) {
	if !r.scope.Memory().Approve(r.scope.Published(), health.Approval{By: r.caller.Login, Time: r.scope.Written()}) {
		return "", Refusal("No `boundaries` or `policy` finding was asking for a person when you wrote, and an approval clears nothing else. " +
			"Read the verdict; `/wiggum waive ID reason` lets another finding pass.")
	}
	return "", nil
}
