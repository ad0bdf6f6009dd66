package patch

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/rules"
)

func TestHunks(t *testing.T) {
	got, err := Hunks("@@ -1,3 +1,3 @@ func a()\n \uFEFFone\r\n\n--- two\n+++ three\n@@ -9 +9 @@\n-four\n\\ No newline at end of file\n+@@ five")
	want := []rules.Hunk{
		{{Old: 1, New: 1, Text: "one"}, {Old: 2, New: 2}, {Old: 3, Text: "-- two"}, {New: 3, Text: "++ three"}},
		{{Old: 9, Text: "four"}, {New: 9, Text: "@@ five"}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAPatchThatDoesNotAddUpIsRefused(t *testing.T) {
	for _, patch := range []string{
		"+one", "@@ -0,0 +1,2 @@\n+one\n", "@@ -0,0 +1 @@\n+one\n+two", "@@ -1 +1 @@\n+one\n+two", "@@ -1 +1 @@\n?one",
		"@@ -0,1 +1 @@\n one", "@@ -1,-1 +1 @@\n+one", "@@ -1,0 +1,0 @@", "@@ -1,99999999999999999999 +1 @@",
	} {
		if hunks, err := Hunks(patch); err == nil {
			t.Errorf("%q reads as %v", patch, hunks)
		}
	}
}

func TestBetweenGivesThreeLinesOfContext(t *testing.T) {
	got := Between([]byte("a\nb\nc\nd\ne\n"), []byte("\xFF\xFEa\x00\n\x00b\x00\n\x00c\x00\n\x00d\x00\n\x00f\x00\n\x00"))
	want := []rules.Hunk{{{Old: 2, New: 2, Text: "b"}, {Old: 3, New: 3, Text: "c"}, {Old: 4, New: 4, Text: "d"}, {Old: 5, Text: "e"}, {New: 5, Text: "f"}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestIsBinary(t *testing.T) {
	for content, want := range map[string]bool{
		"": false, "caf\xE9": false, "\xFF\xFEa\x00": false, "a\x00b\x00": false, "#!/bin/sh\n\x00": false,
		"\x7fELF\x00": true, "\xFF\xFE\x00\x00\x00\x00": true,
	} {
		if IsBinary([]byte(content)) != want {
			t.Errorf("%q: want %t", content, want)
		}
	}
}

func FuzzHunks(f *testing.F) {
	f.Add("@@ -1,2 +1,2 @@\n a\n-b\n+c\n")
	f.Fuzz(func(t *testing.T, patch string) {
		hunks, err := Hunks(patch)
		if err != nil {
			return
		}
		added := 0
		for _, line := range slices.Concat(hunks...) {
			if line.Old == 0 {
				added++
			}
		}
		if want := strings.Count(patch, "\n+"); added != want {
			t.Errorf("%d added lines, want %d", added, want)
		}
	})
}

// FuzzBetween demands that the lines which a diff leaves alone are the same on both sides.
func FuzzBetween(f *testing.F) {
	f.Add("a\nb\nc\n", "a\n+++ b\nc")
	f.Add("", "\n\\")
	f.Fuzz(func(t *testing.T, before, after string) {
		before, after = "top\n"+before, "top\n"+after
		old, now := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
		for _, line := range slices.Concat(Between([]byte(before), []byte(after))...) {
			if line.New == 0 {
				old[line.Old-1] = ""
			} else if line.Old == 0 {
				now[line.New-1] = ""
			}
		}
		if a, b := strings.Join(old, ""), strings.Join(now, ""); a != b {
			t.Errorf("kept %q and %q", a, b)
		}
	})
}

// BenchmarkBetween compares files in which every second line differs.
func BenchmarkBetween(b *testing.B) {
	for _, megabytes := range []int{1, 10} {
		var before, after []byte
		for i := 0; len(before) < megabytes<<20; i++ {
			before, after = fmt.Appendf(before, "%039d\n", i), fmt.Appendf(after, "%039d\n", i*(1-2*(i%2)))
		}
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			for b.Loop() {
				Between(before, after)
			}
		})
	}
}
