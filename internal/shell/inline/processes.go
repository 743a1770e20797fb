package inline

import (
	"slices"
	"strings"
)

func (e *evaluator) run(stdin string, words ...string) *value {
	return e.start(Command{Words: words, Stdin: stdin})
}

func (e *evaluator) shell(script, stdin string) *value { return e.run(stdin, "sh", "-c", script) }

func (e *evaluator) start(command Command) *value {
	e.flush()
	return newString(e.system.Run(command))
}

func (e *evaluator) processAction(act action, args *value) *value {
	first := e.argument(args, 0)
	switch act {
	case evaluate:
		return e.eval(e.text(first))
	case download:
		return e.download(args)
	case connectSQLite:
		return &value{kind: database, text: e.text(e.argument(args, 0, "database"))}
	case connect:
		for _, scheme := range []string{"sqlite:///", "sqlite:", "dbi:SQLite:dbname=", "dbi:SQLite:"} {
			if path, ok := strings.CutPrefix(first.text, scheme); ok {
				return &value{kind: database, text: e.joinPath(false, ".", path)}
			}
		}
		return &value{kind: database}
	case query:
		if sql := e.text(e.argument(args, 1)); first.text != "" {
			e.run("", "sqlite3", first.text, sql)
		} else {
			e.run("", "psql", "-c", sql)
		}
	case replaceProcess:
		if words := e.texts(args.items...); len(words) > 1 {
			e.system.Print(e.run("", slices.Delete(words, 1, 2)...).text) // The second is the name that it runs under.
		}
	case printLine, printText:
		e.print(act, args)
	default:
		return e.spawn(act, args)
	}
	return e.unknown()
}

func (e *evaluator) print(act action, args *value) {
	items, handle := args.items, args.fields["file"]
	if e.Language == Perl && len(items) > 1 && items[0].kind == file {
		handle, items = items[0], items[1:]
	}
	var texts []string
	for _, item := range items {
		texts = append(texts, e.text(item))
	}
	printed := e.join("", texts...).text
	if act == printLine {
		printed = e.join(" ", texts...).text + "\n"
	}
	if handle != nil && handle.kind == file {
		e.write(handle, printed)
	} else {
		e.system.Print(printed)
	}
}

func (e *evaluator) spawn(act action, args *value) *value {
	first := e.argument(args, 0)
	words := e.texts(first)
	if e.Language.is(Ruby|Perl) || e.Language == JavaScript && act == launchQuietly {
		words = e.texts(args.items...)
	}
	if more := args.option("args", "cmd"); more != nil {
		words = append(e.texts(args.items...), e.texts(more)...)
	}
	if len(words) == 0 {
		return e.unknown()
	}
	switch {
	case args.enables("shell") && e.Language == JavaScript:
		words = []string{"sh", "-c", e.join(" ", words...).text}
	case args.enables("shell") || len(words) == 1 && (act == system || act == capture):
		words = slices.Concat([]string{"sh", "-c"}, words)
	}
	command := Command{Words: words}
	if dir := args.option("cwd", "chdir"); dir != nil {
		command.Dir = e.text(dir)
	}
	if input := args.option("input", "stdin_data"); input != nil {
		command.Stdin = e.text(input)
	}
	output := e.start(command)
	if act == system || args.enables("stdio") && args.option("stdio").text == "inherit" || act == launch && args.option("stdout", "capture_output") == nil {
		e.system.Print(output.text)
	}
	output.setField("stdout", newString(output.text))
	return output
}

// eval reads code in the program's own language, and shows the part that is
// unknown to whoever traces holes.
func (e *evaluator) eval(code string) *value {
	if !e.system.Known(code) {
		e.run("", "eval", e.system.Blur(code))
	}
	if e.steps += len(code); e.steps > patience {
		return e.unknown()
	}
	return e.source(code)
}

func (e *evaluator) download(args *value) *value {
	url := e.argument(args, 0, "url")
	if url.fields["response"] != nil && len(args.items) == 1 && args.fields["data"] == nil { // A request made earlier.
		return url
	}
	words := []string{"curl", e.text(url)}
	if body := args.option("data", "body", "json", "files", "content"); body != nil {
		words = append(words, "--data", e.text(body))
	} else if body := e.argument(args, 1); len(args.items) > 1 && body.kind != function && !body.isRecord() {
		words = append(words, "--data", e.text(body))
	}
	response := e.unknown(e.run("", words...))
	response.setField("response", newString(""))
	return response
}
