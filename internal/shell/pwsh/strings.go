package pwsh

import (
	"strconv"
	"strings"
)

// template collects the parts of a string.
type template struct {
	parts []Node
	text  strings.Builder
}

func (t *template) add(part Node) {
	t.parts = append(t.parts, &Text{Value: t.text.String()}, part)
	t.text.Reset()
}

func (t *template) node(bare bool) Node {
	last := &Text{Value: t.text.String(), Bare: bare}
	if t.parts == nil {
		return last
	}
	return &Template{Parts: append(t.parts, last), Bare: bare}
}

// word reads an argument that does not start with a quote.
func (p *parser) word() Node {
	t := new(template)
	for !endsWord(p.peek()) && !(p.peek() == '`' && p.peekAt(1) == '\n') {
		if oneOf(p.peek(), `'"`) {
			p.quoted(t)
		} else {
			p.expandable(t)
		}
	}
	return t.node(true)
}

func (p *parser) quoted(t *template) {
	quote := p.peek()
	for p.next(); p.peek() != endOfText; {
		switch {
		case p.peek() == quote:
			if p.next(); p.peek() != quote {
				return
			}
			t.text.WriteString(p.next())
		case quote == '"':
			p.expandable(t)
		default:
			t.text.WriteString(p.next())
		}
	}
}

func (p *parser) hereString() Node {
	p.next()
	quote, t := p.peek(), new(template)
	p.next()
	p.takeWhile(func(r rune) bool { return r == ' ' || r == '\t' })
	for first := true; p.peek() != endOfText; first = false {
		start := p.at
		switch {
		case p.take("\r\n"), p.take("\n"), p.take("\r"):
			if p.peek() == quote && p.peekAt(1) == '@' {
				p.next()
				p.next()
				return t.node(false)
			}
			if !first {
				t.text.WriteString(p.source[start:p.at])
			}
		case quote == '"':
			p.expandable(t)
		default:
			t.text.WriteString(p.next())
		}
	}
	return t.node(false)
}

// expandable reads one character, escape, variable or subexpression.
func (p *parser) expandable(t *template) {
	if p.take("`") {
		t.text.WriteString(p.escape())
	} else if p.take("$(") {
		t.add(&Group{Body: p.statementsUntil(')')})
	} else if variable := p.variable(); variable != nil {
		t.add(variable)
	} else {
		t.text.WriteString(p.next())
	}
}

func (p *parser) escape() string {
	if p.take("u{") {
		code, _ := strconv.ParseUint(p.takeWhile(isNamePart), 16, 20) // Short of the last plane, which is the caller's.
		p.take("}")
		return string(rune(code))
	}
	escaped := p.next()
	if i := strings.Index("0abefnrtv", escaped); i >= 0 && escaped != "" {
		return "\x00\a\b\x1b\f\n\r\t\v"[i : i+1]
	}
	return escaped
}

// variable returns nil, and consumes nothing, unless a variable starts here.
func (p *parser) variable() Node {
	switch second := p.peekAt(1); {
	case p.take("${"):
		return &Variable{Name: p.takeThrough("}")}
	case p.peek() != '$':
	case oneOf(second, "$?^"):
		p.next()
		return &Variable{Name: p.next()}
	case isNamePart(second):
		p.next()
		return &Variable{Name: p.variableName()}
	}
	return nil
}

func (p *parser) variableName() string {
	start := p.at
	for isNamePart(p.peek()) || p.sees("?") || p.sees(":") && isNamePart(p.peekAt(1)) {
		p.next()
	}
	return p.source[start:p.at]
}
