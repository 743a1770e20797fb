package history

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Terms is a query: texts that a message must all contain, anywhere, in a word too.
// Letter case, accents on Latin letters and the kind of white space do not count.
type Terms [][]byte

// ParseTerms splits at white space, except within double quotes. No query is malformed.
func ParseTerms(query string) Terms {
	var terms Terms
	for rest := strings.TrimSpace(query); rest != ""; rest = strings.TrimSpace(rest) {
		var term string
		if phrase, ok := strings.CutPrefix(rest, `"`); ok && strings.Trim(phrase, `" `) != "" {
			term, rest, _ = strings.Cut(phrase, `"`)
		} else if end := strings.IndexFunc(rest, unicode.IsSpace); end >= 0 {
			term, rest = rest[:end], rest[end:]
		} else {
			term, rest = rest, ""
		}
		terms = append(terms, Phrase(term)...)
	}
	return terms
}

// Phrase is the query for exactly this text.
func Phrase(text string) Terms {
	if term := bytes.TrimSpace(fold(nil, text, nil)); len(term) > 0 {
		return Terms{term}
	}
	return nil
}

// fold appends the text as it is compared. If origins is given, it gets the
// offset in text of each byte appended. A change here needs a migration that rebuilds the index.
func fold(folded []byte, text string, origins *[]int32) []byte {
	for at := 0; at < len(text); {
		before, size := len(folded), 1
		switch {
		case text[at] >= utf8.RuneSelf:
			var r rune
			r, size = utf8.DecodeRuneInString(text[at:])
			folded = foldRune(folded, r, text[at:at+size])
		case origins == nil:
			folded, size = foldASCII(folded, text[at:])
		default:
			folded, _ = foldASCII(folded, text[at:at+1])
		}
		for i := before; origins != nil && i < len(folded); i++ {
			*origins = append(*origins, int32(at))
		}
		at += size
	}
	return folded
}

// foldASCII folds up to the first other character, and returns how far that is.
func foldASCII(folded []byte, text string) (_ []byte, at int) {
	end, last := len(folded), byte(0)
	if end > 0 {
		last = folded[end-1]
	}
	folded = slices.Grow(folded, len(text))[:end+len(text)]
	for ; at < len(text) && text[at] < utf8.RuneSelf; at++ {
		c := foldedASCII[text[at]]
		if folded[end] = c; (c^' ')|(last^' ') != 0 { // Not two spaces. Written so, it compiles to no branch.
			end++
		}
		last = c
	}
	return folded[:end], at
}

const foldedASCII = "                                 !\"#$%&'()*+,-./0123456789:;<=>?@abcdefghijklmnopqrstuvwxyz[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~\x7f"

func foldRune(folded []byte, r rune, encoded string) []byte {
	// Only what comes down to ASCII is taken apart: й is no и, and が no か.
	if parts := norm.NFKD.PropertiesString(encoded).Decomposition(); len(parts) > 0 && parts[0] < utf8.RuneSelf {
		return fold(folded, string(parts), nil)
	}
	switch {
	case unicode.IsSpace(r):
		return fold(folded, " ", nil)
	case 0x300 <= r && r <= 0x36F: // Combining accents.
		return folded
	case r == '’':
		return append(folded, '\'')
	}
	return utf8.AppendRune(folded, unicode.ToLower(unicode.ToUpper(r)))
}

// Span is a piece of a text.
type Span struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// Mark splits text into what matches a term and what does not.
func (t Terms) Mark(text string) []Span {
	var spans []Span
	end := 0
	for _, found := range t.find(text) {
		if found.start > end {
			spans = append(spans, Span{Text: text[end:found.start]})
		}
		spans, end = append(spans, Span{text[found.start:found.end], true}), found.end
	}
	if end < len(text) {
		spans = append(spans, Span{Text: text[end:]})
	}
	return spans
}

type extent struct{ start, end int }

// find returns where the terms are in text, in order and merged.
func (t Terms) find(text string) []extent {
	if len(t) == 0 {
		return nil
	}
	var origins []int32
	folded := fold(nil, text, &origins)
	origins = append(origins, int32(len(text)))
	var found, merged []extent
	for _, term := range t {
		for from := 0; ; {
			at := bytes.Index(folded[from:], term)
			if at < 0 {
				break
			}
			from += at + len(term)
			end := from
			for origins[end] == origins[from-1] { // The term ends within a ligature.
				end++
			}
			found = append(found, extent{int(origins[from-len(term)]), int(origins[end])})
		}
	}
	slices.SortFunc(found, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	for _, next := range found {
		if last := len(merged) - 1; last >= 0 && next.start <= merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// first returns where the first term to occur does. A long text is taken in overlapping pieces.
func (t Terms) first(text string) (extent, bool) {
	const piece = 64 << 10
	for from := 0; from < len(text) && len(t) > 0; from += piece / 2 {
		window := text[from:min(from+piece, len(text))]
		if folded := fold(nil, window, nil); slices.ContainsFunc(t, func(term []byte) bool { return bytes.Contains(folded, term) }) {
			found := t.find(window)[0]
			return extent{from + found.start, from + found.end}, true
		}
	}
	return extent{}, false
}

// Snippet is about size bytes of text around the first match, on one line.
func (t Terms) Snippet(text string, size int) []Span {
	const word = 20 // How far an end moves so as not to cut one.
	start, end := 0, size
	if found, ok := t.first(text); ok {
		start = max(min(found.start-size/4, len(text)-size), 0)
		end = max(start+size, min(found.end, start+4*size))
	}
	end = min(end, len(text))
	if start < word {
		start = 0
	} else if space := strings.LastIndexAny(text[start-word:start], " \n"); space >= 0 {
		start += space + 1 - word
	}
	if len(text)-end < word {
		end = len(text)
	} else if space := strings.IndexAny(text[end:end+word], " \n"); space >= 0 {
		end += space
	}
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	spans := t.Mark(strings.Join(strings.Fields(text[start:end]), " "))
	if start > 0 {
		spans = slices.Insert(spans, 0, Span{Text: "…"})
	}
	if end < len(text) {
		spans = append(spans, Span{Text: "…"})
	}
	return spans
}
