// Package script tells the code of a script from its comments.
package script

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/shell/shallow"
	"github.com/gustlock/gustlock/internal/text"
)

// Script is a file of code. Offsets in it are those of the file.
type Script struct {
	Code  string       // with spaces in place of comments
	Shell *syntax.File // if it is a shell script that parses
}

// Parse returns false for a file that is no script.
func Parse(name, source string) (Script, bool) {
	if rest, ok := strings.CutPrefix(source, jsontext.BOM); ok {
		source = strings.Repeat(" ", len(jsontext.BOM)) + rest
	}
	first, _, _ := strings.Cut(strings.TrimLeft(source, " "), "\n")
	extension, interpreter := strings.ToLower(path.Ext(name)), ""
	if strings.HasPrefix(first, "#!") {
		for word := range strings.FieldsSeq(first) {
			if interpreter = path.Base(word); !text.Words("#! env -S").Has(interpreter) {
				break
			}
		}
	}
	switch {
	case text.Words(".sh .bash .zsh").Has(extension) || text.Words("sh bash dash zsh").Has(interpreter):
		return parseShell(source), true
	case text.Words(".js .mjs .cjs .ts .mts .go").Has(extension) || interpreter == "node":
		return Script{Code: blankComments(source, comments{"//", "/*", "*/", '\\'})}, true
	case extension == ".ps1" || extension == ".psm1":
		return Script{Code: blankComments(source, comments{"#", "<#", "#>", '`'})}, true
	case text.Words(".py .rb .pl").Has(extension) || interpreter != "":
		return Script{Code: blankComments(source, comments{"#", `"""`, `"""`, '\\'})}, true
	}
	return Script{}, false
}

func parseShell(source string) Script {
	file, err := shallow.Parse(source)
	if err != nil {
		return Script{Code: blankComments(source, comments{line: "#", escape: '\\'})}
	}
	code := []byte(source)
	syntax.Walk(file, func(n syntax.Node) bool {
		if comment, ok := n.(*syntax.Comment); ok {
			start := int(comment.Pos().Offset())
			blank(code[start:endOf(source, start, "\n")])
		}
		return true
	})
	return Script{string(code), file}
}

// comments is how a language marks them. Python's docstrings count as such.
type comments struct {
	line, open, close string
	escape            byte
}

func blankComments(source string, marks comments) string {
	code := []byte(source)
	var quote byte
	for i := 0; i < len(source); i++ {
		end := i
		switch c := source[i]; {
		case c == marks.escape:
			i++
		case quote != 0:
			if c == quote || c == '\n' { // An apostrophe that was no quote spoils one line at most.
				quote = 0
			}
		case marks.open != "" && strings.HasPrefix(source[i:], marks.open):
			end = endOf(source, i+len(marks.open), marks.close)
		case strings.HasPrefix(source[i:], marks.line):
			end = endOf(source, i, "\n")
		case c == '"' || c == '\'':
			quote = c
		}
		if end > i {
			blank(code[i:end])
			i = end - 1
		}
	}
	return string(code)
}

func endOf(source string, from int, mark string) int {
	if at := strings.Index(source[from:], mark); at >= 0 {
		return from + at + len(mark)
	}
	return len(source)
}

func blank(code []byte) {
	for i := range code {
		code[i] = ' '
	}
}

// Find returns where a name or a path first stands in the code, other than as a part of a longer one, or -1.
func (s Script) Find(name string) int {
	for from := 0; ; {
		at := strings.Index(s.Code[from:], name)
		if at < 0 {
			return -1
		}
		at += from
		from = at + len(name)
		before := s.Code[:at]
		continues := at > 0 && (isNameByte(before[at-1]) || strings.IndexByte("./}~)", before[at-1]) >= 0) && !strings.HasSuffix(before, ":-")
		if !continues && (from == len(s.Code) || !isNameByte(s.Code[from])) {
			return at
		}
	}
}

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '-'
}
