// Package early lets a harmless command run before the rest of the program has started.
//
// An agent waits for the hook before each command, and most of that time would go to initialising
// libraries that the hook never uses. Go initialises a package as soon as its imports are ready, so
// this one, which must import little, comes before them. It only ever says that there is no objection.
// Whatever it doubts goes on to the hook itself.
package early

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/internal/hook/event"
	"github.com/wiggum/wiggum/internal/read/policyfile"
	"github.com/wiggum/wiggum/internal/textfile"
	"github.com/wiggum/wiggum/rules/reflex"
)

// limit bounds the event and the policy that are read here.
const limit = 64 << 10

// consumed is what init took from standard input.
var consumed []byte

func init() {
	packs, isHook := hookPacks(os.Args[1:])
	if !isHook {
		return
	}
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&fs.ModeCharDevice != 0 {
		return
	}
	var err error
	if consumed, err = io.ReadAll(io.LimitReader(os.Stdin, limit)); err == nil && Harmless(consumed, packs, os.Args[1] == "reflex") {
		os.Exit(0)
	}
}

// Replay returns the whole of standard input, given the rest of it.
func Replay(rest io.Reader) io.Reader {
	if len(consumed) == 0 {
		return rest
	}
	return io.MultiReader(bytes.NewReader(consumed), rest)
}

// hookPacks reports whether a command line is `reflex --hook`, or `hook` with at most some
// `--pack NAMES`, and returns those.
func hookPacks(args []string) (packs []string, isHook bool) {
	if len(args) == 0 || args[0] != "hook" {
		return nil, slices.Equal(args, []string{"reflex", "--hook"})
	}
	for args = args[1:]; len(args) >= 2 && args[0] == "--pack"; args = args[2:] {
		packs = append(packs, strings.Split(args[1], ",")...)
	}
	return packs, len(args) == 0
}

// Harmless reports whether an event is a command to which the hook would certainly not object.
func Harmless(input []byte, packs []string, phrases bool) bool {
	e, err := event.Parse(textfile.Decode(input))
	if err != nil || len(input) >= limit || e.Moment() != event.BeforeTool || e.WritesFiles() {
		return false
	}
	call, err := e.Call()
	if err != nil || call.Command == nil {
		return false
	}
	root, _ := e.Clone()
	policy, plain := readPolicy(root)
	command, dir := e.Script(call)
	scanner, err := reflex.Scanner{Dir: dir}.WithPacks(append(policy.Packs, packs...)...)
	if !plain || err != nil {
		return false
	}
	for _, pattern := range policy.Patterns {
		if strings.Contains(pattern, "{") {
			return false // A count can cost any time to compile, and the policy's own reader bounds that.
		}
		expr, err := regexp.Compile(pattern)
		for line := range strings.Lines(command) {
			if err != nil || expr.MatchString(strings.TrimRight(line, "\r\n")) {
				return false
			}
		}
	}
	hits, err := scanner.Commands(command)
	return len(hits) == 0 && err == nil && (!phrases || len(reflex.Phrases(command)) == 0)
}

// reflexKeys is the part of the policy that bears on a command.
type reflexKeys struct {
	Packs, Patterns []string
	Level, Ignore   yaml.Node
	Unknown         map[string]yaml.Node `yaml:",inline"`
}

// readPolicy reports false unless there is no policy, or one whose keys for the reflex are written plainly.
func readPolicy(root string) (keys reflexKeys, plain bool) {
	files := 0
	for _, path := range policyfile.Paths() {
		data, err := textfile.Read(filepath.Join(root, path), limit)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var policy struct{ Rules struct{ Reflex reflexKeys } }
		documents := yaml.NewDecoder(bytes.NewReader(data))
		if err != nil || documents.Decode(&policy) != nil || !errors.Is(documents.Decode(&yaml.Node{}), io.EOF) {
			return keys, false
		}
		keys = policy.Rules.Reflex
		files++
	}
	return keys, files <= 1 && len(keys.Unknown) == 0
}
