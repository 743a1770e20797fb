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
		if call.Sub != "commit" || call.Checkout == nil || call.OnlyLooks() || call.Checkout.IsMerging() || !en.env.Repo.Includes(call.Checkout.Repo) {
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
		case f.role == source && needsTest && hasCode(diff.Added+diff.Removed) && !filekind.HasGeneratorMark(smallfile.Text(f.abs)) && !touchesInlineTests(diff):
			sources = append(sources, f)
		}
	}
	records := call.Records()
	deleted := map[string]bool{}
	for _, record := range records {
		if record.IsDeleted {
			deleted[record.Removed] = true
		}
	}
	for _, record := range records {
		// A file that is moved and staged in one call is not yet a rename to git.
		count(record.Diff, !record.IsNew || !deleted[strings.TrimSuffix(record.Added, "\n")+"\n"])
	}
	for _, abs := range call.RecordedOutputs() {
		content := call.Command.Written(abs)
		if content == "" && fspath.Exists(abs) {
			content = "an edit in place"
		}
		count(git.Diff{Path: abs, Added: content}, true)
	}
	if call.Has("--amend") && call.Checkout.Ask("rev-parse", "--verify", "--quiet", "HEAD^") != "" {
		for _, diff := range call.Checkout.Diffs("HEAD^..HEAD") {
			count(diff, false)
		}
	}
	candidates := make([]*testFile, len(tests))
	for i, t := range tests {
		candidates[i] = newTestFile(t, call.Checkout.Root)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(sources, func(s file) bool {
		again := seen[s.abs]
		seen[s.abs] = true
		return again || slices.ContainsFunc(candidates, func(t *testFile) bool { return t.covers(s) })
	})
}

// hasCode reports lines that are more than blanks, comments and a file's preamble.
func hasCode(lines string) bool {
	for line := range strings.Lines(lines) {
		line = strings.TrimSpace(line)
		first, _, _ := strings.Cut(line, " ")
		isComment := strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") || first == "*" || first == "*/" || strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "#[")
		if strings.ContainsFunc(line, unicode.IsLetter) && !isComment && !isImportPath(line) && !text.Words("package import from using use require require_relative namespace pass").Has(first) {
			return true
		}
	}
	return false
}

// isImportPath reports a line of Go's import block.
func isImportPath(line string) bool {
	words := strings.Fields(line)
	last := words[len(words)-1]
	return len(last) > 2 && last[0] == '"' && strings.Index(last[1:], `"`) == len(last)-2 && (len(words) == 1 || len(words) == 2 && words[0] != "return" && words[0] != "raise")
}

// touchesInlineTests reports a change to a Rust file's own tests, which by convention come last.
func touchesInlineTests(diff git.Diff) bool {
	if path.Ext(diff.Path) != ".rs" {
		return false
	}
	before, _, hasTests := strings.Cut(smallfile.Text(diff.Path), "#[cfg(test)]")
	return strings.Contains(diff.Added, "test]") || hasTests && !diff.IsNew && slices.ContainsFunc(diff.Lines, func(line int) bool { return line > strings.Count(before, "\n") })
}
