package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// Printer writes findings.
type Printer struct {
	Out   io.Writer
	Dir   string // paths within this folder are given from it
	Paint command.Paint
	Rules []*Rule
}

// Print takes "text", "json", "sarif" or "github".
func (p Printer) Print(format string, findings []*Finding) error {
	shown := make([]Finding, len(findings))
	for i, f := range findings {
		shown[i] = *f
		shown[i].File = p.Path(f.File)
	}
	switch format {
	case "json":
		return command.WriteJSON(p.Out, shown, "  ")
	case "sarif":
		return command.WriteJSON(p.Out, p.sarif(shown), "  ")
	}
	var out strings.Builder
	for _, f := range shown {
		if format == "github" {
			annotate(&out, f)
		} else {
			p.describe(&out, f)
		}
	}
	_, err := io.WriteString(p.Out, out.String())
	return err
}

// Path is a path as it is shown.
func (p Printer) Path(path string) string {
	if inside, ok := fspath.Rel(path, p.Dir); ok {
		return inside
	}
	if near, err := filepath.Rel(p.Dir, path); err == nil && len(near) < len(path) {
		return filepath.ToSlash(near)
	}
	return path
}

func (p Printer) describe(out *strings.Builder, f Finding) {
	style := map[diag.Severity]command.Style{diag.Error: command.Red, diag.Warning: command.Yellow, diag.Note: command.Blue}[f.Severity]
	fmt.Fprintf(out, "%s %s %s %s\n", p.Paint(command.Bold, fmt.Sprintf("%s:%d:%d:", text.Printable(f.File), f.Line, f.Column)),
		p.Paint(style, string(f.Severity)+":"), text.Printable(f.Message), p.Paint(command.Dim, "["+f.Rule+"]"))
	number := strconv.Itoa(f.Line)
	margin := strings.Repeat(" ", len(number)+3)
	if f.Source != "" {
		visible := func(s string) string { return text.Printable(strings.ReplaceAll(s, "\t", "    ")) }
		fmt.Fprintf(out, "  %s | %s\n%s| %*s%s\n", number, visible(f.Source), margin, cells(visible(f.Source[:f.caret])), "", p.Paint(style, "^"))
	}
	for _, line := range f.advice() {
		fmt.Fprintf(out, "%s= %s\n", margin, text.Printable(line))
	}
	out.WriteByte('\n')
}

// cells is how wide s is in a terminal.
func cells(s string) (n int) {
	for _, r := range s {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n += 2
		} else if !unicode.Is(unicode.Mn, r) {
			n++
		}
	}
	return n
}

func (f Finding) advice() []string {
	var lines []string
	if f.Effect != "" {
		lines = append(lines, f.Effect)
	}
	switch {
	case f.Fix != "" && f.Fixable:
		lines = append(lines, f.Fix+" (--fix does this)")
	case f.Fix != "":
		lines = append(lines, f.Fix)
	}
	return lines
}

func (f Finding) whole() string {
	lines := append([]string{f.Message}, f.advice()...)
	for i, line := range lines {
		lines[i] = text.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// annotate writes a workflow command of GitHub Actions, escaped as its toolkit does.
func annotate(out *strings.Builder, f Finding) {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	fmt.Fprintf(out, "::%s file=%s,line=%d,col=%d,title=%s::%s\n", strings.Replace(string(f.Severity), string(diag.Note), "notice", 1),
		property.Replace(text.Printable(f.File)), f.Line, f.Column, f.Rule, data.Replace(f.whole()))
}
