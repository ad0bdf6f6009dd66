package similar

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkRecall counts what is found among sentences that the word list and the exemplars were not fitted to.
func BenchmarkRecall(b *testing.B) {
	for label, sentences := range labelled(b, "unseen.txt") {
		found := 0
		for _, sentence := range sentences {
			if _, ok := Find(sentence); ok {
				found++
			}
		}
		b.ReportMetric(float64(found), label+"-found")
		b.ReportMetric(float64(len(sentences)), label)
	}
}

// BenchmarkCommitMessages counts the notes on the history of the clones that WIGGUM_CLONES lists, as PATH does.
func BenchmarkCommitMessages(b *testing.B) {
	clones := filepath.SplitList(os.Getenv("WIGGUM_CLONES"))
	if len(clones) == 0 {
		clones = []string{"."}
	}
	messages, notes := 0, 0
	for _, clone := range clones {
		log, err := exec.Command("git", "-C", clone, "log", "-z", "--format=%B").Output()
		if err != nil {
			b.Fatalf("reading the history of %s: %v", clone, err)
		}
		for message := range strings.SplitSeq(strings.TrimSuffix(string(log), "\x00"), "\x00") {
			messages++
			if match, ok := Find(message); ok {
				notes++
				b.Logf("%.2f %s", match.Score, strings.Split(message, "\n")[match.Line-1])
			}
		}
	}
	b.ReportMetric(float64(messages), "messages")
	b.ReportMetric(float64(notes), "notes")
}
