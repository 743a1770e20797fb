package shell

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/gustlock/gustlock/internal/fspath"
)

// maxListed bounds the folder entries read for one script. Past it a wildcard
// stays a [Search].
const maxListed = 20_000

const patternSpecials = `*?[]()|\`

func escapePattern(s string) string {
	if !strings.ContainsAny(s, patternSpecials) {
		return s
	}
	var b strings.Builder
	for i := range len(s) {
		if strings.IndexByte(patternSpecials, s[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

func unescapePattern(s string) string {
	b := new(fieldBuilder)
	addEscaped(b, s)
	return b.text.String()
}

func isWild(glob string) bool {
	return pattern.HasMeta(glob, 0) || strings.Contains(glob, "!(") || strings.Contains(glob, "@(") || strings.Contains(glob, "+(")
}

// compile returns nil for a pattern that it cannot read.
func compile(glob string, mode pattern.Mode) *regexp.Regexp {
	if len(glob) > 1024 {
		return nil
	}
	expr, err := pattern.Regexp(glob, mode|pattern.ExtendedOperators)
	if err != nil {
		return nil
	}
	re, _ := regexp.Compile(expr)
	return re
}

// Matcher reports whether a whole string matches a shell pattern.
func Matcher(glob string) func(string) bool {
	if inner, ok := strings.CutPrefix(glob, "!("); ok && strings.HasSuffix(inner, ")") {
		excluded := Matcher("@(" + inner)
		return func(s string) bool { return !excluded(s) }
	}
	re := compile(glob, pattern.EntireString)
	return func(s string) bool { return re != nil && re.MatchString(s) }
}

func matches(glob, s string) truth {
	switch {
	case glob == "*":
		return yes
	case !Known(glob + s):
		return maybe
	case !isWild(glob):
		return truthOf(unescapePattern(glob) == s)
	}
	return truthOf(Matcher(glob)(s))
}

// glob expands a wildcard against the disk. As in bash, one that matches
// nothing stays as it is.
func (r *reader) glob(f field, st *state) []string {
	if !isWild(f.pattern) {
		return []string{f.text}
	}
	r.swept[f.text] = true
	if st.host != nil || !Known(st.resolve(f.text)) {
		return []string{f.text}
	}
	key := globKey{st.dir, f.pattern, st.dotGlob, st.globStar}
	if r.globs[key] == nil {
		r.globs[key] = r.matchesOf(f, st)
	}
	r.spend(16 * len(r.globs[key]))
	return slices.Clone(r.globs[key])
}

type globKey struct {
	dir, pattern      string
	dotGlob, globStar bool
}

func (r *reader) matchesOf(f field, st *state) []string {
	found := []string{""}
	segments := strings.Split(f.pattern, "/")
	for i, segment := range segments {
		var next []string
		for _, dir := range found {
			if i > 0 && segments[i-1] != "**" || i > 0 && !st.globStar {
				dir += "/"
			}
			next = append(next, r.expandSegment(dir, segment, st)...)
		}
		if found = next; r.listed > maxListed {
			return []string{r.unlisted(segments, st)}
		}
	}
	found = slices.DeleteFunc(found, func(word string) bool {
		full := st.resolve(word)
		return word == "" || !fspath.Exists(full) || strings.HasSuffix(word, "/") && !fspath.IsDir(full)
	})
	if len(found) == 0 {
		return []string{f.text}
	}
	for _, word := range found {
		r.swept[word] = true
	}
	slices.Sort(found)
	return found
}

// expandSegment extends dir, which is empty or ends in a slash, by one name.
func (r *reader) expandSegment(dir, segment string, st *state) []string {
	if !isWild(segment) {
		return []string{dir + unescapePattern(segment)}
	}
	deep := segment == "**" && st.globStar
	match := segmentMatcher(segment, st)
	var found []string
	if deep {
		found = append(found, dir)
	}
	for _, entry := range r.list(st.resolve(dir + ".")) {
		switch {
		case !match(entry.Name()):
		case !deep:
			found = append(found, dir+entry.Name())
		case entry.IsDir():
			found = append(found, r.expandSegment(dir+entry.Name()+"/", segment, st)...)
		}
	}
	return found
}

func segmentMatcher(segment string, st *state) func(name string) bool {
	match := func(string) bool { return true }
	if segment != "*" {
		match = Matcher(segment)
	}
	return func(name string) bool {
		return (name[0] != '.' || segment[0] == '.' || st.dotGlob) && match(name)
	}
}

func (r *reader) list(dir string) []os.DirEntry {
	if r.listed > maxListed {
		return nil
	}
	entries, _ := os.ReadDir(dir) // The shell too skips what it cannot read.
	r.listed += len(entries) + 1
	return entries
}

// unlisted stands for the matches of a wildcard that has too many to list.
func (r *reader) unlisted(segments []string, st *state) string {
	first := slices.IndexFunc(segments, isWild)
	if first < 0 {
		return unknown
	}
	root := path.Clean(unescapePattern(strings.Join(append(segments[:first:first], "."), "/")))
	match := Matcher(strings.TrimSuffix(strings.Join(segments[first:], "/"), "/"))
	return r.searchWord(root, st, &Search{yields: func(relative string, _ bool) bool {
		return relative != "." && (relative[0] != '.' || segments[first][0] == '.' || st.dotGlob) && match(relative)
	}})
}

// summary stands for many words at once, when there is no time for each.
func summary(words []string) string {
	if len(words) == 1 {
		return words[0]
	}
	return blur(words...)
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == 0 })
}
