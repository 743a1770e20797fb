package imports

import (
	"strings"
	"unicode/utf8"

	"github.com/gustlock/gustlock/internal/text"
)

// quoting is how a kind of string ends.
type quoting struct {
	closer    string
	escapes   bool // a backslash takes the next character
	doubles   bool // two closers stand for one
	multiline bool
	holes     bool // C#: code between braces, which may hold strings
}

// readLiteral takes a string or the like, if one starts here.
func (l *lexer) readLiteral() bool {
	rest := l.source[l.at:]
	switch c := rest[0]; {
	case c == '\'' && l.language == Rust && !isRustCharacter(rest):
		return false // A lifetime.
	case c == '"' || c == '\'':
		l.readString(l.quotingOf(rest))
	case c == '`' && l.language == Go:
		l.readString(1, quoting{closer: "`", multiline: true})
	case l.language != JavaScript:
		return false
	case c == '`':
		l.readTemplate()
	case c == '}' && len(l.templates) > 0 && l.templates[len(l.templates)-1] == l.braces:
		l.templates = l.templates[:len(l.templates)-1]
		l.readTemplate()
	default:
		return c == '/' && l.readRegex()
	}
	return true
}

func isRustCharacter(s string) bool {
	r, size := utf8.DecodeRuneInString(s[1:])
	return r == '\\' || strings.HasPrefix(s[1+size:], "'")
}

// quotingOf tells how the string at the start of s ends, and how long its opening is.
func (l *lexer) quotingOf(s string) (int, quoting) {
	before, quote := l.source[:l.at], s[:1]
	isTriple := len(s) >= 3 && s[1] == s[0] && s[2] == s[0]
	switch {
	case l.language == CSharp && (strings.HasSuffix(before, "@") || strings.HasSuffix(before, "@$")):
		return 1, quoting{closer: quote, doubles: true, multiline: true, holes: strings.HasSuffix(strings.TrimSuffix(before, "@"), "$")}
	case l.language == CSharp && !isTriple && strings.HasSuffix(before, "$"):
		return 1, quoting{closer: quote, escapes: true, holes: true}
	case l.language == CSharp && isTriple:
		quotes := len(s) - len(strings.TrimLeft(s, quote))
		return quotes, quoting{closer: s[:quotes], multiline: true}
	case (l.language == Python || l.language == Java) && isTriple:
		return 3, quoting{closer: s[:3], escapes: true, multiline: true}
	case l.language == Rust && quote == `"`:
		if prefix := strings.TrimRight(before, "#"); strings.HasSuffix(prefix, "r") {
			return 1, quoting{closer: quote + before[len(prefix):], multiline: true}
		}
		return 1, quoting{closer: quote, escapes: true, multiline: true}
	}
	return 1, quoting{closer: quote, escapes: true}
}

// readString gives up on an unclosed string at the end of its line, so that
// an apostrophe in JSX hides nothing below it.
func (l *lexer) readString(opening int, q quoting) {
	start, depth, quoted := l.at+opening, 0, false
	for l.at = start; l.at < len(l.source) && (q.multiline || l.source[l.at] != '\n'); l.at++ {
		switch rest := l.source[l.at:]; {
		case depth > 0 && rest[0] == '\\', q.holes && depth == 0 && strings.HasPrefix(rest, "{{"), depth > 0 && !quoted && strings.HasPrefix(rest, `'"'`):
			l.at++
		case depth > 0 && rest[0] == '"':
			quoted = !quoted
		case q.holes && !quoted && rest[0] == '{':
			depth++
		case depth > 0 && !quoted && rest[0] == '}':
			depth--
		case q.escapes && strings.HasPrefix(rest, "\\\r\n"):
			l.at += 2
		case q.escapes && rest[0] == '\\', q.doubles && strings.HasPrefix(rest, `""`):
			l.at++
		case rest[0] == q.closer[0] && strings.HasPrefix(rest, q.closer):
			l.token.kind, l.token.text = literal, l.source[start:l.at]
			l.at += len(q.closer)
			return
		}
	}
	l.token.kind, l.at = opaque, min(l.at, len(l.source))
}

// readTemplate reads from "`" or "}" up to "`" or "${". What lies between the parts is code.
func (l *lexer) readTemplate() {
	start := l.at
	l.token.kind = opaque
	for l.at++; l.at < len(l.source); l.at++ {
		switch rest := l.source[l.at:]; {
		case rest[0] == '\\':
			l.at++
		case rest[0] == '`':
			if l.source[start] == '`' {
				l.token.kind, l.token.text = literal, l.source[start+1:l.at]
			}
			l.at++
			return
		case strings.HasPrefix(rest, "${"):
			l.token.kind, l.token.text = symbol, "${"
			l.templates = append(l.templates, l.braces)
			l.at += 2
			return
		}
	}
	l.at = len(l.source)
}

const wordsBeforeValues text.Words = "return typeof case in of void delete throw else do yield await default"

// readRegex tells a regex from a division, and from JSX's "</", by the token before it.
func (l *lexer) readRegex() bool {
	switch before := l.previous; {
	case l.at < l.noRegexBefore, before.kind == literal, before.kind == opaque,
		before.kind == word && !wordsBeforeValues.Has(before.text),
		before.kind == symbol && strings.ContainsAny(before.text, ")]}<"):
		return false
	}
	i := l.at + 1
	for inClass := false; i < len(l.source) && l.source[i] != '\n'; i++ {
		switch c := l.source[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			l.token.kind, l.at = opaque, i+1
			return true
		}
	}
	l.noRegexBefore = i
	return false
}
