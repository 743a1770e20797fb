package secrets

import "strings"

// followers lists, for each letter, those that commonly follow it in English
// and in identifiers. About two pairs in five of random letters are among them.
var followers = [26]string{
	"bcdfgiklmnprstuvwxy", "aeijlorsuy", "acehiklorstuy", "abdeilmorsuy", "abcdefgilmnpqrstvwxy", "aefilortuy",
	"aeghilnorsu", "aeimortu", "abcdefglmnoprstvxz", "aeosuw", "aeinsu", "adefilostuy", "abeilmopsuy",
	"acdefgiklnopstuvy", "abcdfgiklmnoprstuvwx", "aehiloprstuy", "lu", "acdegiklmnorstuvy", "acehiklmopqstuwy",
	"acehiloprstuwy", "abcdefgilmnprst", "aeio", "aehinorst", "aceipt", "elmnopst", "aeio",
}

// random reports whether s was more likely drawn by a machine than made of
// words. Entropy cannot tell: a short key has no more of it than a long name.
func random(s string) bool {
	if hex.all(s) || isUUID(s) {
		return digit.in(s) && letter.in(s)
	}
	if phrase(s) {
		return false
	}
	var inWords, letters, digits int
	for i := 0; i < len(s); {
		end := wordEnd(s, i)
		switch {
		case digit.has(s[i]):
			digits++
		case letter.has(s[i]):
			letters += end - i
			// Short words arise by chance, so they count in full only between separators.
			apart := (i == 0 || !alnum.has(s[i-1])) && (end == len(s) || !alnum.has(s[end]))
			if w := s[i:end]; pronounceable(w) && (len(w) > 3 || apart) {
				inWords += len(w)
			} else if pronounceable(w) {
				inWords += 2
			}
		}
		i = end
	}
	if digits == 0 && letters < 32 { // Few keys lack digits, and most names do.
		return inWords*10 < letters*4
	}
	return letters >= 3 && inWords*10 < (letters+digits*2/3)*6
}

// phrase reports whether s is short parts with a word among them, such as
// "gss_krb5_rfc1964_keydata", where abbreviations outweigh the words.
func phrase(s string) bool {
	parts, hasWord := 0, false
	for part := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == '_' || r == '-' || r == '.' }) {
		if len(part) > 10 {
			return false
		}
		parts++
		if len(part) > 4 && (lower | digit).all(part) {
			part = strings.Map(undisguise, part)
		}
		hasWord = hasWord || len(part) > 3 && letter.all(part) && wordEnd(part, 0) == len(part) && pronounceable(part)
	}
	return parts >= 3 && hasWord
}

func pronounceable(w string) bool {
	if len(w) < 3 || !strings.ContainsAny(w, "aeiouyAEIOUY") {
		return false
	}
	odd := 0
	for i := 1; i < len(w); i++ {
		if strings.IndexByte(followers[(w[i-1]|0x20)-'a'], w[i]|0x20) < 0 {
			odd++
		}
	}
	return odd <= len(w)/7
}

// patterned reports whether much of s repeats or counts, as in "xxxx", "abcdef" and "a1b2c3".
func patterned(s string) bool {
	follows := func(i, lag int) bool { return i >= lag && (s[i]|0x20)-(s[i-lag]|0x20) <= 1 }
	predictable := 0
	for i := range len(s) {
		if follows(i, 1) && follows(i-1, 1) || follows(i, 2) && follows(i-1, 2) && follows(i-2, 2) {
			predictable++
		}
	}
	if predictable >= 4 && predictable*10 >= len(s)*3 {
		return true
	}
	const probe = 6
	tail := s[max(0, len(s)-probe):]
	return len(s) >= 2*probe && strings.Count(s, tail) > max(1, len(s)/40)
}
