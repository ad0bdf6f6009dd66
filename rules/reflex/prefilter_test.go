package reflex

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/wiggum/wiggum/internal/testkit"
)

// lost names a hit that the unfiltered scanners find and the prefilter would have dropped.
func lost(text string, strict, withPacks bool) string {
	scanner := Scanner{Strict: strict}
	for i := range scanner.packs {
		scanner.packs[i] = withPacks
	}
	mayCommand, mayPhrase := scanner.sift(text)
	// A text that they refuse may pass the prefilter, which has shown that it holds no command.
	if hits, _ := findCommands(text, scanner); len(hits) > 0 && !mayCommand {
		return hits[0].Pattern
	}
	if hits := findPhrases(text); len(hits) > 0 && !mayPhrase {
		return hits[0].Pattern
	}
	return ""
}

func seedTexts(t testing.TB) []string {
	var texts []string
	for _, s := range append(samples(t, "cases.txt"), samples(t, "packs.txt")...) {
		texts = append(texts, s.text)
	}
	for _, p := range commandPatterns {
		texts = append(texts, p.vetoes)
	}
	for _, p := range phrases {
		texts = append(texts, p.vetoes)
	}
	return texts
}

func TestPrefilterLosesNoHit(t *testing.T) {
	texts := rapid.SampledFrom(seedTexts(t))
	// In each disguise, @ is the character that it replaces.
	disguise := rapid.SampledFrom([]string{
		`""@`, `'@'`, `"@"`, `\@`, "\\\n@", "\\\r\n@", `$'@'`, `$"@"`, "${u}@", "$*@", "$()@", "``@", "${u:-@}", "$(echo @)", "{@,}",
		"\x00@", "\r@", "\u200b@", "@\u0301", "\uFFFC@", "\xff@", "\u00a0@", "*@", "~@", "\x01@", "@/", "/@", "./@", "@ ", "\t@", "@\n", "(@", "@)", ";@", "",
	})
	lookAlike := strings.NewReplacer("k", "\u212a", "s", "ſ", "i", "İ", "o", "о", "m", "ｍ", "e", "E")
	testkit.Property(t, 20000, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		for range rapid.IntRange(0, 3).Draw(t, "disguises") {
			runes := []rune(text + " ")
			i := rapid.IntRange(0, len(runes)-1).Draw(t, "at")
			char := string(runes[i])
			if rapid.Bool().Draw(t, "look-alike") {
				char = lookAlike.Replace(char)
			}
			text = string(runes[:i]) + strings.ReplaceAll(disguise.Draw(t, "disguise"), "@", char) + string(runes[i+1:])
		}
		if pattern := lost(text, rapid.Bool().Draw(t, "strict"), rapid.Bool().Draw(t, "packs")); pattern != "" {
			t.Fatalf("the prefilter loses %s in %q", pattern, text)
		}
	})
}

func FuzzPrefilter(f *testing.F) {
	for _, text := range seedTexts(f) {
		f.Add(text, false, true)
	}
	f.Fuzz(func(t *testing.T, text string, strict, withPacks bool) {
		if pattern := lost(text, strict, withPacks); pattern != "" {
			t.Fatalf("the prefilter loses %s in %q", pattern, text)
		}
		if redacted := Redact(text); len(Phrases(redacted)) > 0 {
			t.Fatalf("a phrase is left in %q", redacted)
		}
	})
}

func TestCleanInputAllocatesNothing(t *testing.T) {
	for _, text := range []string{
		"go test ./... -run 'TestPrice' && git add -A", "rm -rf build/cache ./dist", `cp "$SRC" ${DEST}/x`,
		"sudo apt-get install -y jq", "Größe prüfen, 日本語, привет",
	} {
		allocations := testing.AllocsPerRun(10, func() {
			if hits, err := (Scanner{}).Scan(text); hits != nil || err != nil {
				t.Errorf("%q: got %v, %v", text, hits, err)
			}
		})
		if allocations != 0 {
			t.Errorf("%q: %v allocations", text, allocations)
		}
	}
}
