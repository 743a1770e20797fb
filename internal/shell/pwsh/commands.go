package pwsh

import "unicode"

func (p *parser) chain() Node {
	n := &Chain{First: p.pipeline()}
	for n.First != nil && (p.sees("&&") || p.sees("||")) {
		op := p.next() + p.next()
		p.skipLines()
		n.Rest = append(n.Rest, Operation{op, p.pipeline()})
	}
	if n.First != nil {
		p.take("&") // A background job runs all the same.
	}
	if n.Rest == nil {
		return n.First
	}
	return n
}

func (p *parser) pipeline() Node {
	n := new(Pipeline)
	for more := true; more; more = p.takePipe() {
		var stage Stage
		if p.skipSpace(); p.seesExpression() {
			stage.Body = p.expression(true)
			if op, ok := p.takeAssignment(); ok {
				return &Assign{Target: stage.Body, Op: op, Value: p.statement()}
			}
			for p.redirect(&stage) {
				p.skipSpace()
			}
		} else {
			p.command(&stage)
		}
		if stage.Body == nil {
			break
		}
		n.Stages = append(n.Stages, stage)
	}
	if n.Stages == nil {
		return nil
	}
	return n
}

// takePipe also finds a pipe that starts the next line.
func (p *parser) takePipe() bool {
	ahead := *p
	if !ahead.takeAhead("|") || ahead.sees("|") {
		return false
	}
	p.at = ahead.at
	p.skipLines()
	return true
}

func (p *parser) takeAssignment() (op string, ok bool) {
	p.skipSpace()
	for _, op := range []string{"", "+", "-", "*", "/", "%", "??"} {
		if p.take(op + "=") {
			return op, true
		}
	}
	return "", false
}

func (p *parser) seesExpression() bool {
	if ahead := *p; ahead.number() != "" { // 7z is a command.
		return endsWord(ahead.peek()) || oneOf(ahead.peek(), "+-*/%.=>]")
	}
	return oneOf(p.peek(), `$(@'"[{!,+-`)
}

func (p *parser) command(stage *Stage) {
	n := new(Command)
	if n.Dotted = p.sees(".") && (endsWord(p.peekAt(1)) || oneOf(p.peekAt(1), `$"'`)); n.Dotted || p.sees("&") && !p.sees("&&") {
		p.next()
		p.skipSpace()
	}
	if n.Name = p.argument(); n.Name == nil {
		return
	}
	stage.Body = n
	for p.skipSpace(); p.peek() != endOfText && !oneOf(p.peek(), "\n;|)}&"); p.skipSpace() {
		switch {
		case p.redirect(stage), p.take(","), p.take("<"):
		case p.take("--% "):
			n.Args = append(n.Args, &Verbatim{Line: p.takeWhile(func(r rune) bool { return r != '\n' && r != '|' && !p.sees("&&") })})
		default:
			n.Args = appendNode(n.Args, p.parameterOrArguments())
		}
	}
}

func (p *parser) redirect(stage *Stage) bool {
	stream := "1"
	if oneOf(p.peek(), "123456*") && p.peekAt(1) == '>' {
		stream = p.next()
	}
	if !p.take(">") {
		return false
	}
	if p.take("&1") || p.take("&2") {
		return true
	}
	appends := p.take(">")
	p.skipSpace()
	stage.Redirects = append(stage.Redirects, Redirect{p.argument(), appends, stream == "1" || stream == "*"})
	return true
}

func (p *parser) parameterOrArguments() Node {
	if first := p.peekAt(1); p.peek() != '-' || !unicode.IsLetter(first) && !oneOf(first, "_?") {
		return p.arguments()
	}
	ahead := *p
	ahead.next()
	n := &Parameter{Name: ahead.takeWhile(func(r rune) bool { return !endsWord(r) && !oneOf(r, `:'"`) })}
	if oneOf(ahead.peek(), `'"`) {
		return p.arguments()
	}
	if p.at = ahead.at; p.take(":") {
		p.skipSpace()
		n.Value = p.arguments()
	}
	return n
}

func (p *parser) arguments() Node { return p.list(p.argument) }

// list reads items joined by commas.
func (p *parser) list(item func() Node) Node {
	items, tight := []Node{item()}, true
	for p.skipSpace(); p.take(","); p.skipSpace() {
		tight = tight && p.source[max(p.at-2, 0)] != ' ' && !unicode.IsSpace(p.peek())
		p.skipLines()
		items = append(items, item())
	}
	if len(items) == 1 {
		return items[0]
	}
	return &List{Items: items, Tight: tight}
}

func (p *parser) argument() Node {
	defer p.leave()
	if !p.enter() {
		return nil
	}
	switch r, second := p.peek(), p.peekAt(1); {
	case oneOf(r, `({'"`), r == '$' && second == '(', r == '@' && (oneOf(second, `({'"`) || isNamePart(second)):
		return p.postfix(p.primary())
	case r == '$':
		if ahead := *p; ahead.variable() != nil && (endsWord(ahead.peek()) || ahead.seesAccess() || ahead.sees(">")) {
			return p.postfix(p.variable())
		}
	case endsWord(r):
		return nil
	}
	return p.word()
}
