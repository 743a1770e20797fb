package secrets

import (
	"slices"
	"strings"
)

// A class is a set of bytes.
type class uint16

const (
	digit class = 1 << iota
	lowerHex
	lowerRest
	upperHex
	upperRest
	underscore
	dash
	dot
	plus
	slash
	equals
	tilde
	blank
	quote
	symbol // any other visible ASCII, but for the backslash

	lower     = lowerHex | lowerRest
	upper     = upperHex | upperRest
	letter    = lower | upper
	alnum     = letter | digit
	hex       = digit | lowerHex | upperHex
	word      = alnum | underscore
	base64URL = word | dash
	base64Std = alnum | plus | slash
	padded    = base64Std | equals
	dotted    = base64URL | dot
	token68   = dotted | padded | tilde // what HTTP allows in a bearer token
	unquoted  = token68 | symbol
)

var classes = [256]class{
	'0': digit, '1': digit, '2': digit, '3': digit, '4': digit, '5': digit, '6': digit,
	'7': digit, '8': digit, '9': digit,
	'a': lowerHex, 'b': lowerHex, 'c': lowerHex, 'd': lowerHex, 'e': lowerHex, 'f': lowerHex,
	'g': lowerRest, 'h': lowerRest, 'i': lowerRest, 'j': lowerRest, 'k': lowerRest, 'l': lowerRest, 'm': lowerRest,
	'n': lowerRest, 'o': lowerRest, 'p': lowerRest, 'q': lowerRest, 'r': lowerRest, 's': lowerRest, 't': lowerRest,
	'u': lowerRest, 'v': lowerRest, 'w': lowerRest, 'x': lowerRest, 'y': lowerRest, 'z': lowerRest,
	'A': upperHex, 'B': upperHex, 'C': upperHex, 'D': upperHex, 'E': upperHex, 'F': upperHex,
	'G': upperRest, 'H': upperRest, 'I': upperRest, 'J': upperRest, 'K': upperRest, 'L': upperRest, 'M': upperRest,
	'N': upperRest, 'O': upperRest, 'P': upperRest, 'Q': upperRest, 'R': upperRest, 'S': upperRest, 'T': upperRest,
	'U': upperRest, 'V': upperRest, 'W': upperRest, 'X': upperRest, 'Y': upperRest, 'Z': upperRest,
	'_': underscore, '-': dash, '.': dot, '+': plus, '/': slash, '=': equals, '~': tilde,
	' ': blank, '\t': blank,
	'"': quote, '\'': quote, '`': quote,
	'!': symbol, '#': symbol, '$': symbol, '%': symbol, '&': symbol, '(': symbol, ')': symbol,
	'*': symbol, ',': symbol, ':': symbol, ';': symbol, '<': symbol, '>': symbol, '?': symbol,
	'@': symbol, '[': symbol, ']': symbol, '^': symbol, '{': symbol, '|': symbol, '}': symbol,
}

func (c class) has(b byte) bool { return classes[b]&c != 0 }

// all reports whether s consists of the class alone.
func (c class) all(s string) bool {
	for i := range len(s) {
		if !c.has(s[i]) {
			return false
		}
	}
	return true
}

// in reports whether s has a byte of the class.
func (c class) in(s string) bool {
	for i := range len(s) {
		if c.has(s[i]) {
			return true
		}
	}
	return false
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(s, p) })
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(p string) bool { return strings.HasSuffix(s, p) })
}
