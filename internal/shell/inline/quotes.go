package inline

import (
	"strconv"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

// quoting is how the inside of a string is read.
type quoting int

const (
	raw          quoting = 0 // a backslash only keeps the string open
	escaped      quoting = 1
	interpolated quoting = 2
)

// quotation reads a string, a command or a pattern, if one is next.
func (l *lexer) quotation(last token, spaced bool) (token, bool) {
	c, name := l.rest[0], l.rest[:wordLength(l.rest)]
	tail := l.rest[max(len(name), 1):]
	first := tail[:min(1, len(tail))]
	// After a bare word, "a /b" starts an argument and "a / b" divides.
	operand := last.kind == end || last.kind == operator || last.is("return split if unless and or not") ||
		l.language.is(Ruby|Perl) && last.kind == word && last.text[0] != '$' && spaced && first != " "
	switch {
	case l.language == Python && (c == '"' || c == '\''):
		return l.pythonString(""), true
	case l.language == Python:
		if (first == `"` || first == "'") && text.Words("r b u f rb br rf fr").Has(strings.ToLower(name)) {
			return l.pythonString(strings.ToLower(l.advance(len(name)))), true
		}
	case c == '`' && l.language == JavaScript:
		return l.delimited(template, escaped|interpolated), true
	case c == '`':
		return l.delimited(backtick, escaped|interpolated), true
	case (c == '"' || c == '\'') && l.language.is(JavaScript|Awk):
		return l.delimited(template, escaped), true
	case c == '"':
		return l.delimited(template, escaped|interpolated), true
	case c == '\'':
		return l.delimited(template, raw), true
	case c == '/' && operand && l.language != PHP:
		return l.delimited(regex, raw), true
	case c == '<' && l.language.is(Ruby|Perl|PHP) && first == "<":
		return l.heredoc()
	case c == '<' && operand && l.language == Perl:
		return l.delimited(diamond, interpolated), true
	case c == '%' && operand && l.language == Ruby:
		if letter := tail[:wordLength(tail)]; letter == "" && first != " " || text.Words("q Q w W i x r").Has(letter) {
			l.advance(1 + len(letter))
			return l.quoteLike(letter), true
		}
	case l.language == Perl && text.Words("q qq qw qx qr m s y tr").Has(name) && !last.is("-> -"):
		if rest := strings.TrimLeft(tail, " "); rest != "" && strings.IndexByte(`/([{<|!#'"~:@%`, rest[0]) >= 0 {
			l.rest = rest
			return l.quoteLike(name), true
		}
	}
	return token{}, false
}

func (l *lexer) pythonString(prefix string) token {
	how := escaped
	if strings.Contains(prefix, "r") {
		how = raw
	}
	if strings.Contains(prefix, "f") {
		how |= interpolated
	}
	if strings.HasPrefix(l.rest, `"""`) || strings.HasPrefix(l.rest, "'''") {
		return token{kind: template, inner: l.parts("", l.advance(3), how)}
	}
	return l.delimited(template, how)
}

// quoteLike reads what follows Perl's qq or Ruby's %Q and their kin.
func (l *lexer) quoteLike(name string) token {
	switch name {
	case "q":
		return l.delimited(template, raw)
	case "", "Q", "qq":
		return l.delimited(template, escaped|interpolated)
	case "x", "qx":
		return l.delimited(backtick, escaped|interpolated)
	case "w", "W", "i", "qw":
		words := token{kind: group, text: "["}
		for field := range strings.FieldsSeq(l.delimited(template, raw).inner[0].text) {
			inner := &lexer{language: l.language, rest: field, depth: l.depth + 1}
			t := token{kind: literal, text: field}
			if name == "W" {
				t = token{kind: template, inner: inner.parts("", "", interpolated)}
			}
			words.inner = append(words.inner, t, token{kind: operator, text: ","})
		}
		return words
	case "s", "y", "tr":
		opener := l.rest[:1]
		if l.delimited(regex, raw); closerOf(opener) == opener {
			l.parts("", opener, raw)
			return token{kind: regex}
		}
	}
	return l.delimited(regex, raw)
}

func closerOf(opener string) string {
	if i := strings.Index("([{<", opener); i >= 0 {
		return ")]}>"[i : i+1]
	}
	return opener
}

func (l *lexer) delimited(kind tokenKind, how quoting) token {
	opener := l.advance(1)
	t := token{kind: kind, inner: l.parts(opener, closerOf(opener), how)}
	if kind == regex {
		l.advance(wordLength(l.rest)) // Its flags.
	}
	return t
}

func (l *lexer) heredoc() (token, bool) {
	head := strings.TrimLeft(l.rest[2:min(len(l.rest), 80)], "<~-")
	label := strings.TrimLeft(head, `'"`)
	quotes := len(head) - len(label)
	if label = label[:wordLength(label)]; label == "" || label[0] < 'A' || label[0] > 'Z' {
		return token{}, false
	}
	l.advance(strings.Index(l.rest, head) + len(label) + 2*quotes)
	line, below, _ := strings.Cut(l.rest, "\n")
	if len(line) > 1024 {
		l.rest = "" // Many on one line would each search for its end.
		return token{kind: regex}, true
	}
	below = below[min(l.heredocs, len(below)):]
	length, closing := 0, 0
	for line := range strings.Lines(below) {
		if code := strings.TrimLeft(line, " \t"); code[:wordLength(code)] == label {
			closing = len(line) - len(code) + len(label)
			break
		}
		length += len(line)
	}
	l.heredocs += length + closing
	if head[0] == '\'' {
		return token{kind: literal, text: below[:length]}, true
	}
	body := &lexer{language: l.language, rest: below[:length], depth: l.depth + 1}
	return token{kind: template, inner: body.parts("", "", escaped|interpolated)}, true
}

// parts reads the inside of a string, and returns at least one token. Without
// a closer it reads all that is left.
func (l *lexer) parts(opener, closer string, how quoting) (parts []token) {
	var plain strings.Builder
	for open := 0; l.rest != "" && (closer == "" || open > 0 || !l.take(closer)); {
		if how&interpolated != 0 {
			if code, ok := l.interpolation(); ok {
				parts = append(parts, token{kind: literal, text: plain.String()}, token{kind: group, text: "(", inner: code})
				plain.Reset()
				continue
			}
		}
		c := l.advance(1)
		switch {
		case c == `\` && how&escaped != 0:
			c = l.escape()
		case c == `\`:
			if next := l.advance(1); l.language != Python && (next == closer || next == c) {
				c = next
			} else {
				c += next
			}
		case c == closer:
			open--
		case c == opener:
			open++
		case l.language == Python && how&interpolated != 0 && (c == "{" || c == "}"):
			l.take(c)
		}
		plain.WriteString(c)
	}
	return append(parts, token{kind: literal, text: plain.String()})
}

func (l *lexer) escape() string {
	c := l.advance(1)
	switch c {
	case "n", "t", "r":
		return string("\n\t\r"[strings.Index("ntr", c)])
	case "\n":
		return ""
	case "x", "u":
		digits := min(2+2*strings.Count(c, "u"), len(l.rest))
		if code, err := strconv.ParseUint(l.rest[:digits], 16, 16); err == nil {
			l.advance(digits)
			return string(rune(code))
		}
	}
	if l.language.is(Python|PHP) && !strings.ContainsAny(c, `\'"$`) {
		return `\` + c
	}
	return c
}

// interpolation reads the code that is next in a string, if there is any.
func (l *lexer) interpolation() ([]token, bool) {
	switch {
	case l.language == Python && !strings.HasPrefix(l.rest, "{{") && l.take("{"):
		code, _, _ := cut(l.tokens("(", 0), "! : =")
		return code, true
	case l.language == JavaScript && l.take("${"), l.language == Ruby && l.take("#{"),
		l.language == PHP && strings.HasPrefix(l.rest, "{$") && l.take("{"):
		return l.tokens("(", 0), true
	case !l.language.is(Perl | PHP):
	case l.take("${"):
		return []token{{kind: word, text: "$" + at(l.tokens("(", 0), 0).text}}, true
	case (l.rest[0] == '$' || l.rest[0] == '@' && l.language == Perl) && wordLength(l.rest[1:]) > 0:
		code := []token{l.token(token{}, false)}
		if l.rest != "" && (l.rest[0] == '[' || l.rest[0] == '{' && l.language == Perl) {
			code = append(code, l.token(token{}, false))
		}
		return code, true
	}
	return nil, false
}
