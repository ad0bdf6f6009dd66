package source

import "github.com/wiggum/wiggum/internal/read/lazy"

var (
	examplePath = lazy.Pattern(`(?i)(^|/)_?(examples?|samples?|demos?|playgrounds?)/|[._-](example|sample)(\.[^/.]+)?$`)
	// jvmPackage matches folders that only spell a package, as in com/example/demo.
	jvmPackage = lazy.Pattern(`(^|/)(com|org|main/(java|kotlin))/.*/`)
)

// IsExample reports whether the file only shows how something is used.
func IsExample(file string) bool {
	return examplePath().MatchString(file) && examplePath().MatchString(jvmPackage().ReplaceAllLiteralString(file, "/"))
}
