package sandbox

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
)

const maxLabel = 50

// AddLabel adds a label, as login.
func (i *Issue) AddLabel(login, label string) {
	defer i.repo.hub.lock()()
	i.addLabel(i.repo.hub.account(login), label)
}

// RemoveLabel removes a label, as login.
func (i *Issue) RemoveLabel(login, label string) {
	defer i.repo.hub.lock()()
	i.removeLabel(i.repo.hub.account(login), label)
}

func (i *Issue) addLabel(by *account, label string) {
	if !containsFold(i.labels, label) {
		i.setLabels(by, append(i.labels, label))
	}
}

func (i *Issue) removeLabel(by *account, label string) {
	i.setLabels(by, where(i.labels, func(other string) bool { return !strings.EqualFold(other, label) }))
}

// addLabels takes a bare list, or an object that holds one.
func addLabels(c *call) reply {
	if bytes.HasPrefix(c.body, []byte("[")) {
		c.body = slices.Concat([]byte(`{"labels":`), c.body, []byte("}"))
	}
	return withBody(func(c *call, body struct{ Labels []string }) reply {
		if slices.ContainsFunc(body.Labels, func(label string) bool { return label == "" || longer(label, maxLabel) }) {
			return invalid("Validation Failed: a label's name has 1 to 50 characters")
		}
		for _, label := range body.Labels {
			c.issue.addLabel(c.account, label)
		}
		return ok(each(c.issue.labels, c.repo.labelJSON))
	})(c)
}

func removeLabel(c *call) reply {
	if !containsFold(c.issue.labels, c.params["name"]) {
		return refuse(http.StatusNotFound, "Label does not exist")
	}
	c.issue.removeLabel(c.account, c.params["name"])
	return ok(each(c.issue.labels, c.repo.labelJSON))
}

// LabelEvent is the pull_request event of the latest change to its labels: labeled or unlabeled.
func (p *Pull) LabelEvent() Event {
	defer p.repo.hub.lock()()
	changes := where(p.history, func(e issueEvent) bool { return e.label != "" })
	if changes == nil {
		impossible("#%d never had a label", p.Number)
	}
	change := changes[len(changes)-1]
	return p.repo.hub.event("pull_request", struct {
		envelope
		Number int       `json:"number"`
		Pull   pullJSON  `json:"pull_request"`
		Label  labelJSON `json:"label"`
	}{p.repo.envelope(change.name, change.actor), p.Number, p.fullJSON(), p.repo.labelJSON(change.label)})
}
