package architecture

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/policy"
)

// expect returns the source files that a script says it writes, and keeps them
// for [edits.expected]: after the call its wildcards and tests may read otherwise.
func (ed edits) expect(call *policy.Script, script *shell.Script) ([]policy.Write, error) {
	var paths []string
	hasMoved := false
	for _, c := range script.Commands {
		for _, path := range c.Outputs() {
			// A file that is not there yet may be an old one by a new name.
			if ed.file(path) != "" && (!hasMoved || fspath.Exists(path)) {
				paths = append(paths, path)
			}
		}
		hasMoved = hasMoved || slices.Contains(c.Words(), "mv")
	}
	if len(paths) == 0 {
		return nil, nil
	}
	slices.Sort(paths)
	listing := strings.Join(slices.Compact(paths), "\x00")
	return writesOf(listing), ed.notes.Write(listingName(call), []byte(listing))
}

func (ed edits) isExpected(call *policy.Script) bool {
	return len(ed.notes.Read(listingName(call))) > 0
}

// expected returns what [edits.expect] kept, once.
func (ed edits) expected(call *policy.Script) ([]policy.Write, error) {
	listing := ed.notes.Read(listingName(call))
	if len(listing) == 0 {
		return nil, nil
	}
	return writesOf(string(listing)), ed.notes.Write(listingName(call), nil)
}

func listingName(call *policy.Script) string { return "outputs-" + state.Key(call.Text) }

func writesOf(listing string) []policy.Write {
	var writes []policy.Write
	for path := range strings.SplitSeq(listing, "\x00") {
		writes = append(writes, policy.Write{Op: policy.Edit, Path: path})
	}
	return writes
}
