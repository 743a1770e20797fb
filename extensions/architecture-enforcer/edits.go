package architecture

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/imports"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// note is what a file imported. It holds imports and not violations, so that a
// rule which the same patch adds does not make old imports look new.
type note struct {
	Imports []imports.Import `json:"imports"`
	Lines   []string         `json:"lines"` // a hash of each import's line
}

// maxContext is how far from an import its line is hashed; minified code has only one line.
const maxContext = 200

func noteOf(s source) note {
	n := note{Imports: s.imports}
	for _, im := range s.imports {
		before := s.text[max(0, im.Offset-maxContext):im.Offset]
		after, _, _ := strings.Cut(s.text[im.Offset:min(len(s.text), im.Offset+maxContext)], "\n")
		n.Lines = append(n.Lines, state.Key(strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:]+after)))
	}
	return n
}

// edits compares the files of a session's edits with what they were.
type edits struct {
	root  string
	notes state.Folder
}

// file gives a path from the root, or "" for a file that no rule can cover.
func (ed edits) file(path string) string {
	file, ok := fspath.Rel(fspath.Real(path), ed.root)
	if !ok || imports.LanguageOf(file) == imports.Unknown {
		return ""
	}
	return file
}

// kept is nil for a file that has no note.
func (ed edits) kept(file string) state.Value[*note] {
	return state.Value[*note]{Folder: ed.notes, Name: "imports-" + state.Key(ed.root+"/"+file)}
}

func (ed edits) before(write policy.Write) error {
	file := ed.file(write.Path)
	if file == "" || write.Op == policy.Delete {
		return nil
	}
	return ed.kept(file).Save(new(noteOf(readSource(ed.root, file))))
}

// after returns the violations that the write brought in.
func (ed edits) after(rules *Rules, write policy.Write) ([]diag.Diagnostic, error) {
	file := ed.file(write.Target())
	covering := rules.covering(file)
	if len(covering) == 0 || write.Op == policy.Delete {
		return nil, nil
	}
	s := readSource(ed.root, file)
	now, found := noteOf(s), violations(covering, imports.File{Root: ed.root, Path: file}, s.imports)
	origin := ed.file(write.Path)
	if was := ed.kept(origin).Load(); was != nil && len(was.Lines) == len(was.Imports) {
		old := violations(rules.covering(origin), imports.File{Root: ed.root, Path: origin}, was.Imports)
		found = introduced(found, now, old, *was)
	} else if origin != "" { // The note is lost, or the rules are newer than the call.
		found = slices.DeleteFunc(found, func(v violation) bool { return !isAddedBy(write, v.name) })
	}
	// Edits of one file that were announced together must not repeat each other's findings.
	return s.diagnostics(file, found), ed.kept(file).Save(&now)
}

// introduced lets each old violation excuse one of the same rule and module:
// first one on the same line, so that of two alike the new one is named.
func introduced(found []violation, now note, old []violation, was note) []violation {
	type key struct {
		rule         *rule
		module, line string
	}
	sameLine, anyLine := map[key]int{}, map[key]int{}
	for _, v := range old {
		sameLine[key{v.rule, v.name, was.Lines[v.index]}]++
		anyLine[key{rule: v.rule, module: v.module}]++
	}
	take := func(counts map[key]int, k key) bool {
		counts[k]--
		return counts[k] >= 0
	}
	sameModule := func(v violation) bool { return take(anyLine, key{rule: v.rule, module: v.module}) }
	found = slices.DeleteFunc(found, func(v violation) bool {
		unchanged := take(sameLine, key{v.rule, v.name, now.Lines[v.index]})
		if unchanged {
			sameModule(v)
		}
		return unchanged
	})
	return slices.DeleteFunc(found, sameModule)
}

// isAddedBy guesses from the text of a write whether it brought in the name.
func isAddedBy(write policy.Write, name string) bool {
	last := name
	for last = range text.Identifiers(name) {
	}
	return strings.Count(write.Added, last) > strings.Count(write.Removed, last)
}
