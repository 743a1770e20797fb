package inline

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

const stdinPath = "/dev/stdin"

func (e *evaluator) fileAction(act action, args *value) *value {
	first := e.argument(args, 0, "path", "file", "src")
	target := first.text
	if first.kind != file {
		target = e.text(first)
	}
	switch act {
	case remove, removeFolder, removeTree:
		e.remove(act, first, args)
	case emptyFolder:
		e.run("", append([]string{"rm", "-r", "--"}, e.entries(target)...)...)
	case rename:
		if first.kind == pathObject && len(args.items) > 2 { // It was a string's replace after all.
			break
		}
		e.run("", slices.Concat([]string{"mv", "--"}, e.texts(first, e.argument(args, 1, "dst")))...)
	case copyFile:
		e.run("", slices.Concat([]string{"cp", "--"}, e.texts(first, e.argument(args, 1, "dst")))...)
	case open:
		return e.open(target, args)
	case readFile:
		return e.read(target)
	case writeFile, appendFile:
		redirect := ">"
		if mode := args.option("flag", "flags", "mode"); act == appendFile || args.enables("append") ||
			mode != nil && strings.HasPrefix(mode.text, "a") || e.argument(args, 2).text == "FILE_APPEND" {
			redirect = ">>"
		}
		e.run(e.text(e.argument(args, 1, "data")), redirect, target)
	case truncate:
		e.run("", ">", target)
	case writeHandle:
		e.write(first, e.text(e.argument(args, 1)))
	case dump:
		if handle := e.argument(args, 1); handle.kind == file {
			e.write(handle, e.text(first))
			break
		}
		return e.unknown(first)
	default:
		e.chdir(target)
	}
	return e.unknown()
}

func (e *evaluator) chdir(dir string) {
	e.flush()
	e.system.Chdir(dir)
}

func (e *evaluator) remove(act action, first, args *value) {
	paths := e.texts(first)
	if e.Language.is(Perl | Ruby) {
		if paths = e.texts(args.items...); len(args.items) == 0 && e.Language == Perl {
			paths = e.texts(e.evaluate(topic()))
		}
	}
	switch {
	case len(paths) == 0 || args.enables("noop"):
	case act == removeTree || args.enables("recursive"):
		e.run("", append([]string{"rm", "-r", "--"}, paths...)...)
	case act == remove:
		e.run("", append([]string{"rm", "--"}, paths...)...)
	}
}

func (e *evaluator) open(path string, args *value) *value {
	mode := e.argument(args, 1, "mode").text
	handle := &value{kind: file, text: path, redirect: "<"}
	if e.Language == Perl {
		spec := strings.TrimSpace(mode)
		operand := strings.Trim(spec, "<>+| ")
		if len(args.items) > 2 {
			operand = e.join(" ", e.texts(args.items[2:]...)...).text
		}
		if handle.text = operand; strings.Contains(spec, "|") {
			handle = e.shell(operand, "")
		}
		mode = [...]string{"r", "w", "a"}[min(len(spec)-len(strings.TrimLeft(spec, ">")), 2)]
		e.bind(e.argument(args, 0).text, handle)
	}
	switch {
	case handle.kind != file:
	case strings.HasPrefix(mode, "w"):
		handle.redirect = ">"
		e.write(handle, "")
	case strings.HasPrefix(mode, "a"):
		handle.redirect = ">>"
		e.write(handle, "")
	}
	return handle
}

func (e *evaluator) read(path string) *value {
	switch {
	case text.Words(stdinPath + " 0 php://stdin").Has(path):
		return newString(e.Stdin)
	case strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://"):
		return e.run("", "curl", path)
	}
	return newString(e.system.Run(Command{Words: []string{"cat", path}}))
}

// write holds the text back, so that a file and its content make one command.
func (e *evaluator) write(handle *value, content string) {
	if handle.kind != file {
		return
	}
	if handle.unflushed == nil {
		e.unflushed = append(e.unflushed, handle)
	}
	handle.unflushed = append(handle.unflushed, content)
}

func (e *evaluator) flush() {
	for _, handle := range e.unflushed {
		if handle.redirect == "<" { // Opened for update.
			handle.redirect = ">>"
		}
		e.system.Run(Command{Words: []string{handle.redirect, handle.text}, Stdin: e.join("", handle.unflushed...).text})
		handle.redirect, handle.unflushed = ">>", nil
	}
	e.unflushed = nil
}
