package gate

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

// isForeign reports a folder of what is installed, built or made up for a test.
func isForeign(name string) bool {
	return name[0] == '.' && name != ".github" ||
		text.Words("node_modules bower_components vendor third_party venv site-packages __pycache__ dist build target testdata fixtures").Has(name)
}

func (r *run) checkDependencies() {
	count := 0
	r.walk(".", isForeign, func(rel string) {
		var check func(*report.File)
		switch name := path.Base(rel); {
		case name == "package.json":
			check = checkPackageJSON
		case name == "pyproject.toml":
			check = checkPyproject
		case strings.HasPrefix(name, "requirements") && strings.HasSuffix(name, ".txt"):
			check = checkRequirements
		default:
			return
		}
		if file, ok := r.open(rel); ok {
			check(file)
			count++
		}
	})
	r.count(count, "dependency file")
}

func reportRange(file *report.File, offset int, dependency string, b bounds) {
	switch {
	case !b.ceiling:
		file.At(offset, openRange, "%s has no ceiling", text.Quote(dependency)).So("Any later release is installed unseen.").Hint("give a floor, and stay below the next major version")
	case !b.floor:
		file.At(offset, openRange, "%s has no floor", text.Quote(dependency)).So("A release that is too old may be installed.").Hint("give the oldest version that works")
	}
}

func checkRequirements(file *report.File) {
	body := strings.TrimPrefix(file.Content, jsontext.BOM)
	at, isContinued := len(file.Content)-len(body), false
	start := at
	var parts []string
	for line := range strings.Lines(body) {
		if !isContinued {
			start, parts = at, parts[:0]
		}
		at += len(line)
		line, _, _ = strings.Cut(line, "#")
		line, isContinued = strings.CutSuffix(strings.TrimSpace(line), `\`)
		if parts = append(parts, line); !isContinued {
			requirement, _, _ := strings.Cut(strings.Join(parts, " ")+" ", " --")
			reportRange(file, start, strings.TrimSpace(requirement), pythonBounds(requirement))
		}
	}
}

// checkPackageJSON leaves out peerDependencies, which install nothing and are meant to be wide.
func checkPackageJSON(file *report.File) {
	root, _, err := document.ParseJSON(file.Content)
	if err != nil {
		reportSyntax(file, err.Offset, err.Message)
		return
	}
	for _, key := range []string{"dependencies", "devDependencies", "optionalDependencies"} {
		for _, m := range root.Get(key).Members() {
			reportRange(file, m.Value.Offset, m.Key.Text()+"@"+m.Value.Text(), npmBounds(m.Value.Text()))
		}
	}
}

type poetryGroup struct {
	Dependencies    map[string]any
	DevDependencies map[string]any `toml:"dev-dependencies"`
}

type pyproject struct {
	Project struct {
		Name         string
		Dependencies []any
		Optional     map[string][]any `toml:"optional-dependencies"`
	}
	Groups map[string][]any         `toml:"dependency-groups"`
	Build  struct{ Requires []any } `toml:"build-system"`
	Tool   struct {
		Poetry struct {
			poetryGroup
			Group map[string]poetryGroup
		}
		UV struct{ Sources map[string]any }
	}
}

// overNested returns where TOML goes so deep that its library's memory would grow with the square, or -1.
func overNested(content string) int {
	const deepest = 100
	at, open := 0, 0
	for line := range strings.Lines(content) {
		key, _, isKey := strings.Cut(line, "=")
		open = max(open+strings.Count(line, "{")-strings.Count(line, "}"), 0)
		if (isKey || strings.HasPrefix(strings.TrimSpace(line), "[")) && strings.Count(key, ".") > deepest || open > deepest ||
			strings.Count(line, "{") > 10*deepest || strings.Count(line, ".") > 10*deepest {
			return at
		}
		at += len(line)
	}
	return -1
}

// checkPyproject finds positions by searching, since the TOML library gives none for values.
func checkPyproject(file *report.File) {
	if at := overNested(file.Content); at >= 0 {
		reportSyntax(file, at, "it nests deeper than the limit of 100 levels")
		return
	}
	var p pyproject
	if _, err := toml.Decode(file.Content, &p); err != nil {
		if syntax, ok := errors.AsType[toml.ParseError](err); ok {
			reportSyntax(file, syntax.Position.Start, syntax.Message)
		} else {
			reportSyntax(file, 0, err.Error())
		}
		return
	}
	lists := slices.Concat([][]any{p.Project.Dependencies, p.Build.Requires}, slices.Collect(maps.Values(p.Project.Optional)), slices.Collect(maps.Values(p.Groups)))
	for _, item := range slices.Concat(lists...) {
		requirement, ok := item.(string)
		if name := packageName(requirement); ok && name != p.Project.Name && p.Tool.UV.Sources[name] == nil {
			at := max(strings.Index(file.Content, `"`+requirement+`"`), strings.Index(file.Content, "'"+requirement+"'"))
			reportRange(file, at+1, requirement, pythonBounds(requirement))
		}
	}
	for _, group := range append(slices.Collect(maps.Values(p.Tool.Poetry.Group)), p.Tool.Poetry.poetryGroup) {
		for _, dependencies := range []map[string]any{group.Dependencies, group.DevDependencies} {
			for name, value := range dependencies {
				if table, ok := value.(map[string]any); ok {
					value = table["version"]
				}
				if versions, ok := value.(string); ok && name != "python" {
					reportRange(file, strings.Index(file.Content, "\n"+name+" ")+1, name+" "+versions, rangeBounds(versions))
				}
			}
		}
	}
}
