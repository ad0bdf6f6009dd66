package prose

import (
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

var (
	deferral = lazy.Pattern(`(?i)\b(?:(?:left|leave|leaves|leaving|saved?|deferred|defer|postponed?)\b[^.]{0,60}\b(?:for|to|as|until) (?:an? |the )?(?:follow[- ]?up|later|future|separate|another|next)\b` +
		`|(?:will|'ll|to be|can be|should be|plan to)\b[^.]{0,80}\b(?:follow[- ]?up|(?:later|future|separate|subsequent|another|next) (?:pr|pull request|change|patch)|(?:done|fixed|handled|added|addressed|fix|handle|add|address)\b[^.]{0,30}\b(?:later|separately))` +
		`|(?:is|are) (?:deferred|postponed)(?:[.,;]|$| for now)|future work|not (?:yet implemented|implemented yet)|follow[- ]?up (?:is |work is )?(?:needed|required))|^\W*(?:todo|follow[- ]?ups?|deferred):\s*\S`)
	noDeferral   = lazy.Pattern(`(?i)\b(?:no|nothing|none|without)\b[^.,;]{0,30}\b(?:follow[- ]?up|left|deferred|future work)|:\s*(?:none|n/a|nothing)\b`)
	passageBreak = lazy.Pattern(`\n\n+|\n([-#|] )`)
	laterHeading = lazy.Pattern(`(?i)^\W*(follow[- ]?ups?( work| tasks)?|future work|remaining work|deferred( work)?|left for later|to[- ]?dos?)\W*$`)
	nothingLeft  = lazy.Pattern(`(?i)^\W*(none|n/a|nothing)\b`)
)

// Deferrals returns the paragraphs and list items that put work off, in their words or by their heading.
func Deferrals(plain string) []string {
	var found []string
	listed := false
	for passage := range strings.SplitSeq(passageBreak().ReplaceAllString(plain, "\x00$1"), "\x00") {
		passage = strings.Join(strings.Fields(passage), " ")
		item, isItem := strings.CutPrefix(passage, "- ")
		switch {
		case passage == "":
		case laterHeading().MatchString(passage):
			listed = true
		case listed && isItem:
			if !nothingLeft().MatchString(item) && !strings.HasPrefix(strings.ToLower(item), "[x]") {
				found = append(found, item)
			}
		default:
			listed = false
			if deferral().MatchString(item) && !noDeferral().MatchString(item) {
				found = append(found, item)
			}
		}
	}
	return found
}
