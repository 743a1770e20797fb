package report

import (
	"errors"
	"io/fs"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
)

// Unreadable is the rule for whatever cannot be checked at all.
var Unreadable = &Rule{
	ID: "unreadable", Severity: diag.Error, Summary: "a file or folder cannot be read",
	Help: "It is a link that leads nowhere or in a circle, is no regular file, lacks permissions, or is over 1 MiB, " +
		"which is also the largest skill that Copilot loads. Move long material into files that the skill links to.",
}

// Open reads a file. If it cannot, the file has a finding that says why.
func Open(path string) (file *File, ok bool) {
	file = &File{Path: path}
	var err error
	if file.Content, err = smallfile.Read(path); err != nil {
		file.ReportUnreadable(err)
	}
	return file, err == nil
}

// ReportUnreadable words an error of the file system.
func (f *File) ReportUnreadable(err error) *Finding {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if errors.Is(err, fs.ErrNotExist) && fspath.Exists(f.Path) {
		err = errors.New("it is a link that leads nowhere")
	}
	return f.Report(Unreadable, "this cannot be read: %v", err).So("Nothing in it is checked, and Copilot may not load it.")
}
