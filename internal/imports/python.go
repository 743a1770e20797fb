package imports

import "strings"

func (r *reader) python() {
	switch {
	case r.eat("import"):
		for more := !r.token.startsLine; more; more = r.eat(",") {
			r.add(r.dotted())
			r.skipAlias()
		}
	case r.eat("from"):
		r.pythonFrom()
	default:
		r.next()
	}
}

func (r *reader) skipAlias() {
	if r.eat("as") {
		r.next()
	}
}

func (r *reader) pythonFrom() {
	module, level := Import{Offset: r.token.offset}, 0
	for r.eat(".") {
		level++
	}
	if !r.is("import") {
		module.Name = r.dotted().Name
	}
	if r.token.startsLine || !r.eat("import") { // It was "yield from" or "raise … from".
		return
	}
	isPackage := module.Name == "" // "from . import db" imports ".db".
	module.Name = strings.Repeat(".", level) + module.Name
	enclosed := r.eat("(")
	for more := true; more && r.token.kind == word && (enclosed || !r.token.startsLine); more = r.eat(",") {
		if isPackage && level < maxName {
			r.add(Import{Name: module.Name + r.token.text, Offset: r.token.offset})
		}
		module.Members = append(module.Members, r.token.text)
		r.next()
		r.skipAlias()
	}
	if !isPackage || module.Members == nil {
		r.add(module)
	}
}
