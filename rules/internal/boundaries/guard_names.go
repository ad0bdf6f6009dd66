package boundaries

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
)

const credential = `(auth[nz]?|authentication|authorization|authenticated|login|logged_?in|signed_?in|user|admin|staff|superuser|permissions?|roles?|scopes?|jwt|token|api_?key|session)`

const injectedUser = `(?:Current|Auth|Authed|Authenticated)(?:Active|Admin|Super)?[uU]ser(?:Dep)?`

var (
	// guardHints holds words of which every guard and opener has one.
	guardHints = strings.Fields("auth login logged signed user admin staff permi role scope jwt token api_key apikey session secured granted protect deny anonymous allowany public private")
	// guardName matches a guard's whole name. Some are everyday words, so it is tried only where a guard can stand.
	guardName = lazy.Pattern(`^(?:(?i:\w*` + credential + `_?(member_?)?(required(mixin)?|accepted|only|middleware|guard)` +
		`|(requires?|ensure|verify|check|must|with|needs?)_?(is_?|has_?|valid_?)?` + credential + `|is_?(authenticated|logged_?in|admin|granted|authorized)\w*` +
		`|authenticate\w*|(pre|post)?authorized?(_\w+)?|(basic|jwt|bearer|token)?_?auth|user_?passes_?test(mixin)?|get_current_(\w+_)?(super)?user|protect)` +
		`|Secured|RolesAllowed|Roles|DenyAll)$`)
	// sessionPlumbing matches names of that shape that only load a session.
	sessionPlumbing = lazy.Pattern(`(?i)^(session_?middleware|with_?(session|user|scopes?|token)|user_?middleware)$`)
	// guardedBase matches the guards that a route is built on, or is given by a parameter's type.
	guardedBase = lazy.Pattern(`\b(?:protected|authed|authenticated|admin|private)Procedure\b|:\s*` + injectedUser + `\b`)
	// name matches one that is applied or passed, and not a keyword argument or the start of a dotted name.
	name = lazy.Pattern(`\w+(?:\s*[.=])?`)
	// blanket matches the statements that guard all of a class, a router or a file.
	blanket = lazy.Pattern(`^(?:(?:prepend_)?before_(?:action|filter)\b|(?:permission_classes|decorators)\s*[:=]|[\w.]+\.(?:[uU]se|addHook)\(|\w+\s*=\s*(?:APIRouter|FastAPI)\(|\w+\s*:?=\s*\w+\.Group\()` +
		`|\.(?:authenticated|RequireAuthorization)\(`)
	// declaredGuard matches the part of a declaration that may be one: a base class, or an injected dependency.
	declaredGuard = lazy.Pattern(`\b\w+Mixin\b|\b(?:Depends|Security)\([\w.]+`)
	// injectedGuard matches a parameter of a Python view whose type stands for a dependency.
	injectedGuard = lazy.Pattern(`:\s*(?:` + injectedUser + `|\w*(?:User|Auth|Admin)Dep)\s*[,)]`)
	// soleArgument matches a route's only argument after its path, which is the handler whatever it is called.
	soleArgument    = lazy.Pattern(`(?i)\b(?:get|post|put|patch|delete)\(\s*"_*"\s*,\s*([\w.]+)\s*\)`)
	namedMiddleware = lazy.Pattern(`middleware\(\s*\[?\s*(?:['"][\w:]+['"],\s*)*['"]auth\b`)
	handlerStart    = lazy.Pattern(`=>|\bfunc(?:tion)?\s*\(`)
	endsInOptions   = lazy.Pattern(`\}\s*\);?\s*$`)
	wrapping        = lazy.Pattern(`(\w+)\((?:[^()]*\)\()?([\w.]+)(?:\.as_view\()?[,)]`)
	// opener matches what exempts something from the guards around it.
	opener = lazy.Pattern(`\b(?:AllowAnonymous|[pP]ermitAll|AllowAny|login_not_required|allow_unauthenticated_access)\b|^@Public\b` +
		`|^skip_before_(?:action|filter)\W+(?:authenticate|authorize|require_(?:login|user|admin|auth))\w*`)
	// globalGuard matches what may guard a whole application from another file.
	globalGuard = lazy.Pattern(`LoginRequiredMiddleware|FallbackPolicy|AuthorizeFilter|useGlobalGuards|APP_GUARD|DEFAULT_PERMISSION_CLASSES|\.authenticated\(|RequireAuthorization\(|\.before_(app_)?request\b`)
	// guardLike matches a name that may stand in a guard's place, and checkLike one that may check in a body.
	guardLike = lazy.Pattern(`(?i)auth($|[^o]|ori[sz])|log(ged_?)?in|signed_?in|permi|role|admin|staff|guard|secur|protect|restrict|access|scope|token|jwt|member|owner|polic|_only$|_required$|current\w*user|userdep$`)
	checkLike = lazy.Pattern(`(?i)authenticat|authori[sz]|logged_?in|signed_?in|(has|check|require|ensure|verify)_?(perm|role|auth|login|user|token)|forbidden|permissiondenied`)
)

// mayBeGuard reports, generously, whether a name may have taken a guard's place.
func mayBeGuard(name string) bool {
	return guardLike().MatchString(name) || strings.HasSuffix(name, "Procedure") && name != "publicProcedure" && name != "baseProcedure"
}

func guardsIn(masked string) []string {
	var guards []string
	for _, base := range guardedBase().FindAllString(masked, -1) {
		guards = append(guards, strings.TrimLeft(base, ": "))
	}
	for _, word := range name().FindAllString(masked, -1) {
		if guardName().MatchString(word) && !sessionPlumbing().MatchString(word) {
			guards = append(guards, word)
		}
	}
	return guards
}

// mayGuard returns the stretches of a part in which a guard can stand.
func mayGuard(part *source.Part) []source.CodeLine {
	places := slices.Clone(part.Annotations)
	if head := part.Head; part.IsRoute {
		if at := handlerStart().FindStringIndex(head.Masked); at != nil && !strings.Contains(head.Masked, "RequireAuthorization") {
			head.Code, head.Masked = head.Code[:at[0]], head.Masked[:at[0]]
		}
		if at := soleArgument().FindStringSubmatchIndex(head.Masked); at != nil {
			head.Code, head.Masked = head.Code[:at[2]]+head.Code[at[3]:], head.Masked[:at[2]]+head.Masked[at[3]:]
		}
		// With options and no handler, it is a client's request.
		if !endsInOptions().MatchString(head.Masked) {
			places = append(places, head)
		}
	} else {
		declarations := declaredGuard().FindAllString(head.Masked, -1)
		if len(part.Annotations) > 0 && strings.Contains(head.Masked, "def ") {
			declarations = append(declarations, injectedGuard().FindAllString(head.Masked, -1)...)
		}
		for _, declared := range declarations {
			places = append(places, source.CodeLine{Number: head.Number, Code: declared, Masked: declared})
		}
	}
	for _, statement := range part.Body {
		if blanket().MatchString(statement.Masked) || strings.HasPrefix(statement.Masked, "skip_before_") || strings.HasPrefix(statement.Masked, "allow_unauth") {
			places = append(places, statement)
		}
	}
	return places
}

// protection names a part's guards, and what exempts it from others.
func protection(part *source.Part) (guards, openers []string) {
	for _, place := range mayGuard(part) {
		// One chain of calls may open a few paths and guard the rest.
		if opens := opener().FindString(place.Code); opens != "" && !strings.Contains(place.Masked, ".authenticated(") {
			openers = append(openers, opens)
			continue
		}
		if guards = append(guards, guardsIn(place.Masked)...); namedMiddleware().MatchString(place.Code) {
			guards = append(guards, "auth")
		}
	}
	return guards, openers
}
