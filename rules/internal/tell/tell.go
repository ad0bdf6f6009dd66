// Package tell is how the larger rules, which have packages of their own, word and report what they find.
package tell

// Finding is the part of a rules.Finding that such a rule decides.
type Finding struct {
	Path         string
	Line         int
	Message, Fix string
	ForPerson    bool // only a person can let it through; otherwise it is the author's to cure
}

// Report takes a rule's findings. content is what was found, without its line: a finding's id changes
// with it, and a waiver lapses.
type Report interface {
	Block(content string, finding Finding)
	Note(content string, finding Finding)
	// Hit counts candidates that were examined, whether or not they became findings.
	Hit(n int)
	// Unseen tells of something that waiting will not reveal.
	Unseen(path, why string)
}
