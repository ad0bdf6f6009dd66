package source

import "github.com/wiggum/wiggum/internal/read/lazy"

var examplePath = lazy.Pattern(`(?i)(^|/)_?(examples?|samples?|demos?|playgrounds?)/|[._-](example|sample)(\.[^/.]+)?$`)

// IsExample reports whether the file only shows how something is used.
func IsExample(file string) bool { return examplePath().MatchString(file) }
