// Package text words messages for people and models.
package text

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable escapes whatever a terminal would act on or hide, line breaks too.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
			continue
		}
		b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
	}
	return b.String()
}

// PrintableLines yields the lines of a text, each as [Printable] but with its tabs.
func PrintableLines(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(strings.TrimRight(s, "\r\n")) {
			cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
			for i, cell := range cells {
				cells[i] = Printable(cell)
			}
			if !yield(strings.Join(cells, "\t")) {
				return
			}
		}
	}
}

// Count words "1 file" or "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Clip cuts s to about limit bytes, marking the cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}

// Quote makes a name of any content safe to put into a sentence.
func Quote(s string) string {
	return `"` + strings.ReplaceAll(Printable(Clip(s, 200)), `"`, `\"`) + `"`
}

// List quotes the first few names and counts the rest.
func List(names []string) string { return ListUpTo(names, 5) }

// ListUpTo is [List] with a choice of how many are shown.
func ListUpTo(names []string, shown int) string {
	quoted := make([]string, min(len(names), shown))
	for i := range quoted {
		quoted[i] = Quote(names[i])
	}
	list := strings.Join(quoted, ", ")
	if len(names) > shown {
		list += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return list
}

// Suggest words a hint for a name that is not among the choices.
func Suggest(name string, choices []string) string {
	if best, ok := Nearest(name, choices); ok {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "choose from " + strings.Join(choices, ", ")
}

// Nearest returns the choice that name may be a misspelling of.
func Nearest(name string, choices []string) (string, bool) {
	best, bestDistance := "", len(name)/3+2
	for _, choice := range choices {
		if d := Distance(strings.ToLower(Clip(name, 100)), strings.ToLower(choice)); d < min(bestDistance, len(choice)/2+1) {
			best, bestDistance = choice, d
		}
	}
	return best, best != ""
}

// IsSwap reports two texts that differ only in the order of two neighbouring bytes.
func IsSwap(a, b string) bool {
	for i := 0; len(a) == len(b) && i < len(a)-1; i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// Distance is Levenshtein's, in bytes.
func Distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// Words is a set of names written as one string, separated by spaces. Being a
// constant, it costs nothing at start-up, as a map would.
type Words string

// Has reports whether name is in the set.
func (w Words) Has(name string) bool {
	if name == "" {
		return false
	}
	for from := 0; ; from++ {
		i := strings.Index(string(w[from:]), name)
		if i < 0 {
			return false
		}
		from += i
		end := from + len(name)
		if (from == 0 || w[from-1] == ' ') && (end == len(w) || w[end] == ' ') {
			return !strings.Contains(name, " ")
		}
	}
}

// Identifiers yields each run of letters, digits and underscores.
func Identifiers(s string) iter.Seq[string] {
	return strings.FieldsFuncSeq(s, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Set makes names quick to look up.
func Set(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
