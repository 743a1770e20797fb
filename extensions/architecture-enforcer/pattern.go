package architecture

import (
	"strings"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gustlock/gustlock/internal/jsregexp"
)

// pattern is a JavaScript regex, a glob, or, like "src/*.ts", both.
type pattern struct {
	source  string
	regex   *jsregexp.Regexp
	isGlob  bool
	tooSlow atomic.Bool // once is enough: it is not tried again
}

func newPattern(source string) (*pattern, error) {
	regex, err := jsregexp.Compile(source)
	looksLikeGlob := strings.Contains(source, "*") && !strings.ContainsAny(source, `\^$()|+`)
	isGlob := looksLikeGlob && doublestar.ValidatePattern(source) && (err != nil || strings.Contains(source, "/*"))
	if err != nil && !isGlob {
		return nil, err
	}
	return &pattern{source: source, regex: regex, isGlob: isGlob}, nil
}

func (p *pattern) matches(name string) bool {
	if p.isGlob && (doublestar.MatchUnvalidated(p.source, name) || doublestar.MatchUnvalidated(p.source+"/**", name)) {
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
