package jsregexp

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

const unbounded = -1

func (p *parser) quantifier() (least, most int, found bool) {
	switch start := p.rest; {
	case p.eat("*"):
		return 0, unbounded, true
	case p.eat("+"):
		return 1, unbounded, true
	case p.eat("?"):
		return 0, 1, true
	case p.eat("{"):
		least = p.number()
		if most = least; p.eat(",") {
			most = p.number()
		}
		if least != unbounded && p.eat("}") {
			return least, most, true
		}
		p.rest = start // Any other brace is a literal.
	}
	return 0, 0, false
}

// number reads digits, and gives unbounded if there are none.
func (p *parser) number() int {
	digits := p.rest[:len(p.rest)-len(strings.TrimLeft(p.rest, "0123456789"))]
	if !p.eat(digits) || digits == "" {
		return unbounded
	}
	n, _ := strconv.Atoi(digits) // On overflow it gives the largest int.
	return min(n, maxSize+1)
}

func (p *parser) repeated(atom program, least, most int, lazy bool) (program, error) {
	if most != unbounded && most < least {
		return nil, errors.New("the numbers of a repeat are out of order")
	}
	if max(least, most)*(len(atom)+3) > maxSize {
		return nil, errTooLarge
	}
	code := slices.Repeat(atom, least)
	if len(atom) != 1 || atom[0].op != opChar { // A round that matches nothing must end the loop.
		slot := p.firstLoop + p.loops
		p.loops++
		atom = slices.Concat(program{{op: opMark, n: slot}}, atom, program{{op: opProgress, n: slot}})
	}
	optional := func(length int) instruction {
		if lazy {
			return instruction{op: opFork, n: length, other: 1}
		}
		return instruction{op: opFork, n: 1, other: length}
	}
	if most == unbounded {
		return slices.Concat(code, program{optional(len(atom) + 2)}, atom, program{{op: opJump, n: -len(atom) - 1}}), nil
	}
	for left := most - least; left > 0; left-- {
		code = append(append(code, optional(left*(len(atom)+1))), atom...)
	}
	return code, nil
}
