package shell

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// A hole is one character of Unicode's last private-use plane, standing for
// text that is not known yet. Being a character, it travels through variables,
// pipes and nested scripts like any other, and its number says where it came from.
type hole struct {
	from   *Command
	search *Search // set if it stands for each of many paths
}

const (
	firstHole = 0x100000
	lastHole  = 0x10FFFD
	holeLead  = 0xF4 // the first byte of each hole in UTF-8, and of nothing else

	unknown = string(rune(firstHole)) // from nowhere in particular
)

func isHole(r rune) bool { return r >= firstHole }

// Known reports whether s has no holes.
func Known(s string) bool { return strings.IndexByte(s, holeLead) < 0 }

// Unknown reports whether s is nothing but holes.
func Unknown(s string) bool { return s != "" && strings.TrimFunc(s, isHole) == "" }

// Show writes each hole as "…".
func Show(s string) string { return replaceHoles(s, '…') }

func withoutHoles(s string) string { return replaceHoles(s, utf8.RuneError) }

func replaceHoles(s string, with rune) string {
	if Known(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if isHole(r) {
			return with
		}
		return r
	}, s)
}

func (s *Script) newHole(h hole) string {
	if firstHole+len(s.holes) > lastHole {
		return unknown
	}
	s.holes = append(s.holes, h)
	return string(rune(firstHole + len(s.holes) - 1))
}

func (s *Script) holesIn(text string) iter.Seq[hole] {
	return func(yield func(hole) bool) {
		for {
			i := strings.IndexByte(text, holeLead)
			if i < 0 {
				return
			}
			r, size := utf8.DecodeRuneInString(text[i:])
			if isHole(r) && int(r-firstHole) < len(s.holes) && !yield(s.holes[r-firstHole]) {
				return
			}
			text = text[i+size:]
		}
	}
}

// Sources returns the commands whose output is part of the texts.
func (s *Script) Sources(texts ...string) []*Command {
	var sources []*Command
	for _, text := range texts {
		for h := range s.holesIn(text) {
			if h.from != nil {
				sources = append(sources, h.from)
			}
		}
	}
	return slices.Compact(sources)
}

// Origin returns such a command if text may hold its output, however filtered.
func (c *Command) Origin(text string, is func(*Command) bool) *Command {
	seen := map[*Command]bool{}
	for queue := c.script.Sources(text); len(queue) > 0; queue = queue[1:] {
		if source := queue[0]; is(source) {
			return source
		} else if !seen[source] {
			seen[source] = true
			queue = append(queue, c.script.Sources(source.Stdin)...)
		}
	}
	return nil
}

// blur stands for something computed from the texts: the value is lost, but
// not where it came from.
func blur(texts ...string) string {
	var holes strings.Builder
	for _, text := range texts {
		if i := strings.IndexByte(text, holeLead); i >= 0 {
			_, size := utf8.DecodeRuneInString(text[i:])
			holes.WriteString(text[i : i+size])
		}
	}
	return holes.String() + unknown
}
