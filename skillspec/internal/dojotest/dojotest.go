// Package dojotest builds dojos for tests.
package dojotest

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/skillspec"
)

const valid = `---
name: NAME
description: Sorts the mail.
tier: practical
category: workflow
created_by: human
platforms: [windows, macos, linux]
---

# Sample Skill

It sorts. It does not send.

## When to Use

PROSE

## Prerequisites

## How to Run

## Quick Reference

## Procedure

## Pitfalls

## Verification
`

// Skill is a valid SKILL.md, in which each pair of an old and a new text has been replaced.
func Skill(name string, pairs ...string) string {
	content := strings.Replace(valid, "NAME", name, 1)
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(content, pair[0]) {
			panic("the skill has no " + pair[0])
		}
		content = strings.Replace(content, pair[0], pair[1], 1)
	}
	return content
}

// Files is content by path.
type Files map[string]string

// New makes a root in a scratch folder.
func New(t testing.TB, files Files) skillspec.Root {
	t.Helper()
	root := skillspec.Root(fspath.Real(filepath.ToSlash(t.TempDir())))
	Write(t, root, files)
	return root
}

// Write makes files and their folders.
func Write(t testing.TB, root skillspec.Root, files Files) {
	t.Helper()
	for name, content := range files {
		Must(t, os.MkdirAll(path.Dir(root.Path(name)), 0o755))
		Must(t, os.WriteFile(root.Path(name), []byte(content), 0o644))
	}
}

// Read returns the content of a file that must exist.
func Read(t testing.TB, root skillspec.Root, name string) string {
	t.Helper()
	content, err := os.ReadFile(root.Path(name))
	Must(t, err)
	return string(content)
}

// Must ends the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Windows is a text as Notepad once saved it.
func Windows(content string) string { return "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n") }

// Expect compares the findings with a list such as "title opening?", in which a question mark is a warning.
func Expect(t testing.TB, findings []*report.Finding, want string) {
	t.Helper()
	var got, messages []string
	for _, f := range findings {
		got = append(got, f.Rule+map[bool]string{true: "?"}[f.Severity != "error"])
		if messages = append(messages, f.Message); f.Effect == "" || f.Fix == "" {
			t.Errorf("%q lacks its effect or its hint", f.Message)
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(strings.FieldsSeq(want))) {
		t.Errorf("got %v, want [%s]: %q", got, want, messages)
	}
}
