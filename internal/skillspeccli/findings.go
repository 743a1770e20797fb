package skillspeccli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

// findingFlags are shared by the commands that check.
type findingFlags struct {
	Format string   `short:"f" enum:"text,json,sarif,github" default:"text" help:"text, json, sarif or github."`
	Fix    bool     `help:"Mend what is mechanical, and change no other byte."`
	Check  bool     `help:"Fail on warnings too."`
	Ignore []string `placeholder:"RULE[:GLOB]" sep:"none" help:"Silence a rule, everywhere or for some paths. .github/skillspec.yaml does so for good."`
	Color  string   `enum:"auto,always,never" default:"auto" help:"When to use colour: auto, always or never."`
}

// gather runs check on the project at root, and with --fix mends and runs it again until nothing changes.
func (f findingFlags) gather(a *app, root string, check func() ([]*report.Finding, error)) ([]*report.Finding, error) {
	silence, err := loadSilence(root, f.Ignore)
	if err != nil {
		return nil, command.Misuse(err)
	}
	const rounds = 10 // One fix can lay bare the next mistake.
	for round := 0; ; round++ {
		findings, err := check()
		if findings = silence.apply(findings); err != nil || !f.Fix || round == rounds {
			return findings, err
		}
		fixed, err := report.Fix(findings, root)
		for _, one := range fixed {
			fmt.Fprintln(a.Stderr, text.Printable(fmt.Sprintf("fixed %s:%d: %s [%s]", a.printer(f).Path(one.File), one.Line, one.Message, one.Rule)))
		}
		if len(fixed) == 0 || err != nil {
			return findings, err
		}
	}
}

func (a *app) printer(f findingFlags) report.Printer {
	dir, _ := workingDir() // Without it, paths are given whole.
	return report.Printer{Out: a.Stdout, Dir: dir, Paint: a.Painter(f.Color), Rules: allRules()}
}

// conclude prints the findings and a summary that starts with what was checked, and fails as they demand.
func (f findingFlags) conclude(a *app, findings []*report.Finding, checked string) error {
	err := a.printer(f).Print(f.Format, findings)
	errs, warnings := report.Count(findings, diag.Error), report.Count(findings, diag.Warning)
	if f.Format == "text" || f.Format == "github" {
		fmt.Fprintf(a.Stdout, "%s: %s.\n", checked, tally(findings))
	}
	if errs > 0 || f.Check && warnings > 0 {
		return errors.Join(err, command.ErrReported)
	}
	return err
}

func tally(findings []*report.Finding) string {
	var parts []string
	for _, severity := range []diag.Severity{diag.Error, diag.Warning, diag.Note} {
		if count := report.Count(findings, severity); count > 0 {
			parts = append(parts, text.Count(count, string(severity)))
		}
	}
	fixable := 0
	for _, f := range findings {
		if f.Fixable {
			fixable++
		}
	}
	switch {
	case len(parts) == 0:
		return "all is well"
	case fixable > 0:
		return fmt.Sprintf("%s; --fix mends %d", strings.Join(parts, ", "), fixable)
	}
	return strings.Join(parts, ", ")
}
