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

func (t Terms) areAllIn(folded []byte) bool {
	return !slices.ContainsFunc(t, func(term []byte) bool { return !bytes.Contains(folded, term) })
}

// fold appends the text as it is compared. If origins is given, it gets the
// offset in text of each byte appended. A change here needs a migration that rebuilds the index.
func fold(folded []byte, text string, origins *[]int32) []byte {
	for at := 0; at < len(text); {
		before, start := len(folded), at
		switch c := text[at]; {
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(text[at:])
			folded = foldRune(folded, r, text[at:at+size])
			at += size - 1
		case 'A' <= c && c <= 'Z':
			folded = append(folded, c+'a'-'A')
		case c > ' ':
			folded = append(folded, c)
		default:
			folded = appendSpace(folded)
		}
		at++
		for i := before; origins != nil && i < len(folded); i++ {
			*origins = append(*origins, int32(start))
		}
	}
	return folded
}

func foldRune(folded []byte, r rune, encoded string) []byte {
	// Only what comes down to ASCII is taken apart: й is no и, and が no か.
	if parts := norm.NFKD.PropertiesString(encoded).Decomposition(); len(parts) > 0 && parts[0] < utf8.RuneSelf {
		return fold(folded, string(parts), nil)
	}
	switch {
	case unicode.IsSpace(r):
		return appendSpace(folded)
	case 0x300 <= r && r <= 0x36F: // Combining accents.
		return folded
	case r == '’':
		return append(folded, '\'')
	}
	return utf8.AppendRune(folded, unicode.ToLower(unicode.ToUpper(r)))
}

func appendSpace(folded []byte) []byte {
	if len(folded) > 0 && folded[len(folded)-1] == ' ' {
		return folded
	}
	return append(folded, ' ')
}

// appendGrams appends, from each character on, the shortest run that has three
// bytes and no space: three Latin letters, two Cyrillic ones, or one ideograph.
// A text holds every gram of its parts, so the index can only err towards too
// many messages, which are then read. FTS5's own trigrams would miss 连接.
func appendGrams(grams, folded []byte) []byte {
	var recent [1024]uint64 // Repeats are harmless, but slow.
	for word := range bytes.SplitSeq(folded, []byte{' '}) {
		for start := 0; start+3 <= len(word); start++ {
			if !utf8.RuneStart(word[start]) {
				continue
			}
			end := start + 3
			for end < len(word) && !utf8.RuneStart(word[end]) {
				end++
			}
			var packed uint64
			for _, c := range word[start:end] {
				packed = packed<<8 | uint64(c)
			}
			if slot := &recent[packed*0x9E3779B97F4A7C15>>54]; *slot != packed {
				*slot = packed
				grams = appendToken(grams, word[start:end])
			}
		}
	}
	return grams
}

// appendToken moves punctuation above ASCII, where FTS5 takes it for letters and never for syntax.
func appendToken(tokens, gram []byte) []byte {
	for _, c := range gram {
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') {
			c |= 0x80
		}
		tokens = append(tokens, c)
	}
	return append(tokens, ' ')
}

// match is the FTS5 query for the messages that may hold the terms, or "" if the terms are too short to tell.
func (t Terms) match() string {
	const enough = 12 // More would cost more to look up than they save.
	grams := bytes.Split(appendGrams(nil, bytes.Join(t, []byte{' '})), []byte{' '})
	grams = grams[:len(grams)-1]
	var query strings.Builder
	for i := range min(len(grams), enough) {
		query.WriteString(`"` + string(grams[i*len(grams)/min(len(grams), enough)]) + `" `)
	}
	return query.String()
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

// Snippet is about size bytes of text around the first match, on one line.
func (t Terms) Snippet(text string, size int) []Span {
	start, end := 0, size
	if found := t.find(text); len(found) > 0 {
		start = max(min(found[0].start-size/4, len(text)-size), 0)
		end = max(start+size, min(found[0].end, start+4*size))
	}
	if end = min(end, len(text)); end > len(text)-size/10 {
		end = len(text)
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
