// Package jsregexp matches as JavaScript's RegExp does without flags, lookarounds
// and backreferences included, except that it reads code points, not UTF-16.
//
// Package regexp lacks lookarounds, and the libraries that have them build
// tables at start-up, which every hook call would pay for.
package jsregexp

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxSteps is the time-out, some 10 ms. Being a count, it does not depend on the machine's load.
const maxSteps = 1_000_000

// ErrTooSlow is the end of a match that backtracks without bound.
var ErrTooSlow = errors.New("it takes too long to match")

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	program  program
	slots    int
	required string // text that every match contains
}

type opcode uint8

const (
	opChar     opcode = iota // one character of set
	opFork                   // try the instruction at n; failing that, the one at other
	opJump                   // go to n
	opMark                   // note the position in slot n
	opProgress               // fail if the position is still that of slot n
	opRepeat                 // the text between slots n and n+1
	opLook                   // body matches here
	opStart
	opEnd
	opBoundary
)

// instruction has jumps that are relative, so that programs can be joined and repeated.
type instruction struct {
	op       opcode
	negated  bool
	backward bool // it is in a lookbehind
	n, other int
	set      charSet
	body     program
}

type program []instruction

// Match reports whether the pattern matches anywhere in s.
func (re *Regexp) Match(s string) (bool, error) {
	if !strings.Contains(s, re.required) {
		return false, nil
	}
	m := matcher{text: s, slots: slices.Repeat([]int{-1}, re.slots)}
	anchored := len(re.program) > 0 && re.program[0].op == opStart
	for at := 0; at <= len(s) && (at == 0 || !anchored); at++ {
		found := (at == len(s) || utf8.RuneStart(s[at])) && m.run(re.program, 0, at)
		if m.steps > maxSteps {
			return false, ErrTooSlow
		}
		if found {
			return true, nil
		}
	}
	return false, nil
}

type matcher struct {
	text  string
	slots []int
	steps int
}

func (m *matcher) run(p program, pc, at int) bool {
	for ; pc < len(p); pc++ {
		if m.steps++; m.steps > maxSteps {
			return false
		}
		in, ok := &p[pc], true
		switch in.op {
		case opChar:
			m.steps += len(in.set) / 16 // A huge class is no single step.
			at, ok = m.char(in, at)
		case opFork:
			if m.run(p, pc+in.n, at) {
				return true
			}
			pc += in.other - 1
		case opJump:
			pc += in.n - 1
		case opMark:
			old := m.slots[in.n]
			if m.slots[in.n] = at; m.run(p, pc+1, at) {
				return true
			}
			m.slots[in.n], ok = old, false
		case opProgress:
			ok = m.slots[in.n] != at
		case opRepeat:
			at, ok = m.repeat(in, at)
		case opLook:
			// A lookaround keeps its captures only if all that follows matches.
			old := slices.Clone(m.slots)
			m.steps += len(old)
			if m.run(in.body, 0, at) != in.negated && m.run(p, pc+1, at) {
				return true
			}
			m.slots, ok = old, false
		case opStart:
			ok = at == 0
		case opEnd:
			ok = at == len(m.text)
		case opBoundary:
			ok = (m.isWord(at-1) != m.isWord(at)) != in.negated
		}
		if !ok {
			return false
		}
	}
	return true
}

func (m *matcher) char(in *instruction, at int) (int, bool) {
	if in.backward {
		r, size := utf8.DecodeLastRuneInString(m.text[:at])
		return at - size, size > 0 && in.set.has(r)
	}
	r, size := utf8.DecodeRuneInString(m.text[at:])
	return at + size, size > 0 && in.set.has(r)
}

func (m *matcher) repeat(in *instruction, at int) (int, bool) {
	start, end := m.slots[in.n], m.slots[in.n+1]
	switch {
	case start < 0 || end < start: // A group that took no part matches nothing.
		return at, true
	case in.backward:
		return at - (end - start), strings.HasSuffix(m.text[:at], m.text[start:end])
	}
	return at + (end - start), strings.HasPrefix(m.text[at:], m.text[start:end])
}

func (m *matcher) isWord(at int) bool {
	return at >= 0 && at < len(m.text) && wordChars.has(rune(m.text[at]))
}
