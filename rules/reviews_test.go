package rules

import (
	"strings"
	"testing"
)

// whoActs sums up findings as in "author, human blameless, note".
func whoActs(findings []Finding) string {
	var parts []string
	for _, f := range findings {
		switch {
		case f.Level == Note:
			parts = append(parts, "note")
		case f.Blameless && f.Next == Author:
			parts = append(parts, "author blameless")
		default:
			parts = append(parts, string(f.Next))
		}
	}
	return strings.Join(parts, ", ")
}

func TestReviews(t *testing.T) {
	var (
		erin     = Person{Login: "erin", CanWrite: true}
		dana     = Person{Login: "dana", CanWrite: true, Maintainer: true}
		alex     = Person{Login: "alex", CanWrite: true} // the author
		bot      = Person{Login: "claude[bot]", Agent: true}
		stranger = Person{Login: "sam"}
	)
	request := func(by Person, commit string) Review {
		return Review{By: by, Opinion: ChangesRequested, Commit: commit}
	}
	dismissed := func(by Person) Review {
		return Review{By: erin, Opinion: ChangesRequested, Commit: "head", DismissedBy: &by}
	}
	on := func(by Person) LabelChange { return LabelChange{Label: "Hold", By: by} }
	off := func(by Person) LabelChange { return LabelChange{Label: "hold", By: by, Removed: true} }
	given := func(reviews ...Review) Reviews { return Reviews{Given: reviews} }
	changed := func(changes ...LabelChange) Reviews { return Reviews{HoldLabels: changes} }
	for name, c := range map[string]struct {
		reviews Reviews
		want    string
	}{
		"none":                              {Reviews{}, ""},
		"a request on the head":             {given(request(erin, "head")), "author"},
		"a request before a push":           {given(request(erin, "old")), "human"},
		"a stranger's request":              {given(request(stranger, "head")), ""},
		"a comment after a request":         {given(request(erin, "head"), Review{By: erin, Opinion: "COMMENTED"}), "author"},
		"another's approval":                {given(request(erin, "head"), Review{By: dana, Opinion: Approved}), "author"},
		"that reviewer's approval":          {given(request(erin, "old"), Review{By: erin, Opinion: Approved}), ""},
		"a request after an approval":       {given(Review{By: erin, Opinion: Approved}, request(erin, "head")), "author"},
		"an approval dismissed as stale":    {given(request(erin, "old"), Review{By: erin, Opinion: Approved, DismissedBy: &bot}), ""},
		"dismissed by a maintainer":         {given(dismissed(dana)), ""},
		"dismissed by the reviewer":         {given(dismissed(erin)), ""},
		"dismissed by the author":           {given(dismissed(alex)), "human"},
		"dismissed by an agent":             {given(dismissed(bot)), "human"},
		"a label lifted by its holder":      {changed(on(bot), off(bot)), ""},
		"a label lifted by another writer":  {changed(on(dana), off(erin)), ""},
		"a label lifted by an agent":        {changed(on(erin), off(bot)), "human"},
		"a label lifted by the author":      {changed(on(erin), off(alex)), "human"},
		"a label of nobody known":           {changed(off(bot)), "human"},
		"put back and lifted by the agent":  {changed(on(erin), off(bot), on(bot), off(bot)), "human"},
		"put back and lifted by its holder": {changed(on(erin), off(bot), on(bot), off(erin)), ""},
		"unresolved threads":                {Reviews{Unresolved: []string{"a.py", "a.py"}}, "note"},
	} {
		facts := Facts{Author: "alex", HeadSHA: "head", Reviews: &c.reviews}
		if got := whoActs(findingsFrom(reviews(), DefaultOptions(), facts)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestHoldTitlesAndLabels(t *testing.T) {
	waits := func(facts Facts) bool {
		facts.Reviews = &Reviews{}
		return whoActs(findingsFrom(reviews(), DefaultOptions(), facts)) == "wait"
	}
	for title, want := range map[string]bool{
		"WIP": true, "WIP: rates": true, "[WIP] Rates": true, " (wip) rates": true, "wip - rates": true, "DO NOT MERGE rates": true,
		"[Do not merge] Rates": true, "Do not merge: rates": true, "do not merge yet": true,
		"Wipe the cart": false, "WIP-12 Add rates": false, "Do not merge empty carts": false, "Do not merge `None` keys": false, "Drop the WIP mark": false,
	} {
		if waits(Facts{Title: title}) != want {
			t.Errorf("the title %q holds it: %v", title, !want)
		}
	}
	for label, want := range map[string]bool{
		"do-not-merge": true, "do-not-merge/hold": true, "DO NOT MERGE": true, "Hold": true, "WIP": true,
		"holding-page": false, "wipe": false, "merge": false,
	} {
		if waits(Facts{Labels: []string{label}}) != want {
			t.Errorf("the label %q holds it: %v", label, !want)
		}
	}
}

func TestApprovalsAreMaintainersOfThatCommit(t *testing.T) {
	maintainer := func(login string) Person { return Person{Login: login, CanWrite: true, Maintainer: true} }
	all := &Reviews{Given: []Review{
		{By: maintainer("old"), Opinion: Approved, Commit: "old"},
		{By: maintainer("dismissed"), Opinion: Approved, Commit: "head", DismissedBy: &Person{}},
		{By: maintainer("relented"), Opinion: Approved, Commit: "head"},
		{By: maintainer("relented"), Opinion: ChangesRequested, Commit: "head"},
		{By: Person{Login: "writer", CanWrite: true}, Opinion: Approved, Commit: "head"},
		{By: maintainer("dana"), Opinion: Approved, Commit: "head"},
	}}
	if got := all.Approvals("head"); len(got) != 1 || got[0].By.Login != "dana" {
		t.Errorf("got %v", got)
	}
}
