package testkit

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Property runs a property a number of times from a fixed seed, with 60 steps to a state machine's run.
// The flags -rapid.seed, -rapid.checks and -rapid.steps still win.
func Property(t *testing.T, checks int, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"seed": "1", "checks": strconv.Itoa(checks), "steps": "60", "nofailfile": "true"} {
		if option := flag.Lookup("rapid." + name); option.Value.String() == option.DefValue {
			if err := option.Value.Set(value); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = option.Value.Set(option.DefValue) }) // Its own default is valid.
		}
	}
	rapid.Check(t, property)
}
