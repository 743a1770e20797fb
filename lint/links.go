package lint

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/markdown"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
)

var brokenLink = &report.Rule{
	ID: "broken-link", Severity: diag.Error, Summary: "a relative link in a skill leads nowhere",
	Help: "The model follows a skill's links from the skill's own folder. Letter case counts, since it does on Linux. Links in code, and placeholders such as {path}, are not checked.",
}

// localPath returns the file that a link's destination names, if it is relative and no placeholder.
func localPath(destination string) (string, bool) {
	file, _, _ := strings.Cut(destination, "#")
	file, _, _ = strings.Cut(file, "?")
	if scheme, _, ok := strings.Cut(file, ":"); file == "" || ok && !strings.Contains(scheme, "/") || strings.ContainsAny(file[:1], "/~") ||
		strings.ContainsAny(file, "{}<>$*[]…") || strings.Contains(file, "...") || strings.Contains(file, "path/to/") || text.Words("url link path href").Has(strings.ToLower(file)) {
		return "", false
	}
	if decoded, err := url.PathUnescape(file); err == nil {
		file = decoded
	}
	return file, true
}

// linkCandidates returns all that may be a relative link, and more, far sooner than the parser would.
func linkCandidates(source string) []string {
	var files []string
	for {
		at := strings.IndexByte(source, ']')
		if at < 0 || at+2 >= len(source) {
			return files
		}
		if source = source[at+1:]; source[0] != '(' && source[0] != ':' {
			continue
		}
		destination := strings.TrimLeft(source[1:min(len(source), 1024)], " \t\r\n")
		if end := strings.IndexAny(destination, " \t\r\n)"); end >= 0 {
			destination = destination[:end]
		}
		if strings.ContainsAny(destination, `<(\&`) && !strings.HasPrefix(destination, "http") { // Only the parser can tell what it names.
			files = append(files, "\x00")
		} else if file, ok := localPath(destination); ok {
			files = append(files, file)
		}
	}
}

func checkLinks(t *tree, skill *skillspec.Skill) {
	body, dir := skill.Content[skill.Body:], skill.Dir()
	if !slices.ContainsFunc(linkCandidates(body), func(file string) bool { return !t.has(dir, file) }) {
		return
	}
	if markdown.NestsTooDeep(body) {
		skill.At(skill.Body, brokenLink, "the links are not checked, since the text nests deeper than %d levels", markdown.MaxNesting).Milder(diag.Warning).
			So("The model may be sent to a file that is not there.").Hint("flatten the quotes or lists")
	}
	target := fspath.Real(dir) // From a folder that is a link, ".." leads elsewhere.
	for _, link := range markdown.Links(body) {
		file, ok := localPath(link.Destination)
		if !ok || t.has(dir, file) || t.has(target, file) {
			continue
		}
		at := skill.Body + link.Offset
		found := skill.At(at, brokenLink, "the link to %s leads nowhere", text.Quote(file)).So("The model cannot open it.")
		right := t.spelling(target, strings.ReplaceAll(file, `\`, "/"))
		if right == "" {
			var siblings []string
			for _, e := range t.list(fspath.Join(target, path.Dir(file))) {
				siblings = append(siblings, e.name)
			}
			if near, ok := text.Nearest(path.Base(file), siblings); ok && near != skillspec.FileName {
				found.Hint("did you mean %s?", text.Quote(path.Join(path.Dir(file), near)))
			}
			continue
		}
		found.So("The model cannot open it on Linux.").Hint("did you mean %s?", text.Quote(right))
		if written := strings.TrimPrefix(file, "./"); strings.HasPrefix(skill.Content[at:], file) {
			found.Replace(at+len(file)-len(written), at+len(strings.TrimSuffix(file, "/")), right)
		}
	}
}
