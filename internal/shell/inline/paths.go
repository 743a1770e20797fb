package inline

import (
	"cmp"
	"os"
	"path"
	"strings"
)

func (e *evaluator) pathAction(act action, args *value) *value {
	first := e.argument(args, 0)
	result := &value{kind: str}
	if first.kind == pathObject || act == newPath || e.Language == Python && act == home {
		result.kind = pathObject
	}
	subject := "."
	if len(args.items) > 0 {
		subject = e.text(first)
	}
	switch act {
	case joinPath, resolvePath, newPath:
		result.text = e.joinPath(act != joinPath, e.texts(args.items...)...)
	case absolute:
		parts := e.texts(args.items...)
		if e.Language == Ruby {
			parts = append(parts[min(1, len(parts)):], e.expandHome(subject))
		}
		if result.text = e.joinPath(true, append([]string{e.system.Dir()}, parts...)...); e.system.Known(result.text) {
			result.text = path.Clean(result.text)
		}
	case expandUser:
		result.text = e.expandHome(subject)
	case expandVariables:
		result.text = os.Expand(subject, func(variable string) string {
			return e.add(newString(""), e.getenv(variable, e.unknown())).text
		})
	case dirname, basename:
		return e.partOfPath(act, subject, result)
	case home:
		result.text = e.expandHome("~")
	case cwd:
		if result.text = e.system.Dir(); e.Language == Python {
			result.kind = pathObject
		}
	case tempRoot:
		result.text = e.getenv("TMPDIR", newString("/tmp")).text
	case makeTemp:
		result.text = strings.TrimSpace(e.run("", "mktemp", "-d").text)
	case exists, isDir, isFile:
		return e.test([...]string{"-e", "-d", "-f"}[act-exists], subject)
	default:
		return e.listing(act, subject, args)
	}
	return result
}

func (e *evaluator) partOfPath(act action, subject string, result *value) *value {
	if result.kind == pathObject {
		subject = cmp.Or(strings.TrimRight(subject, "/"), "/")
	}
	switch {
	case !e.system.Known(subject):
		return e.unknown()
	case act == basename:
		result.text = path.Base(subject)
	default:
		result.text = path.Dir(subject)
	}
	return result
}

func (e *evaluator) listing(act action, subject string, args *value) *value {
	switch act {
	case globBelow:
		return e.glob(pathObject, subject+"/"+e.text(e.argument(args, 1)))
	case globDeep:
		return e.glob(pathObject, subject+"/**/"+e.text(e.argument(args, 1)))
	case listPaths:
		return newList(e.entries(subject), pathObject)
	case listNames:
		return baseNames(e.entries(subject))
	case walk:
		level := &value{kind: list, items: []*value{newString(subject), e.unknown(), baseNames(e.system.Glob(subject+"/**/*", true))}}
		return &value{kind: list, items: []*value{level}}
	default:
		if e.Language == Perl {
			subject = e.expandHome(subject)
		}
		return e.glob(str, subject)
	}
}

func (e *evaluator) glob(of kind, pattern string) *value {
	paths := e.system.Glob(pattern, of == pathObject)
	e.steps += len(paths)
	return newList(paths, of)
}

func (e *evaluator) entries(dir string) []string {
	return e.system.Glob(strings.TrimSuffix(dir, "/")+"/*", true)
}

func baseNames(paths []string) *value {
	names := newList(paths, str)
	for _, item := range names.items {
		item.text = path.Base(item.text)
	}
	return names
}

func (e *evaluator) test(flag, path string) *value {
	if answer, known := e.system.Test(flag, path); known {
		return &value{kind: boolean, holds: answer}
	}
	if flag == "-e" && e.loops > 0 { // It drops no item that could be lost.
		return &value{kind: boolean, holds: true}
	}
	return e.unknown()
}

func (e *evaluator) expandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return e.getenv("HOME", e.unknown()).text + path[1:]
	}
	return path
}

// joinPath starts afresh at an absolute part, if it resolves.
func (e *evaluator) joinPath(resolves bool, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if resolves && strings.HasPrefix(part, "/") || len(kept) == 1 && kept[0] == "." && part != "" {
			kept = nil
		}
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.ReplaceAll(cmp.Or(e.join("/", kept...).text, "."), "//", "/")
}
