package inline

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

type tokenKind int

const (
	end  tokenKind = iota // of a statement, or of the tokens
	word                  // a name, keyword or number
	operator
	literal  // text with its escapes resolved
	template // the texts of inner, joined
	backtick // a template that is run by a shell
	diamond  // Perl's <…>
	regex
	group // text is the opening bracket
)

// block is the bracket of a group that indentation or Ruby's "end" closes.
const block = ":"

type token struct {
	kind   tokenKind
	text   string
	inner  []token
	spaced bool // white space comes before it
}

// is reports whether t is one of the words or operators.
func (t token) is(texts text.Words) bool {
	return (t.kind == word || t.kind == operator) && texts.Has(t.text)
}

func (t token) opens(brackets string) bool {
	return t.kind == group && strings.Contains(brackets, t.text)
}

func at(tokens []token, i int) token {
	if i < 0 || i >= len(tokens) {
		return token{}
	}
	return tokens[i]
}

func after(tokens []token, i int) []token { return tokens[min(i+1, len(tokens)):] }

// cut splits tokens around the first of the separators.
func cut(tokens []token, separators text.Words) (before []token, separator string, rest []token) {
	for i, t := range tokens {
		if t.is(separators) && !at(tokens, i-1).is(". -> ?.") {
			return tokens[:i], t.text, tokens[i+1:]
		}
	}
	return tokens, "", nil
}

func splitAtCommas(tokens []token) (parts [][]token) {
	for len(tokens) > 0 {
		var part []token
		part, _, tokens = cut(tokens, ",")
		parts = append(parts, slices.Clip(part))
	}
	return parts
}

type lexer struct {
	language Language
	rest     string
	depth    int
	heredocs int // bytes after this line that have been read as here-documents
}

const (
	pythonHeaders text.Words = "if elif else for while with try except finally def class async"
	rubyHeaders   text.Words = "if unless while until for def class module case begin"
	rubyClauses   text.Words = "else elsif when rescue ensure"
	longOperators text.Words = "=== !== ... ||= //= == != <= >= => -> :: ?. ?? && || += -= .= /= := =~ !~ ** ++ -- << >> .."
)

// tokens reads up to the end of the group that bracket has opened. A Python
// block ends at a line that is indented by no more than outer, which is -1
// for the whole program.
func (l *lexer) tokens(bracket string, outer int) (tokens []token) {
	if l.depth++; l.depth > maxDepth {
		l.rest = ""
	}
	defer func() { l.depth-- }()
	indent, start, header := outer, 0, false
	for {
		spaced := l.skipSpace()
		if l.rest == "" {
			return tokens
		}
		last, ahead := at(tokens, len(tokens)-1), l.rest[:wordLength(l.rest)]
		keyword := l.language == Ruby && !last.is(". ::") && !strings.HasPrefix(l.rest[len(ahead):], ":")
		switch c := l.rest[0]; {
		case c == ')' || c == ']' || c == '}':
			l.rest = l.rest[1:]
			return tokens
		case keyword && bracket == block && ahead == "end":
			l.rest = l.rest[len(ahead):]
			return tokens
		case keyword && bracket == block && outer >= 0 && rubyClauses.Has(ahead) && !l.resumes(tokens):
			return tokens
		case l.language == Python && bracket == block && c == ':' && at(tokens, start).is(pythonHeaders):
			l.rest = l.rest[1:]
			tokens = append(tokens, token{kind: group, text: block, inner: l.tokens(block, max(indent, 0))})
		case keyword && (ahead == "do" || header && (ahead == "then" || c == '\n' || c == ';')):
			l.rest, header = l.rest[len(ahead):], false
			tokens = append(tokens, token{kind: group, text: block, inner: l.tokens(block, 0)})
		case c == '\n' && l.language == Python && bracket == block:
			if indent = l.nextIndent(); indent <= outer {
				return tokens
			}
			l.rest = l.rest[1:]
			fallthrough
		case c == ';':
			l.rest = strings.TrimPrefix(l.rest, ";")
			tokens = append(tokens, token{})
			start = len(tokens)
		case c == '\n':
			l.rest, l.heredocs = l.rest[min(1+l.heredocs, len(l.rest)):], 0
			if l.endsStatement(bracket, tokens) {
				tokens = append(tokens, token{})
			}
		default:
			t := l.token(last, spaced)
			if t.spaced = spaced; t.is(". ?.") && last.kind == end && len(tokens) > 0 {
				tokens = tokens[:len(tokens)-1] // A chain of calls goes on.
			}
			tokens = append(tokens, t)
			if keyword && (t.is(rubyClauses) || t.is(rubyHeaders) && (last.kind == end || last.is("= |"))) {
				if header = !t.is("begin else ensure"); !header {
					tokens = append(tokens, token{kind: group, text: block, inner: l.tokens(block, 0)})
				}
			}
		}
	}
}

// resumes reports whether a clause such as Ruby's "else" has already closed its
// block, or is the "rescue" that follows an expression.
func (l *lexer) resumes(tokens []token) bool {
	last := at(tokens, len(tokens)-1)
	return last.opens(block) || last.kind != end && strings.HasPrefix(l.rest, "rescue")
}

func (l *lexer) endsStatement(bracket string, tokens []token) bool {
	last := at(tokens, len(tokens)-1)
	return l.language.is(JavaScript|Ruby|Awk) && (bracket == block || bracket == "{") && last.kind != end &&
		(last.kind != operator || last.is("++ --")) && !last.is("else") &&
		!(l.language != Ruby && last.opens("(") && at(tokens, len(tokens)-2).is("if for while"))
}

// nextIndent drops blank lines, and measures the line after the newline that is next.
func (l *lexer) nextIndent() int {
	for {
		line, _, more := strings.Cut(l.rest[1:], "\n")
		code := strings.TrimLeft(line, " \t\r")
		if !more || code != "" && code[0] != '#' {
			return len(line) - len(code)
		}
		l.rest = l.rest[1+len(line):]
	}
}

// skipSpace skips comments too, but no newline.
func (l *lexer) skipSpace() (skipped bool) {
	for before := len(l.rest); ; {
		l.rest = strings.TrimLeft(l.rest, " \t\r")
		switch slashes := l.language.is(JavaScript | PHP); {
		case l.take("\\\n"):
		case slashes && l.take("/*"):
			_, l.rest, _ = strings.Cut(l.rest, "*/")
		case slashes && l.take("//"), l.language != JavaScript && l.take("#"), l.take("#!"):
			line, _, _ := strings.Cut(l.rest, "\n")
			l.rest = l.rest[len(line):]
		default:
			return len(l.rest) < before
		}
	}
}

func (l *lexer) take(prefix string) (found bool) {
	l.rest, found = strings.CutPrefix(l.rest, prefix)
	return found
}

func (l *lexer) advance(bytes int) string {
	taken := l.rest[:min(bytes, len(l.rest))]
	l.rest = l.rest[len(taken):]
	return taken
}

func wordLength(s string) int {
	for i := range len(s) {
		if c := s[i]; c < 0x80 && c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			return i
		}
	}
	return len(s)
}

func (l *lexer) token(last token, spaced bool) token {
	if t, ok := l.quotation(last, spaced); ok {
		return t
	}
	switch c := l.rest[0]; {
	case c == '(' || c == '[' || c == '{':
		bracket := l.advance(1)
		return token{kind: group, text: bracket, inner: l.tokens(bracket, 0)}
	case c == '$' || c == '@' && l.language.is(Perl|Ruby):
		l.advance(1)
		length := wordLength(l.rest)
		if length == 0 && l.language == Perl && strings.IndexAny(l.rest[:min(1, len(l.rest))], `#/\"'!@,;|.`) == 0 {
			length = 1
		}
		return token{kind: word, text: "$" + l.advance(length)}
	case wordLength(l.rest) > 0:
		length := wordLength(l.rest)
		if tail := l.rest[length:]; l.language == Ruby && tail != "" && (tail[0] == '?' || tail[0] == '!') && !strings.HasPrefix(tail[1:], "=") {
			length++
		}
		return token{kind: word, text: l.advance(length)}
	}
	for length := min(3, len(l.rest)); length > 1; length-- {
		if longOperators.Has(l.rest[:length]) {
			return token{kind: operator, text: l.advance(length)}
		}
	}
	return token{kind: operator, text: l.advance(1)}
}
