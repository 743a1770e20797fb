package pwsh

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxDepth is far above what a script takes, and far below what the stack holds.
const maxDepth = 1000

// ErrTooDeep means that the script nests too deeply to be read to its end.
var ErrTooDeep = errors.New("the script nests too deeply")

const endOfText = -1

type parser struct {
	source string
	at     int
	depth  int
	err    error
}

// Parse returns every statement that can be made out.
func Parse(source string) (*Block, error) {
	p := &parser{source: strings.TrimPrefix(source, "\ufeff")}
	return p.blockUntil(endOfText), p.err
}

// enter counts a level, and leave must follow. Past the limit the text ends.
func (p *parser) enter() bool {
	if p.depth++; p.depth > maxDepth {
		p.err, p.at = ErrTooDeep, len(p.source)
	}
	return p.err == nil
}

func (p *parser) leave() { p.depth-- }

func (p *parser) rest() string { return p.source[p.at:] }

// peekAt returns the nth character ahead. PowerShell takes typographic dashes
// and quotes for plain ones.
func (p *parser) peekAt(n int) rune {
	for _, r := range p.rest() {
		if n--; n >= 0 {
			continue
		}
		switch r {
		case '–', '—', '―':
			return '-'
		case '‘', '’', '‚', '‛':
			return '\''
		case '“', '”', '„':
			return '"'
		case '\r':
			return '\n'
		}
		return r
	}
	return endOfText
}

func (p *parser) peek() rune { return p.peekAt(0) }

// next consumes one character and returns it as written.
func (p *parser) next() string {
	_, size := utf8.DecodeRuneInString(p.rest())
	p.at += size
	return p.source[p.at-size : p.at]
}

func (p *parser) sees(s string) bool { return strings.HasPrefix(p.rest(), s) }

func (p *parser) take(s string) bool {
	seen := p.sees(s)
	if seen {
		p.at += len(s)
	}
	return seen
}

func (p *parser) takeWhile(belongs func(rune) bool) string {
	start := p.at
	for r := p.peek(); r != endOfText && belongs(r); r = p.peek() {
		p.next()
	}
	return p.source[start:p.at]
}

// takeThrough returns the text before end, and consumes both.
func (p *parser) takeThrough(end string) string {
	before, after, _ := strings.Cut(p.rest(), end)
	p.at = len(p.source) - len(after)
	return before
}

func oneOf(r rune, set string) bool { return r != endOfText && strings.ContainsRune(set, r) }

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func endsWord(r rune) bool { return r == endOfText || unicode.IsSpace(r) || oneOf(r, "{}();,|&") }

// skipSpace skips blanks, comments and continued lines.
func (p *parser) skipSpace() {
	for {
		switch r := p.peek(); {
		case r != '\n' && unicode.IsSpace(r):
			p.next()
		case p.take("`\r\n"):
		case r == '`' && unicode.IsSpace(p.peekAt(1)):
			p.next()
			p.next()
		case p.take("<#"):
			p.takeThrough("#>")
		case r == '#':
			p.takeWhile(func(r rune) bool { return r != '\n' })
		default:
			return
		}
	}
}

func (p *parser) skipLines() {
	for p.skipSpace(); p.peek() == '\n'; p.skipSpace() {
		p.next()
	}
}

// takeAhead is take, for a token that may stand on a later line.
func (p *parser) takeAhead(s string) bool {
	p.skipLines()
	return p.take(s)
}

// keyword returns the letters ahead in lower case, if they are a word of their own.
func (p *parser) keyword() string {
	ahead := *p
	word := ahead.takeWhile(unicode.IsLetter)
	if r := ahead.peek(); !endsWord(r) && !oneOf(r, `$"'[@`) {
		return ""
	}
	return strings.ToLower(word)
}

// takeKeyword consumes a keyword that goes on with a statement, on any later line.
func (p *parser) takeKeyword(word string) bool {
	ahead := *p
	if ahead.skipLines(); ahead.keyword() != word {
		return false
	}
	p.at = ahead.at
	p.takeWhile(unicode.IsLetter)
	return true
}

// until calls item for each item before closer. It skips the separators, and
// each character that no item starts with.
func (p *parser) until(closer rune, separators string, item func()) (end int) {
	for p.skipLines(); p.peek() != closer && p.peek() != endOfText; p.skipLines() {
		start := p.at
		if !oneOf(p.peek(), separators) {
			item()
		}
		if p.at == start {
			p.next()
		}
	}
	end = p.at
	p.next()
	return end
}
