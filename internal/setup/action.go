package setup

import (
	"fmt"
	"regexp"
	"strings"
)

const howToPublish = "A workflow takes the action from a repository on GitHub, so publish a copy first: " +
	"push wiggum's source to a repository of yours, and run its Release workflow with the version v1.0.0. " +
	"Then run `wiggum init --action` with that repository's name and `@v1`."

// checkAction refuses what no workflow could use.
func checkAction(action string) error {
	owner, _, _ := strings.Cut(action, "/")
	switch {
	case action == "":
	case !regexp.MustCompile(`^[\w-]+(/[\w.-]+)+@\w[\w./+-]*$`).MatchString(action):
		return fmt.Errorf("%q is no action; write it as OWNER/REPO@REF", action)
	case strings.EqualFold(owner, "OWNER") || strings.HasSuffix(action, "@REF"):
		return fmt.Errorf("%s is only the manual's placeholder. %s", action, howToPublish)
	}
	return nil
}

// cheapestRunner is the slim one for a release, which comes as a binary. Any other ref needs a runner that has Go.
func cheapestRunner(action string) string {
	if regexp.MustCompile(`@v\d[\w.-]*$`).MatchString(action) {
		return "ubuntu-slim"
	}
	return "ubuntu-latest"
}
