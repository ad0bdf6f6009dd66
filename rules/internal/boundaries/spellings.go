package boundaries

import (
	"regexp"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// The parts of a setting, in any language or format.
const (
	is  = `["'\]]{0,2}\s*(?:=>|[:=(,]|\s)\s*["']?`
	on  = is + `(?:(?:[\w.]+\()?true|yes)\b`
	off = is + `(?:(?:[\w.]+\()?false|no|off|0L?)\b`
)

var spellings = sync.OnceValue(func() []spelling {
	certificates := risk{"turns certificate checks off", "Trust the right authority instead"}
	ingress := risk{"lets traffic in from every address", "Name the addresses that need it"}
	privileged := risk{"makes a container privileged, which gives it the host", "Grant only the capabilities that it needs"}
	everyAction := risk{"allows every action", "List the actions that are needed"}
	install := risk{"runs code wherever the package is installed", "Make it a command that is run by name"}
	return []spelling{
		certificates.spelt("verify", `(?i)(?:insecure[_-]?skip[_-]?(?:tls[_-]?)?verify|skip[_-]?(?:tls|ssl)[_-]?verify|tls[_-]?skip[_-]?verify)`+on),
		certificates.spelt("verify ssl", `\b(?:verify|ssl)["'\]]{0,2}\s*(?:=>|[:=])\s*(?:False|false)\b`).only(isVerifySwitch),
		certificates.spelt("verify valid hostname unauthorized strict",
			`(?i)(?:verify[_-]?(?:ssl|tls|certs?|peer|host(?:name)?)|(?:ssl|tls)[_-]?verify|validate_certs?|check_hostname|reject_?unauthorized|strict[_-]?ssl)`+off).unless(negatedSwitch),
		certificates.spelt("verify", `(?i)\b(?:GIT_SSL_NO_VERIFY`+is+`(?:1|true)|PYTHONHTTPSVERIFY`+off+`)`),
		certificates.spelt("_none unverified", `(?:[^=!<>\s]\s*[=:(,]|=>)\s*[\w.:]*(?:\bCERT_NONE|VERIFY_NONE|:verify_none)\b|\b_create_unverified_context\b`).unless(modeNames),
		certificates.spelt("cert_reqs", `(?i)cert_reqs(?:=|["']?:\s*)["'](?:cert_)?none\b`),
		certificates.spelt("cert_reqs", `\bssl_cert_reqs=None\b`).only(func(p place) bool { return !p.nearly(definition(), 0) && !p.opensWith(definition()) }),
		certificates.spelt("invalid", `(?i)allow_?invalid_?cert(?:ificate)?s`+on),
		certificates.spelt("trust ignore", `(?i)(?:trust_?server_?certificate|ignore_?https_?errors)`+on).only(func(p place) bool {
			return p.isProgram && !strings.Contains(p.path, ".config.") // In settings they mostly serve a developer's own machine.
		}),
		certificates.spelt("-verify", `[?&](?:tls=skip-verify|sslmode=no-verify)\b`).quoted(),
		certificates.spelt("withoutverifying", `\bwithoutVerifying\(\)`),
		certificates.spelt("accept_invalid verifymode", `\b(?:danger_)?accept_invalid_(?:certs|hostnames)\(true\)|\bSslVerifyMode::NONE\b`),
		certificates.spelt("verifier trust", `\b(?:NoopHostnameVerifier\s*[.(]\w*|ALLOW_ALL_HOSTNAME_VERIFIER|InsecureTrustManagerFactory\.INSTANCE|TrustAllStrategy\s*[.(]\w*)`+
			`|(?:[hH]ostnameVerifier|loadTrustMaterial)\s*[({=].{0,60}->\s*true\b|\bsetTrustAll\(true\)`),
		certificates.spelt("trusted", `\bcheckServerTrusted\b`).goingOn(`\s*\([^)]*\)[\w\s,.]*(?:\{\s*\}|=\s*Unit)`),
		certificates.spelt("certificate", `\bDangerousAcceptAnyServerCertificateValidator\b`),
		certificates.spelt("certificate", `\w*Certificate\w*Callback\b`).goingOn(`\s*\+?=[^;]{0,160}(?:=>|return)\s*\{?\s*(?:\$|return\s+)?true\b`),
		certificates.spelt("checkserveridentity", `\bcheckServerIdentity\s*:\s*\([^)]*\)\s*=>\s*(?:undefined|null|\{\s*\})`),
		certificates.spelt("curl", `\bcurl(?:\s+[^\s|;&]+)*?\s+(?:--insecure|-[fsSLvOiI]*k[fsSLvoOiI]*)(?:\s|$)`).only(leavesTheMachine),
		certificates.spelt("certificate", `--no-check-certificate\b|-SkipCertificateCheck\b`).only(leavesTheMachine),
		certificates.spelt("--insecure-skip --trusted-host", `--insecure-skip-tls-verify(?:\s|$)|\bpip3? .*--trusted-host\b`).only(leavesTheMachine),
		ingress.spelt("0.0/0 ::/0", `\b0\.0\.0\.0/0\b|(?:^|[\s"'\[])::/0\b`).quoted().only(letsIn),
		ingress.spelt("anyipv any_ipv", `(?i)\b(?:add_?ingress_?rule\(.{0,40}any_?ipv[46]|allow_?from_?any_?ipv4)`),
		privileged.spelt("privileged", `(?i)\bprivileged(?:_?mode)?`+on).only(isAboutContainers),
		privileged.spelt("--privileged", `--privileged(?:=true)?(?:$|[^\w=-])`).quoted().only(startsContainer),
		everyAction.spelt("action", `(?i)\bactions?\\?["']?\s*[:=]\s*\[?\s*(?:\\?["'][\w:*]+\\?["'],\s*)*\\?["']\*(?::\*)?\\?["']`).quoted().only(allows),
		everyAction.spelt(`*" *'`, `^\s*(?:- +)?["']\*(?::\*)?["'],?\s*$`).quoted().only(func(p place) bool { return p.opensWith(actionsKey()) && allows(p) }),
		install.spelt("install", `["']install["']\s*:\s*[A-Za-z_]\w*`).only(func(p place) bool {
			return strings.HasSuffix("/"+p.path, "/setup.py") && p.nearly(commandClasses(), 5)
		}),
	}
})

func (r risk) spelt(hints, expr string) spelling {
	return spelling{risk: r, hints: strings.Fields(hints), pattern: lazy.Pattern(expr)}
}

func (s spelling) only(where func(place) bool) spelling {
	s.where = where
	return s
}

// unless leaves out a line that has a pattern.
func (s spelling) unless(pattern func() *regexp.Regexp) spelling {
	return s.only(func(p place) bool { return !p.nearly(pattern(), 0) })
}

// goingOn asks for what follows the pattern, which a formatter may have put on the next lines.
func (s spelling) goingOn(expr string) spelling {
	rest := lazy.Pattern("^" + expr)
	return s.only(func(p place) bool { return rest().MatchString(p.after(s.pattern())) })
}

func (s spelling) quoted() spelling {
	s.inStrings = true
	return s
}

var (
	webClient = lazy.Pattern(`(?i)\b(requests|httpx|urllib3?|aiohttp|boto3|hvac|guzzle\w*|faraday|httparty|ssl|tls|https)\b|\.(get|post|put|request)\(\s*\w*url|session\.verify|new Client\(\[`)
	// negatedSwitch matches a name for which false is the safe value.
	negatedSwitch = lazy.Pattern(`(?i)(skip|disable|ignore|\bno|_no)[_-]?((ssl|tls|cert)[_-]?)?(verify|validate|check_host|strict)`)
	modeNames     = lazy.Pattern(`(?i)["']none["']\s*(:|=>)`)
	definition    = lazy.Pattern(`^\s*(async )?def `)
	// noRule matches a range that is compared with, and the one that WireGuard routes to a peer.
	noRule         = lazy.Pattern(`([=!]=\s*|\b(contains|includes)\(([^()]*,\s*)?)["'](0\.0\.0\.0|::)/0|/0["']\s*([=!]=|(not )?in\b)|^\s*AllowedIPs\s*=`)
	sslSwitch      = lazy.Pattern(`\bssl["']?\s*[:=]`)
	aiohttp        = lazy.Pattern(`\baiohttp\b`)
	ownMachine     = lazy.Pattern(`://(localhost|127\.0\.0\.1|\[::1\])[:/\s"']`)
	inbound        = lazy.Pattern(`(?i)ingress|inbound|source[_-]?(range|address|cidr)|allowed|authori[sz]ed_?networks|(allow|white)_?list|\bfrom:`)
	notInbound     = lazy.Pattern(`(?i)egress|outbound|destination|route|gateway|\bdeny\b|\bto:|allowedips|\b(drop|reject)\b`)
	denyRule       = lazy.Pattern(`(?im)^[\s-]*["']?(\w*action|access)["']?\s*[:=]\s*["']?deny\b|^\s*deny\s*\{`)
	containers     = lazy.Pattern(`(?i)container|docker|podman|security_?context|\bpods?\b|codebuild`)
	containerStart = lazy.Pattern(`\b(run|create|exec|options|runArgs)\b`)
	caseLabel      = lazy.Pattern(`^\s*-[\w|-]+\)`)
	actionsKey     = lazy.Pattern(`(?i)\bactions?["']?\s*[:=]`)
	accessPolicy   = lazy.Pattern(`(?i)\beffect\b|statement|\biam\b|polic(y|ies)`)
	allowing       = lazy.Pattern(`(?i)effect\W+(\w+\.)*allow`)
	denying        = lazy.Pattern(`(?i)effect\W+(\w+\.)*deny`)
	commandClasses = lazy.Pattern(`\bcmdclass\b`)
)

// isVerifySwitch tells an HTTP client's `verify`, and aiohttp's `ssl`, from the many other things of those names.
func isVerifySwitch(p place) bool {
	if p.nearly(negatedSwitch(), 0) {
		return false
	}
	if p.nearly(sslSwitch(), 0) && !strings.Contains(p.lines[p.index].Code, "verify") {
		return p.mentions(aiohttp())
	}
	return p.mentions(webClient())
}

func leavesTheMachine(p place) bool { return !ownMachine().MatchString(p.lines[p.index].Code + " ") }

// letsIn takes a range for a source unless something says otherwise, but in a program, where it is mostly a value to compare with.
func letsIn(p place) bool {
	if p.nearly(noRule(), 0) {
		return false
	}
	for context := range p.context() {
		if denyRule().MatchString(context) {
			return false
		}
	}
	in, decided := p.leans(inbound(), notInbound())
	return in || !decided && !p.isProgram
}

func isAboutContainers(p place) bool { return !p.isProgram || p.mentions(containers()) }

func startsContainer(p place) bool {
	return !p.nearly(caseLabel(), 0) && (!p.isProgram || p.nearly(containerStart(), 3))
}

func allows(p place) bool {
	allowed, decided := p.leans(allowing(), denying())
	return allowed || !decided && (p.mentions(accessPolicy()) || strings.Contains(p.lines[p.index].Code, "Action"))
}
