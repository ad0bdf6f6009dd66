//go:build unix

package action

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	released = "#!/bin/sh\necho released\n"
	// tinyModule stands in for wiggum's source, which takes long to build.
	tinyModule = "package main\n\nfunc main() { println(\"built\") }\n"
)

func tarball(t *testing.T) []byte {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	must(t, archive.WriteHeader(&tar.Header{Name: "wiggum", Mode: 0o755, Size: int64(len(released))}))
	_, err := archive.Write([]byte(released))
	must(t, errors.Join(err, archive.Close(), compressed.Close()))
	return out.Bytes()
}

func TestInstall(t *testing.T) {
	archive := tarball(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "gone") {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(archive) // A failed write shows as a failed download.
	}))
	defer server.Close()
	right, wrong := fmt.Sprintf("%x", sha256.Sum256(archive)), strings.Repeat("0", 64)
	entry := func(sum, name string) string { return sum + " " + server.URL + "/" + name + ".tar.gz\n" }

	for name, c := range map[string]struct{ release, says, program string }{
		"a verified release":             {entry(wrong, "w_linux_amd64") + entry(right, "w_darwin_arm64"), "verified", "released"},
		"a wrong checksum":               {entry(wrong, "w_darwin_arm64"), "::error", ""},
		"no release":                     {"", "from source", "built"},
		"another platform's":             {entry(right, "w_darwin_amd64"), "from source", "built"},
		"a private copy":                 {entry(right, "gone/carried_darwin_arm64"), "verified", "released"},
		"a carried archive that differs": {entry(wrong, "gone/carried_darwin_arm64"), "::error", ""},
		"a download that failed":         {entry(right, "gone_darwin_arm64"), "::warning", "built"},
	} {
		t.Run(name, func(t *testing.T) {
			source, temp := filepath.Join(t.TempDir(), "a folder"), t.TempDir()
			write(t, filepath.Join(source, "go.mod"), "module tiny\n\ngo 1.21\n")
			write(t, filepath.Join(source, "cmd/wiggum/main.go"), tinyModule)
			write(t, filepath.Join(source, "action/carried_darwin_arm64.tar.gz"), string(archive))
			if c.release != "" {
				write(t, filepath.Join(source, "action/release.txt"), c.release)
			}
			script := exec.Command("bash", "install.sh")
			script.Env = append(os.Environ(), "RUNNER_OS=macOS", "RUNNER_ARCH=ARM64", "RUNNER_TEMP="+temp, "GITHUB_ACTION_PATH="+source,
				"GITHUB_OUTPUT="+filepath.Join(temp, "output"), "GITHUB_PATH="+filepath.Join(temp, "path"),
				"no_proxy=127.0.0.1", "GOOS=plan9", "GOFLAGS=-mod=vendor")
			log, err := script.CombinedOutput()
			if (err != nil) != (c.program == "") || !strings.Contains(string(log), c.says) {
				t.Fatalf("error %v, want a log that says %q:\n%s", err, c.says, log)
			}
			if c.program == "" {
				if unpacked, _ := filepath.Glob(filepath.Join(temp, "*", "wiggum")); len(unpacked) > 0 {
					t.Errorf("it still installed %s", unpacked)
				}
				return
			}
			program := strings.TrimSpace(strings.TrimPrefix(read(t, filepath.Join(temp, "output")), "program="))
			said, err := exec.Command(program).CombinedOutput()
			if err != nil || string(said) != c.program+"\n" || read(t, filepath.Join(temp, "path")) != filepath.Dir(program)+"\n" {
				t.Errorf("%s said %q, %v; want %q, and its folder on the PATH", program, said, err, c.program)
			}
		})
	}
}
