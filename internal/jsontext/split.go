package jsontext

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"
)

// A payload can be one string of megabytes. gjson walks such a string byte by
// byte, once for each level above it; the code here jumps from quote to quote.

// Members lists the members of valid JSON; a value that is no object has none.
func Members(value gjson.Result) Object {
	if !value.IsObject() {
		return nil
	}
	var object Object
	for rest := value.Raw[1:]; ; {
		var key, raw string
		if key, rest = cutValue(rest); !strings.HasPrefix(key, `"`) {
			return object
		}
		raw, rest = cutValue(rest)
		if strings.HasPrefix(raw, `"`) {
			object = append(object, member{unquote(key), gjson.Result{Type: gjson.String, Raw: raw, Str: unquote(raw)}})
		} else {
			object = append(object, member{unquote(key), gjson.Parse(raw)})
		}
	}
}

// cutValue splits off the next value, or nothing at the end of an object.
func cutValue(text string) (value, rest string) {
	text = strings.TrimLeft(text, " \t\r\n,:")
	if text != "" && !strings.ContainsRune(`"{[`, rune(text[0])) {
		end := max(strings.IndexAny(text, " \t\r\n,}"), 0)
		return text[:end], text[end:]
	}
	end, _ := scan(text, true)
	return text[:end], text[end:]
}

// scan returns how deep text nests, and where it, or only its first value, ends.
func scan(text string, firstOnly bool) (end, deepest int) {
	for depth := 0; end < len(text) && deepest <= MaxDepth; end++ {
		switch text[end] {
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
		case '"':
			end = closingQuote(text, end)
		}
		if firstOnly && depth == 0 {
			return min(end+1, len(text)), deepest
		}
	}
	return len(text), deepest
}

const longString = 64 << 10

// withoutLongStrings empties them, since nothing in them bears on the structure.
func withoutLongStrings(text string) string {
	var frame strings.Builder
	for at := 0; len(text)-at > longString; at++ {
		open := strings.IndexByte(text[at:], '"')
		if open < 0 {
			break
		}
		open += at
		if at = closingQuote(text, open); at-open > longString {
			frame.WriteString(text[:open+1])
			text, at = text[at:], 0
		}
	}
	if frame.Len() == 0 {
		return text
	}
	return frame.String() + text
}

func closingQuote(text string, open int) int {
	for i := open; ; {
		next := strings.IndexByte(text[i+1:], '"')
		if next < 0 {
			return len(text)
		}
		i += 1 + next
		backslashes := 0
		for text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i
		}
	}
}

// unquote decodes a valid string.
func unquote(raw string) string {
	rest := raw[1:max(len(raw)-1, 1)]
	var b strings.Builder
	for {
		at := strings.IndexByte(rest, '\\')
		if at < 0 && b.Cap() == 0 {
			return rest
		}
		if b.Cap() == 0 {
			b.Grow(len(raw))
		}
		if at < 0 || at == len(rest)-1 {
			b.WriteString(rest)
			return b.String()
		}
		b.WriteString(rest[:at])
		escape := rest[at+1]
		if rest = rest[at+2:]; escape == 'u' {
			rest = writeCodePoint(&b, rest)
		} else {
			b.WriteByte(unescaped(escape))
		}
	}
}

func unescaped(escape byte) byte {
	switch escape {
	case 'n':
		return '\n'
	case 't':
		return '\t'
	case 'r':
		return '\r'
	case 'b':
		return '\b'
	case 'f':
		return '\f'
	}
	return escape
}

// writeCodePoint decodes what follows a \u, and returns the rest.
func writeCodePoint(b *strings.Builder, text string) string {
	hex := func(s string) rune {
		n, _ := strconv.ParseUint(s[:min(4, len(s))], 16, 16)
		return rune(n)
	}
	r, rest := hex(text), text[min(4, len(text)):]
	if low, ok := strings.CutPrefix(rest, `\u`); ok && len(low) >= 4 && utf16.DecodeRune(r, hex(low)) > 0xFFFF {
		r, rest = utf16.DecodeRune(r, hex(low)), low[4:]
	}
	b.WriteRune(r)
	return rest
}
