package imports

func (r *reader) javaScript() {
	isMember := r.follows(".") && (r.previous.offset == 0 || r.source[r.previous.offset-1] != '.') // Not a spread.
	startsStatement := r.token.startsLine || r.follows(";") || r.follows("{") || r.follows("}")
	switch {
	case isMember:
		r.next()
	case r.eat("require"):
		r.callArgument()
	case r.eat("import"):
		if r.is("(") {
			r.callArgument()
		} else if startsStatement {
			r.addString()
			r.fromClause()
		}
	case startsStatement && r.eat("export"):
		if r.eat("type"); r.is("*") || r.is("{") {
			r.fromClause()
		}
	default:
		r.next()
	}
}

// callArgument takes ("name"), but no name that is computed.
func (r *reader) callArgument() {
	if !r.eat("(") || r.token.kind != literal {
		return
	}
	name := r.token
	if r.next(); r.is(")") || r.is(",") {
		r.add(Import{Name: name.text, Offset: name.offset})
	}
}

// fromClause reads the bindings of an import or export, and the module after them.
func (r *reader) fromClause() {
	if r.previous.kind == literal { // It was import "name".
		return
	}
	for !r.is("import") && !r.is("export") {
		switch {
		case r.eat("{"):
			for r.token.kind == word || r.token.kind == literal || r.is(",") {
				r.next()
			}
			if r.eat("}") && r.eat("from") {
				r.addString()
			}
			return
		case r.follows("from") && r.token.kind == literal:
			r.addString()
			return
		case r.token.kind == word || r.is("*") || r.is(",") || r.follows("as") && r.token.kind == literal:
			r.next()
		default:
			return
		}
	}
}
