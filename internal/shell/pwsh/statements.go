package pwsh

import (
	"strings"
	"unicode"
)

func (p *parser) blockUntil(closer rune) *Block {
	b, start := new(Block), p.at
	end := p.until(closer, ";", func() {
		switch {
		case p.takeKeyword("param"):
			b.Params, b.End = p.params(), nil // Only attributes can come before it.
		case p.takeNamedBlock("begin"), p.takeNamedBlock("dynamicparam"):
			b.Begin = append(b.Begin, p.body()...)
		case p.takeNamedBlock("process"):
			b.Process = append(b.Process, p.body()...)
		case p.takeNamedBlock("end"), p.takeNamedBlock("clean"):
			b.End = append(b.End, p.body()...)
		default:
			b.End = appendNode(b.End, p.statement())
		}
	})
	b.Source = p.source[start:end]
	return b
}

func (p *parser) takeNamedBlock(name string) bool {
	ahead := *p
	return ahead.takeKeyword(name) && ahead.takeAhead("{") && p.takeKeyword(name)
}

func appendNode(nodes []Node, n Node) []Node {
	if n == nil {
		return nodes
	}
	return append(nodes, n)
}

func (p *parser) statementsUntil(closer rune) []Node {
	var nodes []Node
	p.until(closer, ";", func() { nodes = appendNode(nodes, p.statement()) })
	return nodes
}

func (p *parser) body() []Node {
	if !p.takeAhead("{") {
		return nil
	}
	return p.statementsUntil('}')
}

func (p *parser) condition() Node {
	if !p.takeAhead("(") {
		return nil
	}
	return &Group{Body: p.statementsUntil(')')}
}

func (p *parser) params() []Param {
	if !p.takeAhead("(") {
		return nil
	}
	var params []Param
	p.until(')', ",", func() {
		var param Param
		for ; p.take("["); p.skipLines() {
			param.Switch = p.typeName() == "switch" || param.Switch
		}
		if variable, ok := p.variable().(*Variable); ok {
			if param.Name = variable.Name; p.takeAhead("=") {
				param.Default = p.expression(false)
			}
			params = append(params, param)
		}
	})
	return params
}

func (p *parser) statement() Node {
	defer p.leave()
	if !p.enter() {
		return nil
	}
	if p.skipLines(); p.peek() == ':' && isNamePart(p.peekAt(1)) { // A loop's label.
		p.next()
		p.takeWhile(isNamePart)
		p.skipLines()
	}
	start, keyword := p.at, p.keyword()
	if keyword != "" {
		p.takeWhile(unicode.IsLetter)
	}
	switch keyword {
	case "if":
		return p.ifStatement()
	case "switch":
		return p.switchStatement()
	case "foreach":
		return p.forEach()
	case "for":
		return p.forLoop()
	case "while":
		return &Loop{Test: p.condition(), Body: p.body()}
	case "do":
		return p.doLoop()
	case "try":
		return p.try()
	case "trap":
		return &Try{Catches: [][]Node{p.handler()}}
	case "function", "filter", "workflow":
		return p.function(keyword == "filter")
	case "class", "enum":
		p.takeWhile(func(r rune) bool { return r != '{' })
		p.body()
		return nil
	case "data":
		p.takeWhile(func(r rune) bool { return r != '{' })
		return &Group{Body: p.body()}
	case "using":
		p.takeWhile(func(r rune) bool { return r != '\n' && r != ';' })
		return nil
	case "break", "continue":
		p.skipSpace()
		p.takeWhile(isNamePart)
		return &Jump{Keyword: keyword}
	case "return", "exit", "throw":
		return &Jump{Keyword: keyword, Value: p.chain()}
	}
	p.at = start
	return p.chain()
}

func (p *parser) ifStatement() Node {
	n := new(If)
	for more := true; more; more = p.takeKeyword("elseif") {
		n.Clauses = append(n.Clauses, Clause{p.condition(), p.body()})
	}
	if p.takeKeyword("else") {
		n.Clauses = append(n.Clauses, Clause{Body: p.body()})
	}
	return n
}

func (p *parser) switchStatement() Node {
	n := &Switch{Exact: true}
	for p.skipLines(); p.peek() == '-'; p.skipLines() {
		p.next()
		n.Exact = false
		if option := strings.ToLower(p.takeWhile(isNamePart)); strings.HasPrefix(option, "f") {
			p.skipSpace()
			n.Subject = p.argument()
		}
	}
	if n.Subject == nil {
		n.Subject = p.condition()
	}
	if p.takeAhead("{") {
		p.until('}', ";", func() {
			if p.takeKeyword("default") {
				n.Clauses = append(n.Clauses, Clause{Body: p.body()})
			} else if test := p.argument(); test != nil {
				n.Clauses = append(n.Clauses, Clause{test, p.body()})
			}
		})
	}
	return n
}

func (p *parser) forEach() Node {
	if !p.takeAhead("(") {
		return nil
	}
	p.skipLines()
	n := &ForEach{Variable: p.unary()}
	p.takeKeyword("in")
	n.Items, n.Body = &Group{Body: p.statementsUntil(')')}, p.body()
	return n
}

func (p *parser) forLoop() Node {
	if !p.takeAhead("(") {
		return nil
	}
	n := new(Loop)
	for _, part := range []*Node{&n.Init, &n.Test, &n.Step} {
		*part = p.statement()
		p.takeAhead(";")
	}
	p.takeAhead(")")
	n.Body = p.body()
	return n
}

func (p *parser) doLoop() Node {
	n := &Loop{Body: p.body(), BodyFirst: true}
	if p.takeKeyword("while") {
		n.Test = p.condition()
	} else if p.takeKeyword("until") {
		n.Test = &Unary{Op: "-not", Operand: p.condition()}
	}
	return n
}

func (p *parser) try() Node {
	n := &Try{Body: p.body()}
	for p.takeKeyword("catch") {
		n.Catches = append(n.Catches, p.handler())
	}
	if p.takeKeyword("finally") {
		n.Finally = p.body()
	}
	return n
}

func (p *parser) handler() []Node {
	for p.takeAhead("[") {
		p.typeName()
		p.takeAhead(",")
	}
	return p.body()
}

func (p *parser) function(isFilter bool) Node {
	p.skipLines()
	name := p.takeWhile(func(r rune) bool { return !endsWord(r) })
	params := p.params()
	if !p.takeAhead("{") {
		return nil
	}
	body := p.blockUntil('}')
	body.Params = append(params, body.Params...)
	if isFilter {
		body.Process, body.End = append(body.Process, body.End...), nil
	}
	return &Function{Name: name, Body: body}
}
