package secret

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const (
	alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	hexadecimal  = "0123456789abcdef"
)

// drawn is the random part of a made-up credential, so that this file holds none.
func drawn(alphabet string, n int) string {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(out)
}

func TestEveryFormatIsFoundAndWithheld(t *testing.T) {
	mixed := func(n int) string { return drawn(alphanumeric, n) }
	tokens := map[string]string{
		"ghp_": mixed(36), "gho_": mixed(36), "ghu_": mixed(36), "ghs_": mixed(36), "ghr_": mixed(76), "github_pat_": mixed(82), "glpat-": mixed(20),
		"AKIA": drawn(alphanumeric[26:], 16), "AWS_SECRET_ACCESS_KEY: ": mixed(40), "aws_secret_access_key = ": mixed(40), "AccountKey=": mixed(86) + "==",
		"AIza": mixed(35), "xoxb-12-34-": mixed(24), "https://hooks.slack.com/services/T1/B2/": mixed(24), "sk_live_": mixed(24),
		"sk-ant-api03-": mixed(95), "sk-proj-": mixed(156), "sk-": mixed(48), "npm_": mixed(36), "pypi-AgE": mixed(150), "rubygems_": drawn(hexadecimal, 48),
		"dckr_pat_": mixed(27), "hf_": mixed(34), "SG.": mixed(22) + "." + mixed(43), "dop_v1_": drawn(hexadecimal, 64), "shpat_": drawn(hexadecimal, 32),
	}
	untried := map[string]bool{}
	for _, f := range formats() {
		untried[f.kind] = true
	}
	for prefix, value := range tokens {
		line := `use("` + prefix + value + `")`
		found := Tokens(line)
		if len(found) != 1 || Withhold(line) != `use("`+prefix+`[withheld]")` {
			t.Errorf("%s: found %v, and left %s", prefix, found, Withhold(line))
			continue
		}
		delete(untried, found[0].Kind)
	}
	if len(untried) > 0 {
		t.Errorf("no sample of %v", untried)
	}
}

func TestPlaceholdersAreNoTokens(t *testing.T) {
	for _, text := range []string{
		"ghp_" + strings.Repeat("x", 36), "ghp_" + alphanumeric[:36], "ghp_" + strings.Repeat("a1", 18), "AKIAIOSFODNN7EXAMPLE",
		"ghp_FakeToken" + drawn(alphanumeric, 27), "task-" + drawn(alphanumeric, 48), "ghp_" + drawn(alphanumeric, 20), `ghp_[A-Za-z0-9]{36} is the pattern`,
	} {
		if found := Tokens(text); found != nil {
			t.Errorf("%s: found %v", text, found)
		}
	}
}

func TestAPrivateKeyNeedsABody(t *testing.T) {
	const header = "-----BEGIN RSA PRIVATE KEY-----"
	body := drawn(alphanumeric, 64)
	for text, want := range map[string]int{
		header + "\n" + body: 1, header + `\n` + body: 1, `"` + header + `\n" +` + "\n\t\"" + body: 1,
		header + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n" + body: 1,
		header + "\n...\n-----END": 0, `if strings.HasPrefix(key, "` + header + `") {`: 0, "-----BEGIN PUBLIC KEY-----\n" + body: 0,
	} {
		if got := len(PrivateKeys(text)); got != want || want == 1 && strings.Contains(Withhold(text), body) {
			t.Errorf("%q: found %d, and left %q", text, got, Withhold(text))
		}
	}
}

func TestValues(t *testing.T) {
	value := drawn(alphanumeric, 16)
	for line, want := range map[string]string{
		"DB_PASSWORD=" + value: value, `export API_KEY = "` + value + `" # live`: value, "jwt_secret='hunter22'": "hunter22",
		"DATABASE_URL=postgres://shop:" + value + "@db/shop": value, "SMTP_PASS=SuperSecret99!": "SuperSecret99!",
		"DB_PASSWORD=": "", "DB_PASSWORD=changeme": "", "DB_PASSWORD=postgres": "", "API_KEY=<your key>": "", "API_KEY=your-api-key": "",
		"TOKEN=${CI_TOKEN}": "", "TOKEN_TTL=" + value: "", "NEXT_PUBLIC_API_KEY=" + value: "", "PRIVATE_KEY=./keys/app.pem": "",
		"DATABASE_URL=postgres://shop:password@db/shop": "", "BYPASS=" + value: "", "SECRET=op://vault/shop/key": "",
	} {
		got := ""
		for _, f := range Values(line) {
			got += line[f.Start:f.End]
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
	if code := "token = readToken(r)"; Withhold(code) != code {
		t.Errorf("code was withheld: %s", Withhold(code))
	}
}

func TestIsEnvFile(t *testing.T) {
	for file, want := range map[string]bool{
		".env": true, "api/.env.production": true, "deploy/prod.env": true, ".envrc": true,
		".env.example": false, ".env.local.sample": false, "example.env": false, ".env.test": false, "env.go": false, ".environment": false,
	} {
		if IsEnvFile(file) != want {
			t.Errorf("%s: want %v", file, want)
		}
	}
}

func FuzzWithhold(f *testing.F) {
	f.Add("A_TOKEN=ghp_" + drawn(alphanumeric, 36) + " -----BEGIN PRIVATE KEY-----\n" + drawn(alphanumeric, 64))
	f.Fuzz(func(t *testing.T, text string) {
		left := Withhold(text)
		for _, found := range Tokens(text) {
			if token := text[found.Start:found.End]; strings.Count(left, token) >= strings.Count(text, token) {
				t.Errorf("%q is left in %q", token, left)
			}
		}
	})
}
