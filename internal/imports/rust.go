package imports

import (
	"path"
	"strings"
)

// maxNesting bounds the braces of a use, and inline modules.
const maxNesting = 32

// inlineModule is "mod name { … }", which changes what "super" means.
type inlineModule struct {
	scope  string
	braces int // how many are open inside it
}

func (r *reader) rust() {
	for len(r.modules) > 0 && r.modules[len(r.modules)-1].braces > r.braces {
		r.modules = r.modules[:len(r.modules)-1]
	}
	switch {
	case r.follows("#"): // The raw name r#use is no keyword.
		r.next()
	case r.eat("use"):
		r.useTree("", 0)
	case r.eat("extern"):
		if r.eat("crate") && !r.is("self") {
			r.add(r.dotted())
		}
	case r.eat("mod"):
		if name := r.dotted().Name; r.is("{") && len(r.modules) < maxNesting && len(name) < maxName {
			r.modules = append(r.modules, inlineModule{path.Join(r.scope(), name), r.braces})
		}
	default:
		r.next()
	}
}

func (r *reader) scope() string {
	if len(r.modules) == 0 {
		return ""
	}
	return r.modules[len(r.modules)-1].scope
}

// useTree makes an import of each leaf: a::{b, c::*} is a::b and a::c::*.
func (r *reader) useTree(name string, depth int) {
	offset := r.token.offset
	r.eatDoubleColon()
	for (r.token.kind == word || r.is("*")) && len(name) <= maxName {
		segment := r.token.text
		if r.next(); segment == "r" && r.eat("#") {
			continue
		}
		if name += segment; !r.eatDoubleColon() {
			r.add(Import{Name: strings.TrimSuffix(name, "::self"), Scope: r.scope(), Offset: offset})
			r.skipAlias()
			return
		}
		name += "::"
	}
	if depth < maxNesting && r.eat("{") {
		for more := true; more; more = r.eat(",") {
			r.useTree(name, depth+1)
		}
		r.eat("}")
	}
}
