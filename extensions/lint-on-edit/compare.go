package lintonedit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/gustlock/gustlock/internal/text"
)

// These mark a finding that keeps a linter from seeing the others.
const (
	syntaxRule  = "syntax"
	compileRule = "compile"
)

type finding struct {
	File    string `json:"-"`
	Line    int    `json:"l"`
	Column  int    `json:"c"`
	Message string `json:"m"`
	Rule    string `json:"r"`
	Warning bool   `json:"w,omitempty"`
	MidWork bool   `json:"-"`
}

func isSyntax(f finding) bool { return f.Rule == syntaxRule || f.Rule == compileRule }

// kind is the same for a finding that has moved, though its message may hold a line number or a length.
func (f finding) kind() string {
	if f.isMeasure() {
		return f.Rule
	}
	var kind strings.Builder
	kind.WriteString(f.Rule)
	for word := range text.Identifiers(f.Message) {
		if !unicode.IsDigit(rune(word[0])) {
			kind.WriteString(" " + word)
		}
	}
	return kind.String()
}

// isMeasure reports a finding such as "too complex (12)", which stays the same under another name or count.
func (f finding) isMeasure() bool {
	rule := strings.ToLower(f.Rule)
	return text.Words("E501 C901").Has(f.Rule) || strings.HasPrefix(rule, "plr09") ||
		slices.ContainsFunc([]string{"max-", "complexity", "cyclo", "cognit", "funlen", "too_many", "excessive"}, func(part string) bool { return strings.Contains(rule, part) })
}

// version is a file on one side of a change.
type version struct {
	lines []string
	// place is equal on both sides for a line that the change kept. For the
	// lines of one changed stretch it is equal too, and negative.
	place []int
}

func (v version) at(f finding) int { return min(f.Line, len(v.lines)) - 1 }

func (v version) text(f finding) string { return strings.Join(strings.Fields(v.lines[v.at(f)]), "") }

func align(before, after string) (old, now version) {
	clean := func(content string) string {
		return strings.TrimSuffix(strings.ReplaceAll(content, "\r\n", "\n"), "\n") + "\n"
	}
	before, after = clean(before), clean(after)
	old.lines, now.lines = strings.Split(before, "\n"), strings.Split(after, "\n")
	old.place, now.place = make([]int, 0, len(old.lines)), make([]int, 0, len(now.lines))
	kept := 0
	keep := func(lines int) {
		for range lines {
			kept++
			old.place, now.place = append(old.place, kept), append(now.place, kept)
		}
	}
	// Most edits are small, and the diff need not see the rest.
	head, tail := 0, 0
	shorter := min(len(old.lines), len(now.lines)) - 1
	for head < shorter && old.lines[head] == now.lines[head] {
		head++
	}
	for head+tail < shorter && old.lines[len(old.lines)-2-tail] == now.lines[len(now.lines)-2-tail] {
		tail++
	}
	middle := func(v version) []byte {
		return []byte(strings.Join(append(slices.Clone(v.lines[head:len(v.lines)-1-tail]), ""), "\n"))
	}
	keep(head)
	started := false
	for line := range strings.Lines(string(diff.Diff("a", middle(old), "b", middle(now)))) {
		switch {
		case line[0] == '@':
			var start int
			_, _ = fmt.Sscanf(line, "@@ -%d", &start) // The format is fixed.
			keep(head + start - 1 - len(old.place))
			started = true
		case !started:
		case line[0] == '-':
			old.place = append(old.place, -kept-1)
		case line[0] == '+':
			now.place = append(now.place, -kept-1)
		default:
			keep(1)
		}
	}
	keep(len(old.lines) - len(old.place))
	return old, now
}

// introduced returns the findings that the change from before to after has brought.
// If blind, the old ones may be incomplete, and only changed lines count.
func introduced(before, after string, was, found []finding, blind bool) []finding {
	if len(found) == 0 {
		return nil
	}
	old, now := align(before, after)
	was, found = slices.Clone(was), slices.Clone(found)
	// Each old finding excuses one: first where it was, then wherever its line has gone.
	for _, where := range []func(version, finding) string{
		func(v version, f finding) string {
			return strconv.Itoa(v.place[v.at(f)]) + " " + strconv.Itoa(f.Column) + " " + v.lines[v.at(f)]
		},
		func(v version, f finding) string { return strconv.Itoa(v.place[v.at(f)]) },
		func(v version, f finding) string {
			if strings.HasSuffix(strings.TrimSuffix(f.Rule, ")"), "max-lines") { // It points at the limit, whatever is there.
				return ""
			}
			return v.text(f)
		},
	} {
		spare, used := map[string]int{}, map[string]int{}
		for _, f := range was {
			spare[f.kind()+"\x00"+where(old, f)]++
		}
		found = slices.DeleteFunc(found, func(f finding) bool {
			key := f.kind() + "\x00" + where(now, f)
			if spare[key] == used[key] {
				return false
			}
			used[key]++
			return true
		})
		if len(found) == 0 {
			break
		}
		was = slices.DeleteFunc(was, func(f finding) bool {
			key := f.kind() + "\x00" + where(old, f)
			used[key]--
			return used[key] >= 0
		})
	}
	return slices.DeleteFunc(found, func(f finding) bool { return blind && now.place[now.at(f)] > 0 })
}

// dropMoved drops the findings that have come, with their line, out of another file.
func dropMoved(fresh []finding, ch changes, was, found map[string][]finding) []finding {
	if len(fresh) == 0 || len(ch.before) < 2 {
		return fresh
	}
	left := map[string]int{}
	for abs, before := range ch.before {
		old := version{lines: strings.Split(before, "\n")}
		for _, f := range introduced(ch.after[abs], before, found[abs], was[abs], false) {
			left[f.kind()+"\x00"+old.text(f)]++
		}
	}
	versions := map[string]version{}
	return slices.DeleteFunc(fresh, func(f finding) bool {
		if _, split := versions[f.File]; !split {
			versions[f.File] = version{lines: strings.Split(ch.after[f.File], "\n")}
		}
		key := f.kind() + "\x00" + versions[f.File].text(f)
		left[key]--
		return left[key] >= 0
	})
}
