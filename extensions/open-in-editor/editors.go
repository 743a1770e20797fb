package openineditor

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gustlock/gustlock/internal/detach"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// syntax is how a family of editors is told of lines.
type syntax struct {
	editors text.Words
	once    string // a flag before all the files
	each    string // the arguments for one file
}

var syntaxes = []syntax{
	{"code code-insiders code-oss codium vscodium cursor windsurf positron", "--goto", "FILE:LINE"},
	{"zed zeditor subl sublime_text kate pulsar", "", "FILE:LINE"},
	{"idea goland pycharm webstorm phpstorm rubymine clion rider rustrover studio", "", "--line LINE FILE"},
	{"emacs emacsclient bbedit", "", "+LINE FILE"},
}

const (
	terminalEditors text.Words = "vi vim nvim view ex ed nano pico micro hx helix kak joe jed mg ne mcedit vis edit"
	terminalFlags   text.Words = "-nw --no-window-system -t --tty" // Emacs's
)

type editor struct {
	program detach.Program
	args    []string
	syntax  syntax
}

func findEditor(env *policy.Env) (editor, error) {
	words := env.Editor
	if len(words) == 0 {
		words = []string{"code"}
	}
	name := editorName(words[0])
	if terminalEditors.Has(name) || strings.HasPrefix(name, "emacs") && slices.ContainsFunc(words[1:], terminalFlags.Has) {
		return editor{}, fmt.Errorf(`%s needs the terminal, which Copilot is using; set "editor" to a graphical one`, text.Quote(strings.Join(words, " ")))
	}
	program, err := detach.Find(words[0], env.Distrusted())
	if err != nil {
		return editor{}, fmt.Errorf("cannot start the editor: %w", err)
	}
	ed := editor{program, words[1:], syntax{each: "FILE"}}
	if i := slices.IndexFunc(syntaxes, func(s syntax) bool { return s.editors.Has(name) }); i >= 0 {
		ed.syntax = syntaxes[i]
	}
	return ed, nil
}

// editorName makes "idea" of idea.sh and of idea64.exe.
func editorName(program string) string {
	name, _, _ := strings.Cut(strings.ToLower(filepath.Base(program)), ".")
	return strings.TrimSuffix(name, "64")
}

func (ed editor) open(places []place) error {
	var files []string
	for _, p := range places {
		if !ed.program.Accepts(p.path) {
			continue
		}
		fill := strings.NewReplacer("FILE", filepath.FromSlash(p.path), "LINE", strconv.Itoa(p.line))
		for word := range strings.FieldsSeq(ed.syntax.each) {
			files = append(files, fill.Replace(word))
		}
	}
	if len(files) == 0 {
		return nil
	}
	return ed.program.Start(slices.Concat(ed.args, strings.Fields(ed.syntax.once), files)...)
}
