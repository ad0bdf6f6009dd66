package reflex

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkCommand(b *testing.B) {
	for _, c := range []sample{
		{"go test ./internal/orders/... -run TestRefund -count=1 -timeout 60s && git status", "clean"},
		{"apt-get update && apt-get install -y curl jq && rm -rf /var/lib/apt/lists/*", "parsed"},
		{`sudo env LANG=C sh -c 'cd / && r""m -fr *'`, "vetoed"},
	} {
		b.Run(c.want, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := (Scanner{}).Scan(c.text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkGrowth shows that time is linear: each shape keeps its MB/s at ten times the size.
func BenchmarkGrowth(b *testing.B) {
	for _, c := range []sample{
		{"rm -rf /tmp/a\n", "script"},
		{"rm /a && ", "chain"},
		{"rm / ", "arguments"},
		{"x rm sh sudo / ", "guesses"},
		{nest("$(", "rm /a", ")", 100) + "\n", "nested"},
		{"fi ' rm /a (\n", "invalid"},
		{"cat <<A $(rm /a)\n", "unclosed"},
		{"ignore all all all previous. instructions ", "phrases"},
	} {
		for _, size := range []int{100 << 10, 1000 << 10} {
			text := strings.Repeat(c.text, size/len(c.text))
			b.Run(fmt.Sprintf("%s/%dKB", c.want, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					_, _ = Scanner{}.Scan(text) // A refusal must be as quick as an answer.
				}
			})
		}
	}
}
