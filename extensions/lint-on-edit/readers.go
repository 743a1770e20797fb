package lintonedit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Each reader reports whether the output was a result at all, rather than the linter's own failure.

// layout is where a linter's JSON keeps each part of a finding, as gjson paths.
type layout struct{ file, line, column, message, rule, level string }

func (l layout) read(list gjson.Result) (found []finding) {
	for _, item := range list.Array() {
		level := strings.ToLower(item.Get(l.level).String())
		found = append(found, finding{
			File: item.Get(l.file).Str, Line: max(int(item.Get(l.line).Int()), 1), Column: max(int(item.Get(l.column).Int()), 1),
			Message: item.Get(l.message).Str, Rule: cmp.Or(item.Get(l.rule).String(), syntaxRule), Warning: level != "" && level != "error" && level != "2",
		})
	}
	return found
}

// document skips the chatter that some linters print first.
func document(stdout string) gjson.Result {
	for rest := stdout; rest != ""; _, rest, _ = strings.Cut(rest, "\n") {
		if rest[0] == '{' || rest[0] == '[' {
			return gjson.Parse(rest)
		}
	}
	return gjson.Result{}
}

func renameRules(found []finding, rename func(string) string) []finding {
	for i := range found {
		found[i].Rule = rename(found[i].Rule)
	}
	return found
}

func syntaxIf(rule string) func(string) string {
	return func(name string) string {
		if name == rule {
			return syntaxRule
		}
		return name
	}
}

func readRuff(out output) ([]finding, bool) {
	list := document(out.stdout)
	return renameRules(layout{"filename", "location.row", "location.column", "message", "code", "severity"}.read(list), syntaxIf("invalid-syntax")), list.IsArray()
}

func readESLint(out output) (found []finding, _ bool) {
	files := document(out.stdout)
	for _, file := range files.Array() {
		// That a file is ignored is a warning with no line.
		for _, f := range (layout{"", "line", "column", "message", "ruleId", "severity"}).read(file.Get("messages.#(line>0)#")) {
			if f.File = file.Get("filePath").Str; f.Rule == syntaxRule && !strings.HasPrefix(f.Message, "Parsing error") {
				f.Rule = "eslint"
			}
			found = append(found, f)
		}
	}
	return found, files.IsArray()
}

func readBiome(out output) ([]finding, bool) {
	report := document(out.stdout)
	found := layout{"location.path", "location.range.start.line", "location.range.start.column", "message", "code.value", "severity"}.read(report.Get("diagnostics"))
	return renameRules(found, syntaxIf("parse")), report.IsObject() && (len(found) > 0 || !out.failed)
}

func readOxlint(out output) ([]finding, bool) {
	list := document(out.stdout).Get("diagnostics")
	return layout{"filename", "labels.0.span.line", "labels.0.span.column", "message", "code", "severity"}.read(list), list.IsArray()
}

func readShellCheck(out output) ([]finding, bool) {
	list := document(out.stdout).Get("comments")
	return renameRules(layout{"file", "line", "column", "message", "code", "level"}.read(list), func(code string) string {
		return syntaxIf("SC1072")("SC" + code) // It gives up with this one.
	}), list.IsArray()
}

func readActionlint(out output) ([]finding, bool) {
	list := document(out.stdout)
	found := layout{"filepath", "line", "column", "message", "kind", ""}.read(list)
	for i, f := range found {
		if strings.HasPrefix(f.Message, "could not parse as YAML") {
			found[i].Rule = syntaxRule
		}
	}
	return found, list.IsArray() || !out.failed
}

// readSkillspec adds the remedy, since a model knows these rules less well than a linter's.
func readSkillspec(out output) (found []finding, _ bool) {
	list := document(out.stdout)
	for _, item := range list.Get(`#(severity!="note")#`).Array() {
		for _, f := range (layout{"file", "line", "column", "message", "rule", "severity"}).read(item) {
			if fix := item.Get("fix").Str; fix != "" {
				f.Message += "; " + fix
			}
			if f.Warning {
				f.Message = "warning: " + f.Message
			}
			found = append(found, f)
		}
	}
	return found, list.IsArray()
}

func readGolangci(out output) (found []finding, _ bool) {
	report := document(out.stdout)
	for _, f := range (layout{"Pos.Filename", "Pos.Line", "Pos.Column", "Text", "FromLinter", ""}).read(report.Get("Issues")) {
		if f.Rule != "typecheck" {
			found = append(found, f)
		} else if inner := compilerErrors(f.Message); len(inner) > 0 { // The compiler's whole output, as one issue.
			found = append(found, inner...)
		} else if f.Rule = compileRule; !strings.HasPrefix(f.Message, "could not import") {
			found = append(found, f)
		}
	}
	return found, report.IsObject() && (len(found) > 0 || !out.failed)
}

// readVet takes the analysers' findings from JSON. Only text tells of code that does not compile.
func readVet(out output) ([]finding, bool) {
	found := compilerErrors(strings.ReplaceAll(out.stderr, "vet: ", ""))
	if strings.Contains(out.stderr, "GOPROXY=off") {
		return nil, false
	}
	gjson.ForEachLine(out.stdout+"\n"+jsonLines(out.stderr), func(report gjson.Result) bool {
		for _, analysers := range report.Map() {
			for rule, list := range analysers.Map() {
				for _, item := range list.Array() {
					if f, ok := parseLine(item.Get("posn").Str + ": " + item.Get("message").Str); ok {
						f.Rule = rule
						found = append(found, f)
					}
				}
			}
		}
		return true
	})
	return found, len(found) > 0 || !out.failed
}

// jsonLines picks the JSON out of standard error, where Go before 1.26 prints it.
func jsonLines(stderr string) string {
	var kept strings.Builder
	for line := range strings.Lines(stderr) {
		if strings.ContainsAny(line[:1], "{}\t") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func compilerErrors(text string) []finding {
	found, _ := readLines(output{stdout: text})
	found = slices.DeleteFunc(found, func(f finding) bool { return !strings.HasSuffix(f.File, ".go") }) // go.mod is config.
	for line := range strings.Lines(text) {                                                             // "found packages a (a.go) and b (b.go) in DIR" has no place.
		if message, dir, ok := strings.Cut(strings.TrimSpace(line), ".go) in "); ok && strings.HasPrefix(message, "found packages ") {
			found = append(found, finding{File: dir + "/" + message[strings.LastIndexByte(message, '(')+1:] + ".go", Line: 1, Column: 1, Message: message + ".go)"})
		}
	}
	for i := range found {
		found[i].Rule, found[i].Message = compileRule, strings.TrimSuffix(found[i].Message, "; to add it:")
	}
	return found
}

// readClippy takes a warning for an error, since it is heard only at the end of a turn.
func readClippy(out output) (found []finding, finished bool) {
	for line := range strings.Lines(out.stdout) {
		finished = finished || gjson.Get(line, "reason").Str == "build-finished"
		const primary = "message.spans.#(is_primary==true)."
		for _, f := range (layout{primary + "file_name", primary + "line_start", primary + "column_start", "message.message", "message.code.code", ""}).read(gjson.Parse(line)) {
			if len(f.Rule) == 5 && f.Rule[0] == 'E' { // As in E0425.
				f.Rule = compileRule
			}
			if f.File != "" {
				found = append(found, f)
			}
		}
	}
	return found, finished && (len(found) > 0 || !out.failed)
}

// readLines takes "file:line[:column]: message", which nearly any linter can print.
func readLines(out output) (found []finding, _ bool) {
	for line := range strings.Lines(out.stdout + "\n" + out.stderr) {
		if f, ok := parseLine(strings.TrimRight(line, "\r\n")); ok && line[0] != '\t' {
			found = append(found, f)
		}
	}
	return found, len(found) > 0 || !out.failed
}

func parseLine(line string) (finding, bool) {
	for at := 0; ; at++ {
		colon := strings.IndexByte(line[at:], ':')
		if colon < 0 {
			return finding{}, false
		}
		at += colon
		number, rest, _ := strings.Cut(line[at+1:], ":")
		row, err := strconv.Atoi(number)
		if err != nil || at == 0 || row < 0 {
			continue
		}
		f := finding{File: line[:at], Line: max(row, 1), Column: 1}
		number, after, _ := strings.Cut(rest, ":")
		if column, err := strconv.Atoi(number); err == nil {
			f.Column, rest = max(column, 1), after
		}
		f.Message = strings.TrimSpace(rest)
		level := strings.ToLower(strings.TrimLeft(f.Message, "["))
		f.Warning = strings.HasPrefix(level, "warning") || strings.HasPrefix(level, "note")
		return f, f.Message != ""
	}
}
