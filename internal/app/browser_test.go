package app

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var screenshots = flag.String("screenshots", "", "save what the browser shows in this `folder`")

// browser drives headless Chromium through its debugging pipe.
type browser struct {
	*scene
	requests *os.File
	answers  *bufio.Reader
	session  string
	sent     int
}

func (s *scene) browser() *browser {
	program, err := exec.LookPath(cmp.Or(os.Getenv("WIGGUM_TEST_CHROMIUM"), "chromium"))
	if err != nil {
		s.notRun("to test the page, install chromium, or set WIGGUM_TEST_CHROMIUM to its path")
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--window-size=900,850", "--remote-debugging-pipe", "--user-data-dir=" + s.TempDir(),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // As root it does not start otherwise.
	}
	in, requests, err := os.Pipe()
	s.must(err)
	answers, out, err := os.Pipe()
	s.must(err)
	process := exec.Command(program, args...)
	// Its helpers inherit the buffer's pipe, so Wait also waits for them to let go of the profile.
	process.ExtraFiles, process.Stderr = []*os.File{in, out}, new(lockedBuffer)
	s.must(process.Start())
	in.Close()
	out.Close()
	s.Cleanup(func() {
		requests.Close() // This ends it.
		defer answers.Close()
		s.must(process.Wait())
	})
	return &browser{scene: s, requests: requests, answers: bufio.NewReader(answers)}
}

// reply holds the results of the few methods that are used.
type reply struct {
	TargetID, SessionID string
	Result              struct{ Value string }
	Data                []byte
}

func (b *browser) call(method, params string) reply {
	b.sent++
	_, err := fmt.Fprintf(b.requests, `{"id":%d,"sessionId":%q,"method":%q,"params":%s}`+"\x00", b.sent, b.session, method, params)
	b.must(err)
	for {
		message, err := b.answers.ReadBytes(0)
		b.must(err)
		var answer struct {
			ID     int
			Result reply
		}
		if b.must(json.Unmarshal(message[:len(message)-1], &answer)); answer.ID == b.sent {
			return answer.Result
		}
	}
}

func (b *browser) open(address string) {
	tab := b.call("Target.createTarget", fmt.Sprintf(`{"url":%q}`, address)).TargetID
	b.session = b.call("Target.attachToTarget", fmt.Sprintf(`{"targetId":%q,"flatten":true}`, tab)).SessionID
}

// evaluate returns a script's text, which is empty between two pages.
func (b *browser) evaluate(script string) string {
	return b.call("Runtime.evaluate", fmt.Sprintf(`{"expression":%q}`, script)).Result.Value
}

func (b *browser) await(text, name string) {
	b.Helper()
	b.eventually("a page with "+text, func() bool {
		return strings.Contains(b.evaluate(`document.readyState == "complete" ? document.body.innerText : ""`), text)
	})
	if *screenshots != "" {
		b.must(os.WriteFile(filepath.Join(*screenshots, name+".png"), b.call("Page.captureScreenshot", "{}").Data, 0o644))
	}
}
