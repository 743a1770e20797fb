package imports

func (r *reader) golang() {
	if !r.eat("import") {
		r.next()
		return
	}
	for grouped := r.eat("("); ; r.eat(";") {
		if r.token.kind == word || r.is(".") {
			r.next()
		}
		if r.token.kind != literal {
			return
		}
		if r.addString(); !grouped {
			return
		}
	}
}

func (r *reader) java() {
	if !r.eat("import") {
		r.next()
		return
	}
	r.eat("static")
	name := r.dotted()
	if name.Name == "module" {
		name = r.dotted()
	}
	r.add(name)
}

func (r *reader) cSharp() {
	if !r.eat("using") {
		r.next()
		return
	}
	isStatic := r.eat("static")
	r.eat("unsafe")
	name := r.cSharpName()
	isAlias := r.eat("=")
	if isAlias {
		name = r.cSharpName()
	}
	// Anything else disposes of a value: "using (…)", "using Stream s = …".
	if isStatic || isAlias || r.is(";") {
		r.add(name)
	}
}

// cSharpName leaves out a qualifier such as "global::".
func (r *reader) cSharpName() Import {
	name := r.dotted()
	if r.eatDoubleColon() {
		return r.dotted()
	}
	return name
}
