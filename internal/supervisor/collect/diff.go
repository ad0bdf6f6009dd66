package collect

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/patch"
	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/local"
	"github.com/wiggum/wiggum/rules"
)

const (
	// maxListed is where GitHub's list of changed files stops.
	maxListed = 3000
	// maxFetched bounds the files that are read whole for one pull request, at a request or two each.
	maxFetched = 150
	// maxMediaFetched is how many pictures and the like are opened before their names are believed.
	maxMediaFetched = 5
	emptyBlob       = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
)

// readFiles turns GitHub's list into diffs, and fetches both sides where it left a patch out.
func (co *Collector) readFiles(ctx context.Context, pull *Pull, changed []github.ChangedFile) (rules.Fact[[]rules.File], error) {
	files := make([]rules.File, len(changed))
	var omitted []*rules.File
	media := 0
	for i, change := range changed {
		var complete bool
		files[i], complete = fileOf(change)
		if !complete && change.Additions+change.Deletions == 0 && isMedia(change.Path) {
			media++
			complete, files[i].Binary = media > maxMediaFetched, true
		}
		if !complete {
			omitted = append(omitted, &files[i])
		}
	}
	fact := rules.Known(files)
	switch total := pull.Header.ChangedFiles; {
	case total > maxListed:
		fact.Sight, fact.Why = rules.Unknowable, fmt.Sprintf("GitHub lists only %d of the %d changed files, so the rest were not read.", len(files), total)
	case total != len(files):
		fact.Sight, fact.Why = rules.Unknown, fmt.Sprintf("GitHub listed %d changed files, and counts %d.", len(files), total)
	case len(omitted) > maxFetched:
		fact.Sight, fact.Why = rules.Unknowable, fmt.Sprintf("GitHub shows no diff for %d files, and only %d were read whole.", len(omitted), maxFetched)
	}
	_, err := parallel.Each(omitted[:min(len(omitted), maxFetched)], downloadsAtOnce, func(file *rules.File) (struct{}, error) {
		return struct{}{}, co.compareSides(ctx, pull, file)
	})
	if err != nil {
		return fact, err
	}
	return fact, co.readKinds(ctx, pull, changed, files)
}

// readKinds tells links and submodules from files. GitHub's list has no modes, so they cost a request,
// which is made only for a patch that could be one of theirs.
func (co *Collector) readKinds(ctx context.Context, pull *Pull, changed []github.ChangedFile, files []rules.File) error {
	var doubtful []string
	for _, change := range changed {
		if patch.MayBeSpecial(change.Patch) {
			doubtful = append(doubtful, change.Path)
		}
	}
	if len(doubtful) == 0 {
		return nil
	}
	modes, err := co.repo.Modes(ctx, pull.Header.Head.SHA, doubtful)
	for i := range files {
		patch.SetKind(&files[i], modes[files[i].Path])
	}
	return err
}

// fileOf reads a file's patch, and reports whether that tells all there is to know.
func fileOf(change github.ChangedFile) (file rules.File, complete bool) {
	file.Path = change.Path
	switch change.Status {
	case "added", "copied":
		file.Change = rules.Added
	case "removed":
		file.Change = rules.Removed
	case "renamed":
		file.Change, file.OldPath = rules.Renamed, change.OldPath
	}
	lines := change.Additions + change.Deletions
	switch {
	case change.Status == "copied": // Its patch is against another file.
		return file, false
	case change.Patch == "":
		nothingAdded := file.Change == rules.Renamed || file.Change == rules.Removed || (file.Change == rules.Added && change.SHA == emptyBlob)
		return file, lines == 0 && nothingAdded
	}
	hunks, err := patch.Hunks(change.Patch)
	for _, hunk := range hunks {
		for _, line := range hunk {
			if !diff.Line(line).Kept() {
				lines--
			}
		}
	}
	if err != nil || lines != 0 { // The patch is cut short.
		return file, false
	}
	file.Hunks = hunks
	return file, true
}

func isMedia(file string) bool {
	media := []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".pdf", ".woff", ".woff2", ".ttf", ".otf", ".mp3", ".mp4", ".webm", ".wav"}
	return slices.Contains(media, strings.ToLower(path.Ext(file)))
}

func (co *Collector) compareSides(ctx context.Context, pull *Pull, file *rules.File) error {
	read := func(exists bool, commit, path string) (patch.Side, error) {
		if !exists {
			return patch.Side{}, nil
		}
		data, err := co.source.File(ctx, commit, path, rules.MaxFileText)
		if errors.Is(err, github.ErrTooLarge) {
			return patch.Side{TooLarge: true}, nil
		}
		return patch.Side{Data: data}, err
	}
	after, err := read(file.Change != rules.Removed, pull.Header.Head.SHA, file.Path)
	if err != nil || (file.Binary && after.TooLarge) {
		return err
	}
	oldPath := file.Path
	if file.OldPath != "" {
		oldPath = file.OldPath
	}
	before, err := read(file.Change != rules.Added && !patch.IsBinary(after.Data), pull.mergeBase, oldPath)
	if err != nil {
		return err
	}
	file.Binary = false
	if !patch.Compare(file, before, after) {
		file.Unread = gitrepo.WhyUnread(file.Path)
	}
	return nil
}

// readTexts reads the whole files that the rules ask for, and the policy if the change touches it.
func (co *Collector) readTexts(ctx context.Context, pull *Pull) (err error) {
	facts := &pull.Facts
	facts.PolicyProblems, err = local.PolicyProblems(facts.Files.Value, policyReader(ctx, co.source, facts.HeadSHA), RemotePolicies(ctx, co.repo.Client))
	if err != nil {
		return err
	}
	facts.Parsed = change.NewCache()
	commitOf := map[bool]string{true: pull.mergeBase, false: facts.HeadSHA}
	var sources []rules.Source
	facts.Texts, sources, err = local.Unfold(rules.Wants(*facts, co.policy.Rules), func(folder string, base bool) ([]string, error) {
		return co.repo.FolderAt(ctx, commitOf[base], folder)
	})
	if err != nil {
		return err
	}
	var places []graphql.Place
	for _, source := range sources[:min(len(sources), maxFetched)] {
		places = append(places, graphql.Place{Commit: commitOf[source.Base], Path: source.Path})
	}
	co.source.WillRead(ctx, places)
	texts, err := parallel.Each(places, parallel.Wide, func(place graphql.Place) (rules.Fact[string], error) {
		data, err := co.source.File(ctx, place.Commit, place.Path, rules.MaxFileText)
		return local.TextFact(place.Path, data, err)
	})
	for i, source := range sources {
		facts.Texts[source] = rules.Fact[string]{Sight: rules.Unknowable, Why: fmt.Sprintf("More than %d files would have to be read whole.", maxFetched)}
		if i < len(texts) {
			facts.Texts[source] = texts[i]
		}
	}
	return err
}
