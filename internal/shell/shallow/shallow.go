// Package shallow keeps the shell's parser, which has no limit of its own, from overflowing the stack.
package shallow

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxFrames is far above what any real script takes.
const maxFrames = 5000

// Reader fails with Err once its caller has recursed too far. The parser reads a
// kilobyte at a time, so this is checked often enough, whichever construct it is that nests.
type Reader struct {
	io.Reader
	Err error
}

func (r Reader) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, r.Err
	}
	return r.Reader.Read(p)
}

// Parse reads a whole script, with its comments.
func Parse(source string) (*syntax.File, error) {
	return syntax.NewParser(syntax.KeepComments(true)).Parse(Reader{strings.NewReader(source), errors.New("the script nests too deep")}, "")
}
