package pwsh

import (
	"strings"
	"unicode"
)

// Precedence, from the loosest.
const (
	logical = iota + 1
	bitwise
	comparing
	coalescing
	adding
	multiplying
	formatting
	ranging
)

// expression reads commas too, unless they part a method's arguments.
func (p *parser) expression(commas bool) Node {
	defer p.leave()
	if !p.enter() {
		return nil
	}
	test := p.binary(logical, commas)
	if test == nil || p.sees("??") || !p.take("?") {
		return test
	}
	then := p.expression(commas)
	p.takeAhead(":")
	return &If{Clauses: []Clause{{test, []Node{then}}, {Body: []Node{p.expression(commas)}}}}
}

func (p *parser) binary(loosest int, commas bool) Node {
	n := new(Binary)
	if p.skipLines(); commas {
		n.First = p.list(p.unary)
	} else {
		n.First = p.unary()
	}
	for {
		p.skipSpace()
		ahead := *p
		op, precedence := ahead.operator()
		if precedence < loosest || ahead.sees("=") {
			break
		}
		p.at = ahead.at
		n.Rest = append(n.Rest, Operation{op, p.binary(precedence+1, commas)})
	}
	if n.Rest == nil {
		return n.First
	}
	return n
}

func (p *parser) operator() (op string, precedence int) {
	switch r := p.peek(); {
	case p.take(".."):
		return "..", ranging
	case p.take("??"):
		return "??", coalescing
	case oneOf(r, "*/%") && !p.sees("*>"):
		return p.next(), multiplying
	case r == '+':
		return p.next(), adding
	case r != '-':
		return "", 0
	}
	p.next()
	switch op = "-" + strings.ToLower(p.takeWhile(unicode.IsLetter)); op {
	case "-":
		return op, adding
	case "-and", "-or", "-xor":
		return op, logical
	case "-band", "-bor", "-bxor":
		return op, bitwise
	case "-f":
		return op, formatting
	}
	return op, comparing
}

func (p *parser) unary() Node {
	defer p.leave()
	if !p.enter() {
		return nil
	}
	var op string
	switch r := p.peek(); {
	case p.take("++"), p.take("--"):
		op = "++"
	case p.take("!"):
		op = "-not"
	case r == '+' || r == '-':
		op, _ = p.operator()
	case p.take(","):
		op = ","
	case p.take("["):
		return p.typeOrCast()
	default:
		return p.postfix(p.primary())
	}
	p.skipLines()
	return &Unary{Op: op, Operand: p.unary()}
}

func (p *parser) typeOrCast() Node {
	n := &Type{Name: p.typeName()}
	if p.seesAccess() && !p.sees("[") {
		return p.postfix(n)
	}
	if p.skipSpace(); oneOf(p.peek(), `$(@'"[{!`) || unicode.IsDigit(p.peek()) {
		n.Operand = p.unary()
	}
	return n
}

// typeName reads a type or an attribute, after its opening bracket.
func (p *parser) typeName() string {
	defer p.leave()
	if !p.enter() {
		return ""
	}
	p.skipSpace()
	name := p.takeWhile(func(r rune) bool { return isNamePart(r) || oneOf(r, ".+`") })
	p.until(']', ",", func() {
		if p.take("[") {
			p.typeName()
		} else if p.take("(") {
			p.until(')', ",=", func() { p.primary() })
		}
	})
	return TypeName(name)
}

// TypeName gives each spelling of a type's name the same form.
func TypeName(name string) string { return strings.TrimPrefix(strings.ToLower(name), "system.") }

func (p *parser) primary() Node {
	switch r, second := p.peek(), p.peekAt(1); {
	case p.take("("), p.take("$("), p.take("@("):
		return &Group{Array: r == '@', Body: p.statementsUntil(')')}
	case p.take("@{"):
		return p.hashtable()
	case p.take("{"):
		return p.blockUntil('}')
	case r == '\'' || r == '"':
		t := new(template)
		p.quoted(t)
		return t.node(false)
	case r == '@' && oneOf(second, `'"`):
		return p.hereString()
	case r == '@' && isNamePart(second):
		p.next()
		return &Variable{Name: p.variableName(), Splat: true}
	case r == '$':
		return p.variable()
	}
	if number := p.number(); number != "" {
		return &Text{Value: number, Bare: true}
	}
	return nil
}

func (p *parser) number() string {
	start := p.at
	if p.take("0x") {
		p.takeWhile(isNamePart)
	}
	if p.takeWhile(unicode.IsDigit); p.sees(".") && unicode.IsDigit(p.peekAt(1)) {
		p.next()
		p.takeWhile(unicode.IsDigit)
	}
	if p.at > start && oneOf(p.peek(), "kKmMgGtTpP") && oneOf(p.peekAt(1), "bB") {
		p.at += len("kb")
	}
	return p.source[start:p.at]
}

func (p *parser) hashtable() Node {
	n := new(Hashtable)
	p.until('}', ";", func() {
		if key := p.memberName(); key != nil {
			if key = p.postfix(key); p.takeAhead("=") {
				n.Entries = append(n.Entries, Entry{key, p.statement()})
			}
		}
	})
	return n
}

func (p *parser) memberName() Node {
	defer p.leave()
	if !p.enter() {
		return nil
	}
	if name := p.takeWhile(isNamePart); name != "" {
		return &Text{Value: name}
	}
	return p.primary()
}

func (p *parser) seesAccess() bool {
	return p.sees("[") || p.sees("::") || p.sees("?.") || p.sees(".") && (isNamePart(p.peekAt(1)) || oneOf(p.peekAt(1), "$('\"\n"))
}

func (p *parser) postfix(target Node) Node {
	for target != nil && p.seesAccess() {
		if p.take("[") {
			target = &Index{Target: target, At: &Group{Body: p.statementsUntil(']')}}
			continue
		}
		_ = p.take("::") || p.take("?.") || p.take(".")
		p.skipLines()
		n := &Member{Target: target, Name: p.memberName()}
		if n.Called = p.sees("(") || p.sees("{"); p.take("(") {
			p.until(')', ",", func() { n.Args = appendNode(n.Args, p.expression(false)) })
		} else if n.Called {
			n.Args = []Node{p.primary()}
		}
		target = n
	}
	if target != nil && (p.take("++") || p.take("--")) {
		return &Unary{Op: "++", Operand: target}
	}
	return target
}
