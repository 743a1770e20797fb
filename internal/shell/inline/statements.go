package inline

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

type evaluator struct {
	Program
	system    System
	variables map[string]variable
	unflushed []*value // files that have been opened or written to
	result    *value   // what the running function returns

	depth, steps, built int

	loops    int  // around this point
	doubts   int  // conditions around this point that may not hold
	filtered bool // a condition may have dropped the loop's item
}

type variable struct {
	*value
	perItem bool // it was set in a loop
}

type truth int

const (
	maybe truth = iota
	yes
	no
)

func (t truth) not() truth { return [...]truth{maybe, no, yes}[t] }

func (v *value) truth() truth {
	switch {
	case v.kind != boolean:
		return maybe
	case v.holds:
		return yes
	}
	return no
}

// enter counts steps and a level. Unless it reports false, leave must follow.
func (e *evaluator) enter(steps int) bool {
	if e.steps += steps; e.depth >= maxDepth || !e.system.Spend(0) {
		return false
	}
	e.depth++
	return true
}

func (e *evaluator) leave() { e.depth-- }

func (e *evaluator) source(code string) *value {
	if e.Language == PHP {
		code = strings.TrimPrefix(strings.TrimSpace(code), "<?php")
	}
	l := &lexer{language: e.Language, rest: "\n" + code}
	var tokens []token
	for l.rest != "" { // A stray closing bracket does not end the program.
		tokens = append(tokens, l.tokens(block, -1)...)
	}
	return e.block(tokens)
}

const (
	conditions text.Words = "if unless elif elsif elseif while until when"
	headers               = conditions + " else for foreach with try except catch finally begin rescue ensure def function sub class case module BEGIN END"
	modifiers  text.Words = "const let var my our local export async await"
)

// block returns the value of the last statement.
func (e *evaluator) block(tokens []token) *value {
	last := &value{kind: opaque, text: e.system.Blur()}
	if !e.enter(len(tokens)) {
		return last
	}
	defer e.leave()
	e.hoist(tokens)
	taken := no // whether a branch of the current "if" has been
	for len(tokens) > 0 {
		switch first := tokens[0]; {
		case first.kind == end, first.is(modifiers):
			tokens = tokens[1:]
		case first.opens("{") && e.Language.is(Awk|Perl) && !at(tokens, 1).is("->"):
			e.block(first.inner)
			tokens = tokens[1:]
		case first.is(headers) && !at(tokens, 1).is("= . ,"):
			var header, body []token
			header, body, tokens = e.clause(tokens)
			taken = e.compound(first, header, body, taken)
		default:
			length := statementLength(tokens)
			last, tokens = e.statement(tokens[:length]), tokens[length:]
		}
	}
	return last
}

// hoist defines the functions that may be called above their definitions.
func (e *evaluator) hoist(tokens []token) {
	for i, t := range tokens {
		if t.is("function sub") && at(tokens, i+1).kind == word && e.Language.is(JavaScript|Perl|PHP|Awk) {
			header, body, _ := e.clause(tokens[i:min(i+4, len(tokens))])
			e.compound(t, header, body, no)
		}
	}
}

func statementLength(tokens []token) int {
	if i := slices.IndexFunc(tokens, func(t token) bool { return t.kind == end }); i >= 0 {
		return i
	}
	return len(tokens)
}

// clause splits what follows a keyword.
func (e *evaluator) clause(tokens []token) (header, body, rest []token) {
	i := 1
	for ; at(tokens, i).kind != end; i++ {
		if t := tokens[i]; t.opens(block) || t.opens("{") && !e.Language.is(Python|Ruby) {
			return tokens[1:i], t.inner, tokens[i+1:]
		}
		if e.Language.is(JavaScript|PHP|Awk) && (tokens[i-1].opens("(") || tokens[i-1].is("else")) {
			length := i + statementLength(tokens[i:])
			if tokens[i].is("if") && i == 1 { // "else if" is read as a new "if".
				return nil, nil, tokens[i:]
			}
			return tokens[1:i], tokens[i:length], tokens[length:]
		}
	}
	return tokens[1:i], nil, tokens[i:]
}

func (e *evaluator) compound(keyword token, header, body []token, taken truth) truth {
	run := func() { e.block(body) }
	switch {
	case keyword.is("elif elsif elseif else") && taken == yes:
	case keyword.is("else"):
		e.provided(taken.not(), run)
	case keyword.is(conditions):
		holds := e.statement(header).truth()
		if keyword.is("unless until") {
			holds = holds.not()
		}
		if keyword.is("elif elsif elseif") && taken == maybe {
			e.provided(maybe, func() { e.provided(holds, run) })
			return maybe
		}
		e.provided(holds, run)
		return holds
	case keyword.is("for foreach"):
		target, items := e.loopHeader(header)
		e.each(items, func(item *value) { e.assign(target, item); run() })
		return maybe
	case keyword.is("def function sub"):
		e.bind(at(header, 0).text, &value{kind: function, params: at(header, 1).inner, body: body})
	case keyword.is("with"):
		for _, part := range splitAtCommas(header) {
			resource, _, target := cut(part, "as")
			e.assign(target, e.evaluate(resource))
		}
		run()
	case keyword.is("except catch rescue"):
		e.provided(maybe, run)
		return maybe
	default:
		run()
		return maybe
	}
	return taken
}

// provided runs body unless the condition is known to fail.
func (e *evaluator) provided(holds truth, body func()) {
	switch holds {
	case yes:
		body()
	case maybe:
		e.filtered = e.loops > 0
		e.doubts++
		body()
		e.doubts--
	case no:
	}
}

func (e *evaluator) loopHeader(header []token) (target []token, items *value) {
	last := at(header, len(header)-1)
	if e.Language == Perl {
		if len(header) < 2 {
			return topic(), e.evaluate(header)
		}
		return header[:len(header)-1], e.evaluate([]token{last})
	}
	if !e.Language.is(Python | Ruby) {
		header = last.inner
	}
	left, separator, right := cut(header, "in of as")
	switch {
	case separator == "as":
		return right[max(len(right)-1, 0):], e.evaluate(left)
	case separator == "" || separator == "in" && !e.Language.is(Python|Ruby):
		return left[:statementLength(left)], e.unknown()
	}
	return left, e.evaluate(right)
}

// topic is the variable that Perl uses where none is named.
func topic() []token { return []token{{kind: word, text: "$_"}} }

func (e *evaluator) each(items *value, body func(item *value)) {
	rest, filtered := items.items, e.filtered
	if items.kind != list || items.isRecord() {
		rest = []*value{e.unknown(items)}
	}
	e.loops++
	for i, item := range rest {
		if e.steps++; e.steps > patience && i > 0 {
			break
		}
		body(item)
		e.filtered = filtered
	}
	e.loops--
}

func (e *evaluator) statement(tokens []token) (result *value) {
	result = e.unknown()
	if len(tokens) == 0 || !e.enter(len(tokens)) {
		return result
	}
	defer e.leave()
	if e.Language.is(Ruby | Perl) {
		if body, keyword, header := cut(tokens, "if unless while until for foreach"); len(body) > 0 && keyword != "" && !body[len(body)-1].is("=") {
			e.compound(token{kind: word, text: keyword}, []token{{kind: group, text: "(", inner: header}}, body, no)
			return result
		}
	}
	target, assignment, source := cut(tokens, "= += .= ||= //= -= /=")
	switch first := tokens[0]; {
	case first.is("import from") && e.Language.is(Python|JavaScript) && !at(tokens, 1).opens("("):
		e.imports(tokens)
	case first.is("use require") && e.Language == Perl:
	case first.is("return"):
		if result = e.evaluate(tokens[1:]); e.result != nil || e.doubts > 0 {
			result = e.unknown(result)
		}
		e.result = result
	case assignment == "" || slices.ContainsFunc(target, func(t token) bool { return t.is("=> lambda") }):
		return e.evaluate(tokens)
	case assignment == "=":
		var others []token
		if e.Language == JavaScript {
			source, _, others = cut(source, ",")
		}
		result = e.statement(source)
		e.assign(target, result)
		e.statement(others)
	case assignment == "+=" || assignment == ".=":
		e.assign(target, e.add(e.evaluate(target), e.evaluate(source)))
	default:
		e.assign(target, e.unknown(e.evaluate(source)))
	}
	return result
}

func (e *evaluator) bind(identifier string, v *value) {
	if old, set := e.variables[identifier]; set && e.doubts > 0 && v.isText() && old.text != v.text {
		v = e.unknown(old.value, v)
	}
	e.variables[identifier] = variable{v, e.loops > 0}
}

func (e *evaluator) assign(target []token, v *value) {
	for at(target, 0).is(modifiers) {
		target = target[1:]
	}
	if len(target) == 0 || !e.enter(len(target)) {
		return
	}
	defer e.leave()
	first, last := target[0], target[len(target)-1]
	switch parts := splitAtCommas(target); {
	case len(parts) > 1 || len(target) == 1 && first.opens("(["):
		if len(parts) == 1 {
			parts = splitAtCommas(first.inner)
		}
		for i, part := range parts {
			e.assign(part, e.argument(v, i))
		}
	case first.opens("{"):
		for _, part := range splitAtCommas(first.inner) {
			part = slices.DeleteFunc(slices.Clone(part), func(t token) bool { return t.kind == end })
			e.assign(part[max(len(part)-1, 0):], e.member(v, at(part, 0).text))
		}
	case len(target) == 1 || target[1].is(": ="): // With a type or a default.
		e.bind(first.text, v)
	case last.kind == group:
		e.store(e.evaluate(target[:len(target)-1]), e.evaluate(last.inner).text, v)
	case target[len(target)-2].is(". ->"):
		e.store(e.evaluate(target[:len(target)-2]), last.text, v)
	}
}

func (e *evaluator) store(container *value, key string, v *value) {
	switch container.kind {
	case environment:
		e.system.Setenv(key, e.text(v))
	case list:
		container.setField(key, v)
	default:
	}
}

// imports binds the names of Python's and JavaScript's import statements.
func (e *evaluator) imports(tokens []token) {
	var module *value
	names := tokens[1:]
	if tokens[0].is("from") {
		var from []token
		from, _, names = cut(names, "import")
		module = dotted(from)
	} else if e.Language == JavaScript {
		var from []token
		names, _, from = cut(names, "from")
		module = moduleNamed(e.evaluate(from).text)
	}
	for _, part := range splitAtCommas(names) {
		if at(part, 0).kind != group {
			e.importOne(module, part, e.Language == JavaScript)
			continue
		}
		for _, inner := range splitAtCommas(part[0].inner) {
			e.importOne(module, inner, false)
		}
	}
}

func (e *evaluator) importOne(module *value, part []token, whole bool) {
	original, _, alias := cut(part, "as")
	v := dotted(original)
	switch {
	case whole:
		v = module
	case module != nil && v.text == "*":
		e.importAll(module)
	case module != nil:
		v = e.member(module, v.text)
	case alias == nil:
		return
	}
	if alias == nil {
		alias = original
	}
	e.bind(at(alias, 0).text, v)
}

func (e *evaluator) importAll(module *value) {
	for _, row := range calls {
		if row.languages.is(e.Language) && row.owners.Has(module.text) {
			for member := range strings.FieldsSeq(string(row.names)) {
				e.bind(member, e.member(module, member))
			}
		}
	}
}

func dotted(tokens []token) *value {
	var joined strings.Builder
	for _, t := range tokens {
		joined.WriteString(t.text)
	}
	return &value{kind: name, text: joined.String()}
}

func moduleNamed(specifier string) *value {
	return &value{kind: name, text: strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(specifier, "node:"), "npm:"), "/", ".")}
}

// invoke runs a function of the program's own. Recursion shows nothing new.
func (e *evaluator) invoke(f, args *value) *value {
	if f.running || e.steps > patience {
		return e.unknown(args)
	}
	outer, shadowed := e.result, map[string]variable{}
	e.result, f.running = nil, true
	e.steps += len(f.params)
	for i, param := range splitAtCommas(f.params) {
		identifier := at(param, 0).text
		shadowed[identifier] = e.variables[identifier]
		delete(e.variables, identifier)
		e.assign(param, e.argument(args, i, identifier))
	}
	if e.Language == Perl {
		e.variables["$_"] = variable{value: args}
	}
	result := e.block(f.body)
	if e.result != nil {
		result = e.result
	}
	for identifier, old := range shadowed {
		if e.variables[identifier] = old; old.value == nil {
			delete(e.variables, identifier)
		}
	}
	e.result, f.running = outer, false
	return result
}
