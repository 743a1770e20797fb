package history

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// The index knows which messages hold each gram. A text has every gram of its
// parts, so the index can only err towards too many messages, which are then
// read. FTS5's own trigrams would miss 连接, and rule out too few messages of
// English. A change here needs a migration that rebuilds the index.

const gramSize = 4

// gramsOf yields, from each character of a word on, the shortest run of four bytes
// or more: four Latin letters, or two Cyrillic ones or ideographs. The last runs are shorter.
func gramsOf(folded []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for word := range bytes.SplitSeq(folded, []byte{' '}) {
			for start := range word {
				end := min(start+gramSize, len(word))
				for end < len(word) && !utf8.RuneStart(word[end]) {
					end++
				}
				if utf8.RuneStart(word[start]) && isTelling(word[start:end]) && !yield(word[start:end]) {
					return
				}
			}
		}
	}
}

// isTelling is false for one or two ASCII characters, which most messages hold.
func isTelling(gram []byte) bool { return len(gram) > 2 || gram[0] >= utf8.RuneSelf }

// tokensOf is what the index is given for a text.
func tokensOf(text string) string {
	var recent [2048]uint64 // Repeats are harmless, but slow.
	tokens := make([]byte, 0, 3*min(len(text), 1<<16))
	for gram := range gramsOf(fold(make([]byte, 0, len(text)), text, nil)) {
		var packed uint64
		for _, c := range gram {
			packed = packed<<8 | uint64(c)
		}
		if slot := &recent[packed*0x9E3779B97F4A7C15>>53]; *slot != packed {
			*slot = packed
			tokens = append(appendToken(tokens, gram), ' ')
		}
	}
	return string(tokens)
}

// appendToken moves punctuation above ASCII, where FTS5 takes it for letters and never for syntax.
func appendToken(tokens, gram []byte) []byte {
	for _, c := range gram {
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') {
			c |= 0x80
		}
		tokens = append(tokens, c)
	}
	return tokens
}

// match is the FTS5 query for the messages that may hold the terms, or "" if they are too short to tell.
func (t Terms) match() string {
	var whole, partial []string
	for gram := range gramsOf(bytes.Join(t, []byte{' '})) {
		if token := `"` + string(appendToken(nil, gram)) + `"`; len(gram) >= gramSize {
			whole = append(whole, token)
		} else {
			partial = append(partial, token+"*") // In a message, the word may go on.
		}
	}
	if len(whole) == 0 { // A prefix costs as much as all the grams that start with it.
		whole = partial
	}
	const enough = 10 // More would cost more to look up than they save.
	chosen := make([]string, min(len(whole), enough))
	for i := range chosen {
		chosen[i] = whole[i*(len(whole)-1)/max(len(chosen)-1, 1)]
	}
	return strings.Join(slices.Compact(chosen), " ")
}
