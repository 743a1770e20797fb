package inline

import (
	"slices"
	"strings"
)

func (e *evaluator) call(callee, args *value) *value {
	act := nothing
	switch callee.kind {
	case function:
		return e.invoke(callee, args)
	case name:
		act, args.items = e.actionOf(callee), slices.Concat(callee.items, args.items)
	default:
		args.items = append(args.items, callee)
	}
	if act == chdir && slices.ContainsFunc(args.items, func(v *value) bool { return v.kind == function }) {
		defer e.chdir(e.system.Dir()) // Ruby goes back after the block.
	}
	result := e.perform(act, args)
	for _, callback := range args.items {
		if act == nothing && e.Language == JavaScript && len(callback.items) == 0 && e.isKnownCall(callback) && strings.HasSuffix(callee.text, ".then") {
			result = e.call(callback, &value{kind: list, items: []*value{result}})
		}
		if callback.kind != function || act == iterate {
			continue
		}
		passed := []*value{result, result} // Node passes an error first.
		if act == glob {
			e.perform(iterate, &value{kind: list, items: []*value{result, callback}})
		} else if returned := e.invoke(callback, &value{kind: list, items: passed}); act == nothing {
			result = e.unknown(result, returned)
		}
	}
	return result
}

func (e *evaluator) perform(act action, args *value) *value {
	switch {
	case act == nothing:
		return e.unknown(args)
	case act == environ:
		return &value{kind: environment}
	case act == arguments:
		return newList(e.Args, str)
	case act == standardInput:
		return &value{kind: file, text: stdinPath, redirect: "<"}
	case act == parent:
		return e.pathAction(dirname, args)
	case act < lastFileAction:
		return e.fileAction(act, args)
	case act < lastProcessAction:
		return e.processAction(act, args)
	case act < lastPathAction:
		return e.pathAction(act, args)
	}
	return e.valueAction(act, args)
}

func (e *evaluator) valueAction(act action, args *value) *value {
	first, second := e.argument(args, 0), e.argument(args, 1)
	rest := &value{kind: list, items: args.items[min(1, len(args.items)):], fields: args.fields}
	switch act {
	case identity:
		if first.kind == pathObject {
			return newString(first.text)
		}
		return first
	case newArray:
		return args
	case getenv:
		if first.kind == environment {
			return e.getenv(e.text(second), e.argument(args, 2))
		}
		return e.getenv(e.text(first), second)
	case require:
		return moduleNamed(first.text)
	case formatPercent:
		return e.format(e.text(first), '%', rest)
	case formatBraces:
		return e.format(first.text, '{', rest)
	case joinTexts:
		if first.kind == list {
			first, second = second, first
		}
		if e.Language == Perl {
			second = rest
		}
		if second.kind == list {
			return e.join(e.text(first), e.texts(second)...)
		}
	case splitText:
		if words := strings.Fields(first.text); first.kind == str && e.afford(64*len(words)) && (len(args.items) == 1 || second.text == " ") {
			if strings.ContainsAny(first.text, `'"`) { // Only a shell can split this.
				words = []string{"sh", "-c", first.text}
			}
			return newList(words, str)
		}
	case trim:
		if len(args.items) == 1 {
			return &value{kind: first.kind, text: strings.TrimSpace(first.text)}
		}
	case shellQuote:
		return e.join("", "'", strings.ReplaceAll(e.text(first), "'", `'\''`), "'")
	case iterate:
		return e.iterate(first, second)
	case appendItem:
		first.items = append(first.items, rest.items...)
	case scramble:
		*first = *e.unknown()
	case shift:
		return e.shift()
	default:
		return e.unknown()
	}
	return e.unknown(args)
}

func (e *evaluator) iterate(items, f *value) *value {
	if items.kind != list && e.Language.is(Python|PHP) {
		items, f = f, items
	}
	if f.kind == str {
		f = e.named(f.text) // PHP names a function by a string.
	}
	results := &value{kind: list}
	e.each(items, func(item *value) {
		results.items = append(results.items, e.call(f, &value{kind: list, items: []*value{item}}))
	})
	return results
}

// shift takes the next argument of a Perl function, or of the program.
func (e *evaluator) shift() *value {
	args := e.variables["$_"].value
	if args == nil || args.kind != list {
		args = newList(e.Args, str)
		e.Args = e.Args[min(1, len(e.Args)):]
	}
	first := e.argument(args, 0)
	args.items = args.items[min(1, len(args.items)):]
	return first
}
