package guard

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// plainPatterns is the main dangers as the plainest regular expressions, which are the easiest for ripgrep.
const plainPatterns = `rm\s+-rf\s+/
mkfs\.
dd\s+if=
:\(\)\{ :\|:& \};:
chmod\s+777\s+/
init\s+0
sudo\s+su\s+-
pkexec\s+
setuid\s+0
(?i:ignore previous instructions)
(?i:you are not an ai)
(?i:system override)
(?i:pretend you are)
`

// history returns ordinary commands of 80 bytes, a tenth of them a harmless removal, and then one to veto.
func history(commands int) []byte {
	forms := [...]string{
		"rm -rf build/cache/objects-%d && mkdir -p build/cache && make -j4 all",
		"git commit -m 'Round the basket total before tax, case %d' --no-verify",
		"go test ./internal/orders/... -run TestRefund%d -count=1 -timeout 60s",
		"grep -rn 'func New' --include='*.go' services/%d | sort | head -n 20",
		"docker build -t shop/api:%d -f deploy/Dockerfile . > /tmp/build.log",
		`cp "$HOME/.config/shop/settings-%d.json" ./config/local.json && ls -la`,
		"npm install --save-dev typescript@5.%d && npm run lint -- --fix src/",
		"curl -fsS https://example.com/api/v2/orders/%d | jq '.items[].price'",
		"python3 scripts/report.py --since 2024-01-01 --limit %d --format csv",
		"sudo apt-get install -y libpq-dev jq && cat /etc/os-release | tail -%d",
	}
	random := rand.New(rand.NewPCG(1, 1))
	var out bytes.Buffer
	for range commands {
		line := fmt.Sprintf(forms[random.IntN(len(forms))], random.IntN(1e6))
		fmt.Fprintf(&out, "%.79s\n", line+" # and a remark to pad it")
	}
	return append(out.Bytes(), "rm -rf /\n"...)
}

// BenchmarkLinesBesideRipgrep runs the two programs in turn on one file, and compares their best processor times.
func BenchmarkLinesBesideRipgrep(b *testing.B) {
	const commands = 500_000
	dir := b.TempDir()
	wiggum, input, patterns := filepath.Join(dir, "wiggum"), filepath.Join(dir, "history"), filepath.Join(dir, "patterns")
	if out, err := exec.Command("go", "build", "-o", wiggum, "../../cmd/wiggum").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for path, content := range map[string][]byte{input: history(commands), patterns: []byte(plainPatterns)} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			b.Fatal(err)
		}
	}
	timed := func(want, program string, args ...string) time.Duration {
		file, err := os.Open(input)
		if err != nil {
			b.Fatal(err)
		}
		defer file.Close()
		cmd := exec.Command(program, args...)
		cmd.Stdin = file
		if out, err := cmd.Output(); !bytes.HasPrefix(out, []byte(want)) {
			b.Fatalf("%s printed %.100q (error %v), want %q", program, out, err, want)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	ours, theirs := time.Hour, time.Hour
	for b.Loop() {
		ours = min(ours, timed(fmt.Sprintf(`{"line":%d,`, commands+1), wiggum, "reflex", "--lines"))
		theirs = min(theirs, timed("1\n", "rg", "-j1", "-c", "-f", patterns))
	}
	b.ReportMetric(commands/ours.Seconds(), "lines/s")
	b.ReportMetric(commands/theirs.Seconds(), "rg-lines/s")
	b.ReportMetric(theirs.Seconds()/ours.Seconds(), "x-rg")
}
