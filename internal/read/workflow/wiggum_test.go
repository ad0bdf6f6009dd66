package workflow

import "testing"

func TestRunsWiggum(t *testing.T) {
	for step, want := range map[string]bool{
		"uses: acme/wiggum@v1":                         true,
		"uses: ./.github/actions/Wiggum":               true,
		"uses: docker://example.com/acme/wiggum:1":     true,
		"run: make && ./bin/wiggum check":              true,
		"run: A=1 timeout 60 wiggum gate ${{ env.A }}": true,
		"run: go run ./cmd/wiggum check":               true,
		"run: bash -ec 'wiggum check'":                 true,
		"run: echo \"$(wiggum brief)\"":                true,
		"run: [wiggum":                                 true,
		"uses: acme/wiggum-fork@v1":                    true,
		"uses: acme/our_wiggum@v1":                     true,
		"uses: acme/ralph-wiggum@v1":                   false,
		"uses: acme/labeler@feature/wiggum":            false,
		"uses: wiggum/labeler@v1":                      false,
		"run: echo wiggum":                             false,
		"run: go build ./cmd/wiggum":                   false,
		"run: make # wiggum check":                     false,
		"name: wiggum":                                 false,
	} {
		if got := (File{Workflow: Parse("jobs:\n  a:\n    steps:\n    - " + step + "\n")}).RunsWiggum(); got != want {
			t.Errorf("%s: got %v", step, got)
		}
	}
}
