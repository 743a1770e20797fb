package architecture

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gustlock/gustlock/internal/jsregexp"
)

// pattern is a JavaScript regex, a glob, or, like "src/*.ts", both.
type pattern struct {
	source  string
	regex   *jsregexp.Regexp
	globs   []string
	tooSlow atomic.Bool // once is enough: it is not tried again
}

func newPattern(source string) (*pattern, error) {
	if strings.Contains(source, "\b") {
		return nil, errors.New(`JSON reads \b as a backspace, so write \\b`)
	}
	isPlain := !strings.ContainsAny(source, `\^$()|+`)
	expression := source
	if folder, ok := strings.CutSuffix(source, "/*"); ok && isPlain { // As a regex, "db/*" would take "dbutils" too.
		expression = folder + "(/|$)"
	}
	regex, err := jsregexp.Compile(expression)
	p := &pattern{source: source, regex: regex}
	switch isGlob := isPlain && doublestar.ValidatePattern(source) &&
		(strings.Contains(source, "*") && err != nil || strings.Contains(source, "/*") || strings.HasPrefix(source, "./")); {
	case isGlob && source[0] == '!':
		return nil, errors.New(`a glob cannot start with "!"; a regex can, as in ^(?!src/db/)`)
	case isGlob:
		glob := strings.Trim(strings.TrimPrefix(source, "./"), "/")
		// "App.Data.**" covers App.Data itself, as "db/**" does db.
		p.globs = slices.Compact([]string{source, glob, strings.TrimSuffix(strings.TrimSuffix(glob, ".**"), "::**"), glob + "/**"})
		if !strings.Contains(glob, "/") && glob[:min(len(glob), 1)] == "*" { // As in .gitignore.
			p.globs = append(p.globs, "**/"+glob)
		}
	case err != nil && strings.Contains(source, "**"):
		return nil, errors.New(`it mixes the two; a glob has {a,b} for a choice, and no ^ or $`)
	case err != nil:
		return nil, err
	}
	return p, nil
}

func (p *pattern) matches(name string) bool {
	if slices.ContainsFunc(p.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }) {
		return true
	}
	if p.regex == nil || p.tooSlow.Load() {
		return false
	}
	found, err := p.regex.Match(name)
	if err != nil {
		p.tooSlow.Store(true)
	}
	return found
}

// hasExceptions reports a pattern that says "anything but".
func (p *pattern) hasExceptions() bool {
	return strings.Contains(p.source, "(?!") || strings.Contains(p.source, "(?<!")
}
