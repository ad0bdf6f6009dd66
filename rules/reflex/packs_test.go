package reflex

import (
	"strings"
	"testing"
)

func withPacks(t testing.TB, names ...string) Scanner {
	scanner, err := Scanner{}.WithPacks(names...)
	if err != nil {
		t.Fatal(err)
	}
	return scanner
}

func TestPackSamples(t *testing.T) {
	all := withPacks(t, Packs()...)
	for _, s := range samples(t, "packs.txt") {
		expect(t, all, s.text, s.want)
		expect(t, Scanner{Strict: true}, s.text, "passes")
	}
}

func TestAPackVetoesOnlyItsOwnAndNamesTheSaferWay(t *testing.T) {
	for _, pack := range packs {
		for _, p := range pack.patterns {
			for _, name := range Packs() {
				hits, _ := withPacks(t, name).Commands(p.vetoes)
				if own := name == pack.name; own != (len(hits) == 1) || own && (hits[0].Pattern != p.name || hits[0].Instead == "") {
					t.Errorf("%s on %q: got %+v", name, p.vetoes, hits)
				}
			}
			expect(t, withPacks(t, pack.name), p.passes, "passes")
		}
	}
}

func TestPacksHideNoOtherVeto(t *testing.T) {
	all := withPacks(t, Packs()...)
	for _, s := range samples(t, "cases.txt") {
		if s.want != "passes" {
			expect(t, all, s.text, s.want)
		}
	}
}

func TestAnUnknownPackIsRefused(t *testing.T) {
	if _, err := (Scanner{}).WithPacks("Work", "worx"); err == nil || !strings.Contains(err.Error(), `"worx" is no pack; choose from work, history`) {
		t.Errorf("got %v", err)
	}
}

func TestTheFolderCounts(t *testing.T) {
	for _, c := range []struct{ dir, text, want string }{
		{"/", "rm -rf *", "remove-system"},
		{"/etc", `rm -rf "$PWD"`, "remove-system"},
		{"/home/dana/shop", "rm -rf ..", "remove-system"},
		{`C:\Users\dana`, "rm -rf ./*", "remove-system"},
		{`C:\Users\dana\shop`, "rm -rf ./*", "passes"},
		{"/home/dana", "cd build && rm -rf *", "passes"},
		{"/", `cd "$OUT" && rm -rf *`, "passes"},
		{"etc", "rm -rf *", "passes"},
	} {
		expect(t, Scanner{Dir: c.dir}, c.text, c.want)
	}
}
