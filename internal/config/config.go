// Package config reads the user's config.yaml and a repository's
// .github/gustlock.yaml. docs/configuration.md describes the format.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/smallfile"
)

// Names lists what a file may refer to.
type Names struct {
	Policies []string
	Rules    []string
}

// File is the usable part of one config file.
type File struct {
	Path            string
	Policies        map[string]bool
	Rules           map[string]string // "pass", "ask" or "deny", by rule id
	Protected       []string          // doublestar patterns
	Disposable      []string
	Wrappers        []string
	SharedBranches  []string
	GuardedBranches []string
	Commands        []Command
	Tests           Tests
	Linters         []Linter
	Editor          []string // a program and its first arguments
	Crew            Crew
	Unrecorded      []string // folders whose sessions stay out of the history

	// UnrecordedInDoubt is set if a mistake may have hidden some of Unrecorded.
	UnrecordedInDoubt bool

	// TightenOnly is set for an untrusted repository's file, and for a file
	// with a mistake in it, where what the author meant is in doubt.
	TightenOnly bool
	Problems    []diag.Diagnostic
}

// Tests is test-enforcer's settings. The patterns add to each ecosystem's conventions.
type Tests struct {
	Command                string
	Sources, Tests, Exempt []string
}

const userFileName = "config.yaml"

// UserFile is the path of the user's config.
func UserFile(home copilot.Home) string {
	return home.Gustlock(userFileName)
}

// RepoFile is the path of the config for the project at root.
func RepoFile(root string) string {
	return filepath.Join(root, ".github", "gustlock.yaml")
}

// Load reads the files that exist, the user's first. It cannot fail: what is
// wrong with a file is in its Problems.
func Load(root string, trusted func() bool, names func() Names) []*File {
	var files []*File
	if home, err := copilot.FindHome(); err == nil {
		if file := read(UserFile(home), names); file != nil {
			files = append(files, file)
		}
	}
	if file := read(RepoFile(root), names); file != nil {
		file.TightenOnly = file.TightenOnly || !trusted()
		files = append(files, file)
	}
	return files
}

func read(path string, names func() Names) *File {
	content, err := smallfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	if err != nil {
		file := &File{Path: path, UnrecordedInDoubt: true}
		file.problem(1, 1, "%v", err)
		return file
	}
	file := Parse(path, []byte(content), names())
	if len(file.Problems) > 0 {
		content = strings.ToLower(content)
		file.UnrecordedInDoubt = strings.Contains(content, "history") || strings.Contains(content, "exclude") || strings.Contains(content, "conversation")
	}
	return file
}

func (f *File) problem(line, column int, format string, args ...any) {
	f.TightenOnly = true
	f.Problems = append(f.Problems, diag.Diagnostic{
		Severity: diag.Error, Rule: "config", File: f.Path, Line: line, Column: column,
		Message: fmt.Sprintf(format, args...),
		Fix:     "correct the file; until then it can only make the guards stricter",
	})
}
