package lint

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

var (
	applyToPattern = &report.Rule{
		ID: "apply-to-pattern", Severity: diag.Error, Summary: "a pattern in applyTo can never match, or does not exclude",
		Help: "A pattern is matched against a file's path from the repository's root, with forward slashes, and against its name. Letter case counts. " +
			"A folder is src/**. Part patterns with commas, within one pair of quotes. Any one pattern is enough, so a ! takes nothing away from the others.",
	}
	applyToUnmatched = &report.Rule{
		ID: "apply-to-unmatched", Severity: diag.Warning, Summary: "applyTo matches no file in the project",
		Help: "Copilot sends such instructions only once it reads a matching file. Perhaps a folder was renamed, or the pattern does not start at the repository's root.",
	}
)

const neverMatches = "It never matches, and Copilot says nothing."

var (
	// A backslash before a bracket or a dot is an escape that works.
	backslashAsSlash = regexp.MustCompile(`\\+[\w*]`)
	spacedBraces     = regexp.MustCompile(`\{[^{}]*, [^{}]*\}`)
)

// checkPattern reports whether a pattern, one of count, is well formed.
func checkPattern(file *report.File, pattern written, count int) bool {
	if strings.HasPrefix(pattern.text, "!") && count > 1 {
		file.At(pattern.at, applyToPattern, "%s takes nothing away from the other patterns", text.Quote(pattern.text)).
			So("Copilot sends the instructions for those files too, and for every file that this does not name.").Hint("list only what is meant")
		return false
	}
	problem, hint, meant := diagnosePattern(pattern.text)
	if problem == "" {
		return true
	}
	found := file.At(pattern.at, applyToPattern, "the pattern %s %s", text.Quote(text.Clip(pattern.text, 80)), problem).So(neverMatches).Hint("%s", hint)
	// Without quotes, a new first character may mean something to YAML.
	if meant != "" && (meant[0] == pattern.text[0] || meant[0] != '*' || strings.ContainsAny(file.Content[pattern.at-1:pattern.at], `"'`)) {
		pattern.suggest(found, meant)
	}
	return false
}

// diagnosePattern gives either a hint, or the pattern that was meant.
func diagnosePattern(pattern string) (problem, hint, meant string) {
	words := strings.Fields(pattern)
	switch {
	case strings.ContainsAny(pattern, "\"`") || strings.HasPrefix(pattern, "'") || strings.Contains(pattern, "',"):
		return "has quotes in it", `use one pair for all of the value, with nothing after it: "a, b"`, ""
	case backslashAsSlash.MatchString(pattern):
		return "has a backslash", "part folders with /, on Windows too", ""
	case !doublestar.ValidatePattern(pattern):
		return "has a bracket or a brace that is not closed", "close it", ""
	case len(commaParts(pattern)) > 1:
		return "has a comma within one item of a list", "make each pattern an item of its own", ""
	case strings.Contains(pattern, ";"):
		return "has a semicolon", "part patterns with commas", ""
	case strings.Contains(pattern, "|"):
		return "has a |, which is no choice here", "write a choice as {a,b}", ""
	case spacedBraces.MatchString(pattern):
		return "has a space within braces, which counts as part of a name", "", spacedBraces.ReplaceAllStringFunc(pattern, strings.NewReplacer(", ", ",").Replace)
	case len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(word, "*") }):
		return "is taken for one, spaces and all", "part patterns with commas", ""
	case pattern != strings.TrimSpace(pattern):
		return "has a space at one end", "remove it", strings.TrimSpace(pattern)
	case strings.HasPrefix(pattern, "../"):
		return "leads out of the repository", "start at the repository's root, wherever this file is", ""
	case strings.HasSuffix(pattern, "/"):
		return "names a folder, not the files in it", "", strings.TrimLeft(strings.TrimSuffix(pattern, "**/")+"**", "/")
	case strings.HasPrefix(pattern, "/"):
		return "starts with a slash", "", strings.TrimLeft(pattern, "/")
	}
	return "", "", ""
}

// checkMatches holds patterns against the project's files. A session that starts in base has its paths from there.
func checkMatches(p *project, file *report.File, patterns []written, base string) {
	if slices.ContainsFunc(patterns, func(pattern written) bool {
		return strings.HasPrefix(pattern.text, "!") || isCostlyPattern(pattern.text)
	}) {
		return
	}
	matches := func(pattern string, form func(string) string) bool {
		pattern = form(strings.TrimPrefix(pattern, "./"))
		test := func(rel string) bool {
			return doublestar.MatchUnvalidated(pattern, form(rel)) || doublestar.MatchUnvalidated(pattern, form(path.Base(rel)))
		}
		return p.hasFile(p.Root, pattern, test) || base != p.Root && p.hasFile(base, pattern, test)
	}
	asItIs := func(s string) string { return s }
	isExplained := false
	for _, pattern := range patterns {
		// Only a last name without wildcards can be a folder's, or a bare extension.
		name := path.Base(pattern.text)
		if strings.ContainsAny(name, "*?[{") || matches(pattern.text, asItIs) {
			continue
		}
		if matches(pattern.text+"/**", asItIs) {
			isExplained = true
			pattern.suggest(file.At(pattern.at, applyToPattern, "the pattern %s names a folder, not the files in it", text.Quote(pattern.text)).So(neverMatches), pattern.text+"/**")
		}
	}
	if isExplained || slices.ContainsFunc(patterns, func(pattern written) bool { return matches(pattern.text, asItIs) }) {
		return
	}
	if i := slices.IndexFunc(patterns, func(pattern written) bool { return matches(pattern.text, strings.ToLower) }); i >= 0 {
		file.At(patterns[i].at, applyToPattern, "the pattern %s differs from the files' names in letter case", text.Quote(patterns[i].text)).So(neverMatches).Hint("spell it as they are")
		return
	}
	found := file.At(patterns[0].at, applyToUnmatched, "this matches no file in the project").So("Copilot does not send these instructions until there is one.").
		Hint("a pattern starts at the repository's root")
	for _, start := range []string{"**/", "**/*"} {
		if meant := start + patterns[0].text; matches(meant, asItIs) {
			found.Hint("did you mean %q?", meant)
			return
		}
	}
}

// isCostlyPattern reports so many choices that to try them on each file would take too long.
func isCostlyPattern(pattern string) bool {
	const maxChoices, maxDeepWildcards = 512, 4
	choices := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		if choices *= strings.Count(group, ",") + 1; choices > maxChoices {
			return true
		}
	}
	return strings.Count(pattern, "**") > maxDeepWildcards
}

// hasFile reports whether the path from root of any file passes a test. It looks
// beyond the project's files, which leave out what was not asked about or is not ours.
func (p *project) hasFile(root, pattern string, test func(rel string) bool) bool {
	var search func(dir string) bool
	search = func(dir string) bool {
		return slices.ContainsFunc(p.list(dir), func(e entry) bool {
			abs := dir + "/" + e.name
			switch {
			case !e.isDir:
				return test(abs[len(root)+1:])
			case e.name == ".git":
				return false
			}
			// What is large and someone else's is entered only by name, and so is a link, which may lead in a circle.
			isNamed := slices.Contains(strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune("/{,}", r) }), e.name)
			if e.isLink {
				return isNamed && !strings.Contains(dir[len(root):]+"/", "/"+e.name+"/") && search(abs)
			}
			return (isNamed || !text.Words("node_modules .venv venv").Has(e.name)) && search(abs)
		})
	}
	return search(root)
}
