package main

import (
	"slices"
	"strings"
	"testing"
)

func TestTheActionIsOfferedTheReleasedCommands(t *testing.T) {
	all := offers(rootCommand())
	for name, flags := range map[string]string{
		"tick": "--repo --dir", "record": "--repo --dir", "status": "--repo --dir", "brief": "--repo --dir",
		"gate": "--repo", "doctor": "--repo", "check": "--pr -C --directory --base --head", "merge": "--pr",
		"validate": "", "verdict": "", "evidence": "", "reflex": "", "replay": "",
	} {
		got, found := all[name]
		aim, instead, _ := strings.Cut(flags, " ")
		lacks := slices.ContainsFunc(strings.Fields(instead), func(flag string) bool { return !slices.Contains(got.Instead, flag) })
		if !found || got.Flag != aim || lacks || got.Asks != (name == "status") {
			t.Errorf("%s: offered: %v, as %+v", name, found, got)
		}
	}
	for _, name := range []string{"prove", "step", "loop", "serve", "init", "action"} {
		if _, found := all[name]; found {
			t.Errorf("%s is offered", name)
		}
	}
}
