package inline

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

// cursor holds the tokens that are left of an expression.
type cursor struct{ rest []token }

func (c *cursor) peek() token { return at(c.rest, 0) }

func (c *cursor) next() token {
	t := c.peek()
	c.rest = after(c.rest, 0)
	return t
}

// untilComma takes the body of a function that is one expression.
func (c *cursor) untilComma() []token {
	body, _, _ := cut(c.rest, ",")
	c.rest = c.rest[len(body):]
	return body
}

// evaluate returns the value of one expression, or a list if there are several.
func (e *evaluator) evaluate(tokens []token) *value {
	v := e.items(tokens)
	if _, found, _ := cut(tokens, ", for"); len(v.items) == 1 && len(v.fields) == 0 && found == "" {
		return v.items[0]
	}
	return v
}

// items reads the inside of a list, a record or a call's brackets.
func (e *evaluator) items(tokens []token) *value {
	v := &value{kind: list}
	if element, found, clauses := cut(tokens, "for"); found != "" && e.Language == Python {
		e.comprehend(element, clauses, v)
		return v
	}
	for c := (&cursor{tokens}); len(c.rest) > 0; {
		first := c.peek()
		switch {
		case first.kind == end || first.is(", or and"):
			c.next()
		case first.kind != group && (at(c.rest, 1).is(": =") || at(c.rest, 1).is("=>") && e.Language != JavaScript) && e.Language != Awk:
			key := first.text
			if first.kind == template {
				key = e.primary(&cursor{c.rest[:1]}).text
			}
			c.rest = c.rest[2:]
			if v.setField(key, e.expression(c, 0)); strings.HasPrefix(key, "$") { // As in "while (my $line = …)".
				e.bind(key, v.fields[key])
			}
		default:
			item := e.expression(c, 0)
			if spreads := first.is("* ...") || e.Language == Perl && !item.isRecord(); spreads && item.kind == list && e.afford(16*len(item.items)) {
				v.items = append(v.items, item.items...)
			} else {
				v.items = append(v.items, item)
			}
		}
	}
	return v
}

func (e *evaluator) comprehend(element, clauses []token, into *value) {
	if !e.enter(len(clauses)) {
		return
	}
	defer e.leave()
	header, keyword, rest := cut(clauses, "for if")
	target, items := e.loopHeader(header)
	e.each(items, func(item *value) {
		e.assign(target, item)
		add := func() { into.items = append(into.items, e.evaluate(element)) }
		switch keyword {
		case "for":
			e.comprehend(element, rest, into)
		case "if":
			e.provided(e.evaluate(rest).truth(), add)
		default:
			add()
		}
	})
}

// precedence is 0 for a token that joins no two operands.
func (e *evaluator) precedence(t token) int {
	switch {
	case t.is("? if else || && ?? or and"):
		return 1
	case t.is("== != === !== < > <= >= =~ !~ in is not instanceof | & >> << .. :"):
		return 2
	case t.is("+ - ."), e.Language == Awk && (t.kind == word || t.kind == template || t.opens("(")):
		return 3
	case t.is("* / % **"):
		return 4
	}
	return 0
}

// expression takes at least one token, and the operators that bind tighter than floor.
func (e *evaluator) expression(c *cursor, floor int) *value {
	if !e.enter(1) {
		c.rest = nil
		return e.unknown()
	}
	defer e.leave()
	left := e.postfix(c, e.primary(c))
	for level := e.precedence(c.peek()); level > floor; level = e.precedence(c.peek()) {
		op := "."
		if level != 3 || c.peek().kind == operator {
			op = c.next().text
		}
		switch {
		case level == 1:
			left = e.choice(op, left, c)
		case op == "|" && e.Language == Awk && c.peek().is("getline"):
			left, c.rest = e.shell(e.text(left), ""), nil
		default:
			left = e.binary(op, left, e.expression(c, level))
		}
	}
	return left
}

// choice reads the right side of an operator that may skip it.
func (e *evaluator) choice(op string, left *value, c *cursor) *value {
	holds, alternative := left.truth(), text.Words("|| or ??").Has(op)
	if alternative {
		if holds = holds.not(); left.isText() && left.text != "" {
			e.expression(c, 1)
			return left
		}
	}
	if holds == no {
		holds = maybe // The operand has to be read to find its end.
	}
	right := left
	e.provided(holds, func() { right = e.expression(c, 1) })
	switch {
	case op == "if": // Nothing of a condition gets into the value.
		return e.unknown(left)
	case op == "?":
		return e.unknown(right)
	case holds == yes:
		return right
	}
	return e.unknown(left, right)
}

func (e *evaluator) binary(op string, left, right *value) *value {
	switch {
	case op == "." || op == "+":
		return e.add(left, right)
	case op == "/" && (left.kind == pathObject || right.kind == pathObject):
		return &value{kind: pathObject, text: e.joinPath(true, e.text(left), e.text(right))}
	case op == "%" && left.kind == str:
		if right.kind != list {
			right = &value{kind: list, items: []*value{right}}
		}
		return e.format(left.text, '%', right)
	case op == "<<" && left.kind == list:
		left.items = append(left.items, right)
	case op == "==" && left.text == "__name__":
		return &value{kind: boolean, holds: true}
	}
	return e.unknown()
}

func (e *evaluator) add(left, right *value) *value {
	switch {
	case left.kind == list && right.kind == list && e.afford(16*(len(left.items)+len(right.items))):
		return &value{kind: list, items: slices.Concat(left.items, right.items)}
	case left.kind == pathObject && e.Language == Ruby:
		return e.binary("/", left, right)
	}
	return e.join("", e.text(left), e.text(right))
}

func (e *evaluator) primary(c *cursor) *value {
	t := c.next()
	if c.peek().is("=>") && (e.Language == JavaScript || t.opens("(")) {
		c.next()
		f := &value{kind: function, params: t.inner, body: c.untilComma()}
		if t.kind == word {
			f.params = []token{t}
		}
		if len(f.body) == 1 && f.body[0].opens("{") {
			f.body = f.body[0].inner
		}
		return f
	}
	switch t.kind {
	case literal:
		return newString(t.text)
	case template, backtick, diamond:
		return e.quoted(t)
	case group:
		if t.opens("(") {
			return e.evaluate(t.inner)
		}
		if t.opens(block) || t.opens("{") && e.Language.is(Awk|Perl) && !at(t.inner, 1).is("=>") {
			return e.block(t.inner)
		}
		return e.items(t.inner)
	case operator:
		return e.prefixed(t, c)
	case word:
		return e.word(t, c)
	default:
		return e.unknown()
	}
}

func (e *evaluator) quoted(t token) *value {
	var texts []string
	for _, part := range t.inner {
		if part.kind == literal {
			texts = append(texts, part.text)
		} else if v := e.evaluate(part.inner); t.kind == diamond && v.kind == file {
			return e.read(v.text)
		} else {
			texts = append(texts, strings.Join(e.texts(v), " "))
		}
	}
	v := e.join("", texts...)
	switch handle := e.variables[v.text].value; {
	case t.kind == backtick:
		return e.shell(v.text, "")
	case t.kind != diamond:
		return v
	case v.text == "" || v.text == "STDIN":
		return e.read(stdinPath)
	case handle != nil:
		return e.unknown(handle)
	}
	return e.glob(str, e.expandHome(v.text))
}

func (e *evaluator) prefixed(t token, c *cursor) *value {
	switch next := c.peek(); {
	case next.kind == end || t.is(","):
		return e.unknown()
	case t.is("-") && e.Language == Perl && next.is("d e f"):
		c.next()
		return e.test("-"+next.text, e.text(e.expression(c, 4)))
	case t.is(":") && next.kind == word:
		return newString(c.next().text)
	}
	switch v := e.expression(c, 4); {
	case t.is("! not") && v.kind == boolean:
		return &value{kind: boolean, holds: !v.holds}
	case t.is("-") && v.kind == str:
		return e.join("", "-", v.text)
	case t.is(`* ... @ \ &`):
		return v
	}
	return e.unknown()
}

func (e *evaluator) word(t token, c *cursor) *value {
	switch v, bound := e.variables[t.text]; {
	case bound && v.perItem && e.filtered:
		return e.unknown(v.value)
	case bound:
		return v.value
	case t.is("true True TRUE false False FALSE"):
		return &value{kind: boolean, holds: t.text[0]|0x20 == 't'}
	case t.is("not"):
		return e.prefixed(t, c)
	case t.is("include") && e.Language == Ruby:
		e.importAll(&value{kind: name, text: c.next().text})
	case t.is(modifiers + " new void fn"):
		return e.expression(c, 4)
	case t.is("lambda") && e.Language == Python:
		params, _, body := cut(c.rest, ":")
		c.rest = body
		return &value{kind: function, params: params, body: c.untilComma()}
	case t.is("function sub") && e.Language != Python:
		f := &value{kind: function}
		for len(c.rest) > 0 && !c.peek().opens("{") {
			if t := c.next(); f.params == nil {
				f.params = t.inner
			}
		}
		f.body = c.next().inner
		return f
	case t.text[0] >= '0' && t.text[0] <= '9':
		return newString(t.text)
	}
	return e.named(t.text)
}

// named returns what a name that the program has not bound stands for.
func (e *evaluator) named(qualified string) *value {
	v := &value{kind: name, text: qualified}
	if act := e.actionOf(v); act.isProperty() {
		return e.perform(act, &value{kind: list})
	}
	return v
}

// member returns a field, or a method with its receiver as the only item.
func (e *evaluator) member(owner *value, member string) *value {
	switch {
	case owner.kind == name && member == "default":
		return owner
	case owner.kind == name && len(owner.items) == 0 && len(owner.text) < 100:
		return e.named(owner.text + "." + member)
	case owner.fields[member] != nil:
		return owner.fields[member]
	}
	method := &value{kind: name, text: string(owner.kind) + "." + member, items: []*value{owner}}
	switch act := e.actionOf(method); {
	case act.isProperty():
		return e.perform(act, &value{kind: list, items: method.items})
	case act == nothing && owner.kind == environment:
		return e.getenv(member, e.unknown())
	}
	return method
}

func (e *evaluator) postfix(c *cursor, v *value) *value {
	for {
		t, callable := c.peek(), v.kind == name && (e.Language == JavaScript || !strings.HasPrefix(v.text, "$")) || v.kind == function
		bare := callable && e.Language.is(Ruby|Perl|PHP|Awk)
		switch dot := t.is(". ?.") && e.Language.is(Python|JavaScript|Ruby) || t.is("-> ::"); {
		case dot && at(c.rest, 1).kind == word && !(e.Language == Ruby && strings.Contains(v.text, ".") && e.isKnownCall(v)):
			c.next()
			v = e.member(v, c.next().text)
		case t.is("-> ?.") && at(c.rest, 1).kind == group:
			c.next()
		case t.opens("(") && (callable || e.Language != Awk):
			v = e.call(v, e.withBlock(c, e.items(c.next().inner)))
		case t.opens("[") && !(bare && t.spaced), t.opens("{") && e.Language == Perl && !callable && !t.spaced:
			v = e.subscript(v, c.next().inner)
		case t.kind == template && e.Language == JavaScript && callable:
			v = e.call(v, e.items([]token{c.next()}))
		case t.kind == template && e.Language == Python && v.kind == str:
			v = e.add(v, e.primary(c))
		case bare && (e.isKnownCall(v) || e.Language == Ruby && t.opens("{"+block) || v.kind == function && t.kind == template):
			v = e.bareCall(c, v)
		default:
			return v
		}
	}
}

// bareCall reads a call without brackets.
func (e *evaluator) bareCall(c *cursor, callee *value) *value {
	t := c.peek()
	if t.kind == operator && !(t.is("* :") && t.spaced) || e.Language == Ruby && t.opens("{"+block) {
		return e.call(callee, e.withBlock(c, &value{kind: list}))
	}
	length := slices.IndexFunc(c.rest, func(t token) bool {
		return t.kind == end || t.is("or and rescue") || t.opens(block) || e.Language == Awk && t.is("| > >>")
	})
	if length < 0 {
		length = len(c.rest)
	}
	args := e.items(c.rest[:length])
	if c.rest = c.rest[length:]; !c.peek().is("| > >>") {
		return e.call(callee, e.withBlock(c, args))
	}
	redirect, printed := c.next().text, e.join(" ", e.texts(args.items...)...).text+"\n"
	if target := e.text(e.expression(c, 2)); redirect != "|" {
		e.run(printed, redirect, target)
	} else {
		e.system.Print(e.shell(target, printed).text)
	}
	return e.unknown()
}

// withBlock adds Ruby's block to the arguments.
func (e *evaluator) withBlock(c *cursor, args *value) *value {
	if e.Language == Ruby && c.peek().opens("{"+block) {
		f := &value{kind: function, params: []token{{kind: word, text: "_1"}}, body: c.next().inner}
		if at(f.body, 0).is("|") {
			f.params, _, f.body = cut(f.body[1:], "|")
		}
		args.items = append(args.items, f)
	}
	return args
}

func (e *evaluator) subscript(v *value, inner []token) *value {
	from, colon, to := cut(inner, ":")
	if start, err := strconv.Atoi(at(from, 0).text); colon != "" && err == nil && len(to) == 0 && v.kind == list {
		return &value{kind: list, items: slices.Clip(v.items[min(start, len(v.items)):])}
	}
	if v.kind == name && v.text == "Dir" {
		return e.perform(glob, e.items(inner))
	}
	return e.index(v, e.evaluate(inner))
}
