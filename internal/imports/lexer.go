package imports

import (
	"strings"
	"unicode/utf8"
)

type kind uint8

const (
	end     kind = iota
	word         // a name, keyword or number
	symbol       // one character
	literal      // a string; its text is what the quotes enclose
	opaque       // a value that names no module: a regex, or the end of a template
)

type token struct {
	kind       kind
	startsLine bool
	text       string
	offset     int
}

// lexer steps through the tokens of a source, over its comments.
type lexer struct {
	language        Language
	source          string
	at              int
	token, previous token
	braces          int   // how many are open
	templates       []int // JavaScript: the value of braces at each open "${"
	noRegexBefore   int   // JavaScript: the end of a line in which a regex was sought in vain
}

func newLexer(language Language, source string) lexer {
	l := lexer{language: language, source: source, at: len(source) - len(strings.TrimPrefix(source, "\uFEFF"))}
	l.next()
	l.token.startsLine = true
	return l
}

func (l *lexer) is(code string) bool { return l.token.text == code && l.token.kind != literal }

func (l *lexer) follows(code string) bool {
	return l.previous.text == code && l.previous.kind != literal
}

func (l *lexer) eat(code string) bool {
	found := l.is(code)
	if found {
		l.next()
	}
	return found
}

func (l *lexer) eatDoubleColon() bool {
	if !l.eat(":") {
		return false
	}
	return l.eat(":")
}

func (l *lexer) next() {
	startsLine := l.skipBlanks()
	l.previous, l.token = l.token, token{offset: l.at, startsLine: startsLine}
	if l.at == len(l.source) || l.readLiteral() {
		return
	}
	switch c := l.source[l.at]; {
	case isWordByte(c):
		for l.token.kind = word; l.at < len(l.source) && isWordByte(l.source[l.at]); {
			l.at++
		}
	default:
		l.token.kind = symbol
		l.at++
		switch c {
		case '{':
			l.braces++
		case '}':
			l.braces--
		}
	}
	l.token.text = l.source[l.token.offset:l.at]
}

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c >= utf8.RuneSelf
}

func (l *lexer) skipBlanks() (newLine bool) {
	for l.at < len(l.source) {
		switch rest := l.source[l.at:]; {
		case rest[0] <= ' ':
			newLine = newLine || rest[0] == '\n'
			l.at++
		case rest[0] == '#' && (l.language == Python || l.language == CSharp), // In C#, a directive.
			l.language != Python && strings.HasPrefix(rest, "//"):
			l.at = l.lineEnd()
		case l.language != Python && strings.HasPrefix(rest, "/*"):
			length := blockCommentLength(rest, l.language == Rust)
			newLine = newLine || strings.Contains(rest[:length], "\n")
			l.at += length
		case l.language == Python && rest[0] == '\\': // The line goes on.
			l.at = min(l.lineEnd()+1, len(l.source))
		default:
			return newLine
		}
	}
	return newLine
}

func (l *lexer) lineEnd() int {
	if i := strings.IndexByte(l.source[l.at:], '\n'); i >= 0 {
		return l.at + i
	}
	return len(l.source)
}

func blockCommentLength(s string, nests bool) int {
	for i, depth := 2, 1; i+1 < len(s); i++ {
		if s[i] == '*' && s[i+1] == '/' {
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		} else if nests && s[i] == '/' && s[i+1] == '*' {
			i, depth = i+1, depth+1
		}
	}
	return len(s)
}
