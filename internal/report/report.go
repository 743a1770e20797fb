// Package report gathers what skillspec's checks find in files, prints it in
// four formats, and applies the fixes that are mechanical.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/secrets"
)

// Rule is one kind of finding. Its ID is stable: configs refer to it.
type Rule struct {
	ID       string        `json:"id"`
	Severity diag.Severity `json:"severity"` // the worst that it gives
	Summary  string        `json:"summary"`  // one line, in lower case
	Help     string        `json:"help"`     // why it matters and what to do, for "skillspec explain"
}

// Edit replaces the bytes from Start up to End.
type Edit struct {
	Start, End int
	Text       string
}

// Finding is a diagnostic with what is needed to show it and to mend it.
type Finding struct {
	diag.Diagnostic
	Effect  string `json:"effect,omitempty"` // what Copilot will do about it, as a sentence
	Source  string `json:"source,omitempty"` // the line
	Fixable bool   `json:"fixable,omitempty"`

	file   *File
	edits  []Edit
	moveTo string
	caret  int // in Source, in bytes
}

// File is a file or a folder, and what has been found in it. It is not safe for concurrent use.
type File struct {
	Path     string // absolute, with forward slashes
	Content  string
	Findings []*Finding

	lineStarts []int
	counts     map[*Rule]int
	marked     map[int]bool // the offsets of the findings
}

// Report adds a finding about the file or folder as a whole.
func (f *File) Report(rule *Rule, format string, args ...any) *Finding {
	found := &Finding{file: f, Diagnostic: diag.Diagnostic{
		Severity: rule.Severity, Rule: rule.ID, File: f.Path, Line: 1, Column: 1, Message: secrets.Mask(fmt.Sprintf(format, args...)),
	}}
	if f.counts == nil {
		f.counts = map[*Rule]int{}
	}
	if f.counts[rule]++; f.counts[rule] == mostOfOneRule {
		found.Message += " (later findings of this rule in this file are not shown)"
	}
	if f.counts[rule] <= mostOfOneRule {
		f.Findings = append(f.Findings, found)
	}
	return found
}

const mostOfOneRule = 200

// At adds a finding at a byte offset.
func (f *File) At(offset int, rule *Rule, format string, args ...any) *Finding {
	found := f.Report(rule, format, args...)
	if f.counts[rule] > mostOfOneRule {
		return found
	}
	if f.lineStarts == nil {
		f.marked = map[int]bool{}
		f.lineStarts = []int{len(f.Content) - len(strings.TrimPrefix(f.Content, jsontext.BOM))}
		end := 0
		for line := range strings.Lines(f.Content) {
			if end += len(line); end < len(f.Content) {
				f.lineStarts = append(f.lineStarts, end)
			}
		}
	}
	f.marked[offset] = true
	offset = max(f.lineStarts[0], min(offset, len(f.Content)))
	found.Line, _ = slices.BinarySearch(f.lineStarts, offset+1)
	start := f.lineStarts[found.Line-1]
	found.Column = utf8.RuneCountInString(strings.TrimRight(f.Content[start:offset], "\r\n")) + 1

	// A minified file is one line. This much of it holds any secret that could be shown.
	const reach = 8 << 10
	from := max(start, offset-reach)
	line, _, _ := strings.Cut(f.Content[from:min(offset+reach, len(f.Content))], "\n")
	found.Source, found.caret = mask(f.Path, strings.TrimSuffix(line, "\r"), offset-from)
	found.Source, found.caret = window(found.Source, found.caret)
	return found
}

// HasFindingAt reports whether [File.At] has been given the offset.
func (f *File) HasFindingAt(offset int) bool { return f.marked[offset] }

// mask hides secrets, since findings end up in CI's logs, and moves the caret along.
func mask(path, line string, caret int) (string, int) {
	const redacted = "[redacted]"
	for _, secret := range slices.Backward(secrets.Find(path, line)) {
		if line = line[:secret.Start] + redacted + line[secret.End:]; caret >= secret.End {
			caret += len(redacted) - (secret.End - secret.Start)
		} else {
			caret = min(caret, secret.Start)
		}
	}
	return line, min(caret, len(line))
}

func window(line string, caret int) (string, int) {
	const before, after = 90, 60
	if end := max(caret, before) + after; end < len(line) {
		line = strings.ToValidUTF8(line[:end], "\uFFFD") + "…"
	}
	if start := caret - before; start > 0 && len(line) > before+after {
		for start < caret && !utf8.RuneStart(line[start]) {
			start++
		}
		line, caret = "…"+line[start:], caret-start+len("…")
	}
	return line, min(caret, len(line))
}

// So says what Copilot will do about it, in a whole sentence.
func (f *Finding) So(format string, args ...any) *Finding {
	f.Effect = secrets.Mask(fmt.Sprintf(format, args...))
	return f
}

// Hint says what to do, in lower case.
func (f *Finding) Hint(format string, args ...any) *Finding {
	f.Fix = secrets.Mask(fmt.Sprintf(format, args...))
	return f
}

// Milder lowers the severity, for a case of the rule in which things still work.
func (f *Finding) Milder(severity diag.Severity) *Finding {
	f.Severity = severity
	return f
}

// Replace adds an edit for --fix. A finding's edits are made all together or not at all.
func (f *Finding) Replace(start, end int, text string) *Finding {
	f.Fixable, f.edits = true, append(f.edits, Edit{start, end, text})
	return f
}

// Move has --fix move the file to an absolute path, unless something is there.
func (f *Finding) Move(path string) *Finding {
	f.Fixable, f.moveTo = true, path
	return f
}

// Collect returns the findings of the files in order, each once.
func Collect(files []*File) []*Finding {
	findings := []*Finding{}
	for _, file := range files {
		findings = append(findings, file.Findings...)
	}
	return Order(findings)
}

// Order sorts findings, and drops those that repeat.
func Order(findings []*Finding) []*Finding {
	compare := func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(findings, compare)
	return slices.CompactFunc(findings, func(a, b *Finding) bool { return compare(a, b) == 0 })
}

// Count returns how many of the findings have the severity.
func Count(findings []*Finding, severity diag.Severity) (count int) {
	for _, f := range findings {
		if f.Severity == severity {
			count++
		}
	}
	return count
}

// LineBreak is the one that the file uses, for a fix that adds a line.
func (f *File) LineBreak() string {
	if line, _, ok := strings.Cut(f.Content, "\n"); ok && strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}
