package testenforcer

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

func (en *enforcer) checkCommits() ([]policy.Finding, error) {
	if en.e.Script == nil {
		return nil, nil
	}
	script, err := en.env.Read(en.ctx, en.e.Script)
	for _, c := range script.Commands {
		call := en.Call(c)
		if call.Sub != "commit" || call.Checkout == nil || call.OnlyLooks() || call.Checkout.IsMerging() || call.Checkout.CommonDir != en.env.Repo.CommonDir {
			continue
		}
		if untested := en.untested(call); len(untested) > 0 {
			names := make([]string, len(untested))
			for i, f := range untested {
				names[i] = f.name
			}
			return []policy.Finding{untestedCommit.Findingf("This commit changes %s, but no related test. Add or update one, such as %s, and stage it too; %s shows what is staged.",
				text.List(names), untested[0].suggestedTest(), shell.Suggest("git", "status", "--short"))}, err
		}
	}
	return nil, err
}

func (en *enforcer) untested(call gitcall.Call) []file {
	var sources, tests []file
	count := func(diff git.Diff, needsTest bool) {
		switch f := en.classify(diff.Path, call.Checkout.Root); {
		case diff.IsDeleted:
		case f.role == test && (hasCode(diff.Added) || hasCode(diff.Removed) && hasCode(smallfile.Text(f.abs))):
			tests = append(tests, f)
		case f.role == source && needsTest && hasCode(diff.Added+diff.Removed) && !isGenerated(smallfile.Text(f.abs)) && !touchesInlineTests(diff):
			sources = append(sources, f)
		}
	}
	records := call.Records()
	var deleted []string
	for _, record := range records {
		if record.IsDeleted {
			deleted = append(deleted, record.Removed)
		}
	}
	for _, record := range records {
		// A file that is moved and staged in one call is not yet a rename to git.
		count(record.Diff, !record.IsNew || !slices.Contains(deleted, strings.TrimSuffix(record.Added, "\n")+"\n"))
	}
	for _, abs := range call.Command.NewFiles() { // A test that this same call writes and stages.
		if call.Checkout.Selects(call.Checkout.Before(call.Command).Staging, git.Change{Path: abs, Index: '?'}) {
			count(git.Diff{Path: abs, Added: call.Command.Written(abs)}, true)
		}
	}
	if call.Has("--amend") && call.Checkout.Ask("rev-parse", "--verify", "--quiet", "HEAD^") != "" {
		for _, diff := range call.Checkout.Diffs("HEAD^..HEAD") {
			count(diff, false)
		}
	}
	return slices.DeleteFunc(sources, func(s file) bool {
		return slices.ContainsFunc(tests, func(t file) bool { return related(s, t, call.Checkout.Root) })
	})
}

// hasCode reports lines that are more than blanks, comments and a file's preamble.
func hasCode(lines string) bool {
	for line := range strings.Lines(lines) {
		line = strings.TrimSpace(line)
		first, _, _ := strings.Cut(line, " ")
		isComment := strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") || first == "*" || first == "*/" || strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "#[")
		if strings.ContainsFunc(line, unicode.IsLetter) && !isComment && !text.Words("package import from using use require require_relative namespace pass").Has(first) {
			return true
		}
	}
	return false
}

// touchesInlineTests reports a change to a Rust file's own tests, which by convention come last.
func touchesInlineTests(diff git.Diff) bool {
	if path.Ext(diff.Path) != ".rs" {
		return false
	}
	before, _, hasTests := strings.Cut(smallfile.Text(diff.Path), "#[cfg(test)]")
	return strings.Contains(diff.Added, "test]") || hasTests && !diff.IsNew && slices.ContainsFunc(diff.Lines, func(line int) bool { return line > strings.Count(before, "\n") })
}

func related(s, t file, root string) bool {
	switch {
	case s.ecosystem != nil && t.ecosystem != nil && s.ecosystem != t.ecosystem:
		return false
	case s.ecosystem != nil && s.ecosystem.sameFolder && t.ecosystem != nil:
		return path.Dir(s.name) == path.Dir(t.name)
	case s.ecosystem != nil && !s.ecosystem.apart && !fspath.Within(s.abs, packageOf(t.abs, root)):
		return false
	case path.Ext(s.name) == ".rs" && strings.Contains("/"+t.name, "/tests/"):
		return true // A crate's integration tests see only its public face.
	}
	return containsWord(fold(path.Base(t.name)), fold(s.stem)) || fold(t.stem) == fold(s.stem) || imports(smallfile.Text(t.abs), s)
}

// packageOf returns the nearest folder with a build of its own.
func packageOf(abs, root string) string {
	dir := fspath.Dir(abs)
	for len(dir) > len(root) && !filekind.IsPackage(dir) {
		dir = fspath.Dir(dir)
	}
	return dir
}

func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "_")) }

func containsWord(text, word string) bool {
	isPart := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for before, after, found := strings.Cut(text, word); found && word != ""; before, after, found = strings.Cut(after, word) {
		if strings.TrimRightFunc(before, isPart) == before && strings.TrimLeftFunc(after, isPart) == after {
			return true
		}
	}
	return false
}

// imports reports a test that uses the source, whatever the test is called.
func imports(content string, s file) bool {
	if s.ecosystem != nil && s.ecosystem.apart { // There a file is a class, which needs no import.
		return containsWord(content, s.stem)
	}
	for line := range strings.Lines(content) {
		if slices.ContainsFunc([]string{"import", "from ", "require", "use "}, func(word string) bool { return strings.Contains(line, word) }) && containsWord(line, s.stem) {
			return true
		}
	}
	return false
}
