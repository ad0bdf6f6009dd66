// Package rulespec holds what a rule declares about itself for the rest of wiggum to read: the policy's
// keys, the facts to collect, the brief and the escalation. It stands apart so that none of it is public.
package rulespec

// The rules that other code must know by name.
const (
	FileList       = "file-list"
	NoQuarantine   = "no-quarantine"
	Checks         = "checks"
	Reflex         = "reflex"
	Boundaries     = "boundaries"
	Policy         = "policy"
	Reviews        = "reviews"
	SerialBranches = "serial-branches"
	LoopHealth     = "loop-health"
	Gate           = "gate"
	Amygdala       = "amygdala"
)

// Spec is a rule's declaration.
type Spec struct {
	Needs Needs
	// Demand is what `require: true` adds, as a sentence for an agent. A rule without one has no such key.
	Demand   string
	Settings []Setting
	// Misses is what is known to get through, in Markdown. It is for the manual, and not for agents.
	Misses []string
	// Escalation frames the rule's findings that ask for a person. waive says how to let one through.
	Escalation func(waive string) Escalation
}

// Needs is a set of the facts that a rule cannot do without.
type Needs uint8

// What a rule may need.
const (
	// Diff makes the rule's result partial when some of the diff or the commits was not seen.
	Diff Needs = 1 << iota
	// WholeFiles lets the rule ask for a file's text.
	WholeFiles
	// Description has the rule skipped until the work has one.
	Description
	// OlderPulls has the other open pull requests' files collected.
	OlderPulls
)

// Has reports whether the set holds a need.
func (n Needs) Has(need Needs) bool { return n&need != 0 }

// Escalation is a decision for a person.
type Escalation struct {
	Recommended, Alternative Option
	Why                      string // why the first is recommended
}

// Option is one thing that a person can do, and what it costs.
type Option struct{ Action, Cost string }

// Setting is a key of the policy under a rule's name.
type Setting interface{ isSetting() }

// Field is a setting that is kept as a V in the options O. Its type says how it is written.
type Field[O, V any] struct {
	Key string
	At  func(*O) *V
	Doc string
}

func (Field[O, V]) isSetting() {}

// PathGlobs is a list of globs for paths.
type PathGlobs[O any] struct{ Field[O, []string] }

// NameGlobs is a list of globs for names, in which a slash is a character like any other.
type NameGlobs[O any] struct{ Field[O, []string] }

// ChoiceList is a list of some of a few names.
type ChoiceList[O any] struct {
	Field[O, []string]
	Names []string
}

// Choices declares a list of some of a few names.
func Choices[O any](key string, names []string, at func(*O) *[]string, doc string) Setting {
	return ChoiceList[O]{Field[O, []string]{key, at, doc}, names}
}

// Value declares a whole number, a switch, seconds, or a list of regular expressions or of pairs.
func Value[O, V any](key string, at func(*O) *V, doc string) Setting {
	return Field[O, V]{key, at, doc}
}

// Paths declares a list of globs for paths.
func Paths[O any](key string, at func(*O) *[]string, doc string) Setting {
	return PathGlobs[O]{Field[O, []string]{key, at, doc}}
}

// Names declares a list of globs for names.
func Names[O any](key string, at func(*O) *[]string, doc string) Setting {
	return NameGlobs[O]{Field[O, []string]{key, at, doc}}
}

// Unseen is the escalation of anything that could not be seen.
func Unseen(waive string) Escalation {
	return Escalation{
		Recommended: Option{"Remove the cause as the fix says, and comment `/wiggum recheck`.", "A few minutes of your time."},
		Alternative: Option{"Check this part yourself, and " + waive + ".", "It merges on your word, not on evidence."},
		Why:         "What could not be seen has not passed.",
	}
}
