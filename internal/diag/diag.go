// Package diag holds the one type in which checks report what they found.
package diag

import (
	"fmt"
	"io"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

// Severity says how much a [Diagnostic] matters.
type Severity string

// The severities, mildest first.
const (
	OK      Severity = "ok"
	Note    Severity = "note"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// Diagnostic is one finding, with a stable rule id. Line and Column count from 1.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	File     string   `json:"file,omitempty"`
	Line     int      `json:"line,omitempty"`
	Column   int      `json:"column,omitempty"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix,omitempty"`
}

// String gives "file:line:col: message [rule]", on one printable line.
func (d Diagnostic) String() string {
	place := d.File
	if d.Line > 0 {
		place += fmt.Sprintf(":%d:%d", d.Line, d.Column)
	}
	if place != "" {
		place += ": "
	}
	return text.Printable(place + d.Message + " [" + d.Rule + "]")
}

// Print writes the list for a terminal.
func Print(w io.Writer, list []Diagnostic) {
	for _, d := range list {
		fmt.Fprintf(w, "%-8s%s\n", d.Severity, d)
		if d.Fix != "" {
			fmt.Fprintf(w, "%-8sfix: %s\n", "", text.Printable(d.Fix))
		}
	}
}

// Position turns a byte offset in content into a line and a column.
func Position(content string, offset int) (line, column int) {
	before := content[:max(0, min(offset, len(content)))]
	return strings.Count(before, "\n") + 1, len(before) - strings.LastIndexByte(before, '\n')
}
