package skillspec

import (
	"iter"
	"strings"

	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

var bannedWords = [...]string{"advanced", "comprehensive", "cutting-edge", "intelligent", "powerful", "revolutionary", "robust", "seamless"}

func isWordByte(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 || c == '-' }

// words yields where each word starts and ends.
func words(s string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i := 0; i < len(s); i++ {
			start := i
			for i < len(s) && isWordByte(s[i]) {
				i++
			}
			if i > start && !yield(start, i) {
				return
			}
		}
	}
}

func isBanned(word string) bool {
	for i := range bannedWords {
		if len(word) == len(bannedWords[i]) && word[0]|0x20 == bannedWords[i][0] && strings.EqualFold(word, bannedWords[i]) {
			return true
		}
	}
	return false
}

func reportBanned(skill *Skill, offset int, word string) *report.Finding {
	return skill.At(offset, bannedWord, "the word %q is banned", word).So("Praise tells the model nothing.").Hint("say what the skill does, or leave the word out")
}

// countSentences counts an unfinished one too, and no stop in code or after a common abbreviation.
func countSentences(prose string) (count int) {
	const abbreviations text.Words = "e.g. i.e. vs. cf. etc. approx."
	isOpen, inCode := false, false
	for word := range strings.FieldsSeq(prose) {
		if strings.Count(word, "`")%2 == 1 {
			inCode = !inCode
		}
		word = strings.TrimRight(word, `*_)"'”’`)
		isOpen = inCode || word == "" || strings.IndexByte(".!?", word[len(word)-1]) < 0 || strings.HasSuffix(word, "..") ||
			abbreviations.Has(strings.ToLower(strings.TrimLeft(word, "(*_")))
		if !isOpen {
			count++
		}
	}
	if isOpen {
		count++
	}
	return count
}
