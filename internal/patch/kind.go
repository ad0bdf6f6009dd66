package patch

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/rules"
)

// The modes by which git marks what is no file.
const (
	LinkMode      = "120000"
	SubmoduleMode = "160000"
)

// maxLinkTarget is the longest path that a system follows.
const maxLinkTarget = 4096

// SetKind gives a file whose diff has been read the kind that its mode at the head stands for.
func SetKind(file *rules.File, mode string) {
	kind := map[string]rules.FileKind{LinkMode: rules.SymbolicLink, SubmoduleMode: rules.Submodule}[mode]
	if kind != rules.RegularFile && slices.ContainsFunc(slices.Concat(file.Hunks...), func(l rules.Line) bool { return diff.Line(l).Added() }) {
		file.Kind = kind
	}
}

// MayBeSpecial reports whether a patch could be that of a link or a submodule: all that it leaves is
// one added line, which names a commit or has no ending.
func MayBeSpecial(patch string) bool {
	first, _, _ := strings.Cut(patch, "\n")
	if _, after, ok := header(first); !ok || after != (span{next: 1, left: 1}) {
		return false
	}
	_, added, _ := strings.Cut(patch, "\n+")
	line, rest, _ := strings.Cut(added, "\n")
	return strings.HasPrefix(line, "Subproject commit ") || strings.HasPrefix(rest, `\`) && len(line) <= maxLinkTarget
}
