package jsregexp

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type charRange struct{ low, high rune }

type charSet []charRange

var (
	digits     = charSet{{'0', '9'}}
	wordChars  = charSet{{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}}
	lineBreaks = charSet{{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}}
	spaces     = charSet{
		{'\t', '\r'}, {' ', ' '}, {0xA0, 0xA0}, {0x1680, 0x1680}, {0x2000, 0x200A},
		{0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000}, {0xFEFF, 0xFEFF},
	}
)

func only(r rune) charSet { return charSet{{r, r}} }

func (s charSet) isSingle() bool { return len(s) == 1 && s[0].low == s[0].high }

func (s charSet) has(r rune) bool {
	for _, span := range s {
		if span.low <= r && r <= span.high {
			return true
		}
	}
	return false
}

func (s charSet) complement() charSet {
	var rest charSet
	var next rune
	for _, span := range slices.SortedFunc(slices.Values(s), func(a, b charRange) int { return int(a.low - b.low) }) {
		if span.low > next {
			rest = append(rest, charRange{next, span.low - 1})
		}
		next = max(next, span.high+1)
	}
	return append(rest, charRange{next, unicode.MaxRune})
}

// class reads what follows "[".
func (p *parser) class() (charSet, error) {
	var set charSet
	negated := p.eat("^")
	for !p.eat("]") {
		if p.rest == "" {
			return nil, errors.New(`a "[" is not closed`)
		}
		item := p.character()
		if len(p.rest) > 1 && p.rest[1] != ']' && p.eat("-") {
			switch last := p.character(); {
			case !item.isSingle() || !last.isSingle():
				item = slices.Concat(item, only('-'), last)
			case item[0].low > last[0].low:
				return nil, errors.New("a range of characters is out of order")
			default:
				item = charSet{{item[0].low, last[0].low}}
			}
		}
		set = append(set, item...)
	}
	if negated {
		return set.complement(), nil
	}
	return set, nil
}

// character reads a literal, or an escape that stands for one character.
func (p *parser) character() charSet {
	escaped := p.eat(`\`)
	r, size := utf8.DecodeRuneInString(p.rest)
	if p.rest = p.rest[size:]; !escaped {
		return only(r)
	}
	if i := strings.IndexRune("dwsDWS", r); i >= 0 {
		set := []charSet{digits, wordChars, spaces}[i%3]
		if i >= 3 {
			return set.complement()
		}
		return set
	}
	if i := strings.IndexRune("bfnrtv0", r); i >= 0 {
		return only(rune("\b\f\n\r\t\v\x00"[i]))
	}
	if i := strings.IndexRune("xu", r); i >= 0 && len(p.rest) >= 2<<i {
		if code, err := strconv.ParseUint(p.rest[:2<<i], 16, 16); err == nil {
			p.rest = p.rest[2<<i:]
			return only(rune(code))
		}
	}
	return only(r)
}
