package jsregexp

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxSize bounds a pattern, and its program once counted repeats are written out.
const maxSize = 10_000

var errTooLarge = errors.New("it is too large")

type parser struct {
	rest       string
	backward   bool
	groups     []string // their names, or ""
	loops      int
	referenced int // the highest group that is referred to
	captures   bool
	firstLoop  int // the slots of loops follow those of groups
}

// Compile reads a pattern.
func Compile(pattern string) (*Regexp, error) {
	if len(pattern) > maxSize {
		return nil, errTooLarge
	}
	if backslashes := len(pattern) - len(strings.TrimRight(pattern, `\`)); backslashes%2 == 1 {
		return nil, errors.New("it ends in a backslash")
	}
	p := &parser{rest: pattern}
	code, err := p.alternatives()
	if err == nil && p.referenced > 0 { // Only now is it known that captures are needed.
		p = &parser{rest: pattern, captures: true, firstLoop: 2 * len(p.groups)}
		code, err = p.alternatives()
	}
	switch {
	case err != nil:
		return nil, err
	case p.rest != "":
		return nil, errors.New(`a ")" closes nothing`)
	case p.referenced > len(p.groups):
		return nil, errors.New("it refers to a group that is not there")
	}
	return &Regexp{code, p.firstLoop + p.loops, code.requiredText()}, nil
}

// requiredText is the literal text that every match starts with.
func (p program) requiredText() string {
	var text strings.Builder
	for _, in := range p {
		if in.op == opChar && in.set.isSingle() && in.set[0].low < utf8.RuneSelf {
			text.WriteRune(in.set[0].low)
		} else if in.op != opStart {
			break
		}
	}
	return text.String()
}

func (p *parser) eat(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) alternatives() (program, error) {
	var code program
	for p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')' {
		term, err := p.term()
		switch {
		case err != nil:
			return nil, err
		case len(code)+len(term) > maxSize:
			return nil, errTooLarge
		case p.backward:
			code = append(term, code...)
		default:
			code = append(code, term...)
		}
	}
	if !p.eat("|") {
		return code, nil
	}
	others, err := p.alternatives()
	if len(code)+len(others) > maxSize {
		return nil, errTooLarge
	}
	return slices.Concat(program{{op: opFork, n: 1, other: len(code) + 2}}, code, program{{op: opJump, n: len(others) + 1}}, others), err
}

func (p *parser) term() (program, error) {
	if _, _, found := p.quantifier(); found {
		return nil, errors.New("there is nothing to repeat")
	}
	switch {
	case p.eat("^"):
		return program{{op: opStart}}, nil
	case p.eat("$"):
		return program{{op: opEnd}}, nil
	case p.eat(`\b`):
		return program{{op: opBoundary}}, nil
	case p.eat(`\B`):
		return program{{op: opBoundary, negated: true}}, nil
	case strings.HasPrefix(p.rest, "(?<=") || strings.HasPrefix(p.rest, "(?<!"): // Unlike a lookahead, it cannot be repeated.
		return p.atom()
	}
	atom, err := p.atom()
	least, most, found := p.quantifier()
	if err != nil || !found {
		return atom, err
	}
	return p.repeated(atom, least, most, p.eat("?"))
}

func (p *parser) atom() (program, error) {
	var set charSet
	var err error
	switch {
	case p.eat("("):
		return p.group()
	case p.eat(`\k<`):
		name := p.groupName()
		if name == "" || !slices.Contains(p.groups, name) {
			return nil, errors.New("it refers to a name that no earlier group has")
		}
		return p.reference(slices.Index(p.groups, name) + 1), nil
	case len(p.rest) > 1 && p.rest[0] == '\\' && '1' <= p.rest[1] && p.rest[1] <= '9' && p.eat(`\`):
		return p.reference(p.number()), nil
	case p.eat("."):
		set = lineBreaks.complement()
	case p.eat("["):
		set, err = p.class()
	default:
		set = p.character()
	}
	return program{{op: opChar, set: set, backward: p.backward}}, err
}

func (p *parser) reference(group int) program {
	p.referenced = max(p.referenced, group)
	return program{{op: opRepeat, n: 2 * (group - 1), backward: p.backward}}
}

func (p *parser) groupName() string {
	name, rest, found := strings.Cut(p.rest, ">")
	if !found {
		return ""
	}
	p.rest = rest
	return name
}

// group reads what follows "(".
func (p *parser) group() (program, error) {
	for _, opening := range []string{"?=", "?!", "?<=", "?<!"} {
		if p.eat(opening) {
			body, err := p.enclosed(opening[1] == '<')
			return program{{op: opLook, body: body, negated: strings.HasSuffix(opening, "!")}}, err
		}
	}
	if p.eat("?:") {
		return p.enclosed(p.backward)
	}
	name := ""
	if p.eat("?<") {
		name = p.groupName()
	}
	first, last := 2*len(p.groups), 2*len(p.groups)+1
	p.groups = append(p.groups, name)
	body, err := p.enclosed(p.backward)
	if !p.captures {
		return body, err
	}
	if p.backward {
		first, last = last, first
	}
	return slices.Concat(program{{op: opMark, n: first}}, body, program{{op: opMark, n: last}}), err
}

func (p *parser) enclosed(backward bool) (program, error) {
	outer := p.backward
	p.backward = backward
	body, err := p.alternatives()
	if p.backward = outer; err == nil && !p.eat(")") {
		err = errors.New(`a "(" is not closed`)
	}
	return body, err
}
