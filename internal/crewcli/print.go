package crewcli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/text"
)

// printf prints one line. Much of it is a model's text, so nothing in it may act on the terminal.
func (a *app) printf(format string, args ...any) {
	fmt.Fprintln(a.Stdout, text.Printable(fmt.Sprintf(format, args...)))
}

func (a *app) printIndented(lines string) {
	for line := range text.PrintableLines(lines) {
		fmt.Fprintln(a.Stdout, strings.TrimRight("    "+line, " "))
	}
}

// printStanding says where a task stands, and what to do next.
func (a *app) printStanding(f task.Facts) {
	switch {
	case f.State == task.Done && f.Kind == task.Scout:
		a.printf("%s is done.", f.ID)
	case f.State == task.Done && f.Commit == f.Start:
		a.printf("%s is done, and has changed nothing%s.", f.ID, checked(f))
	case f.State == task.Done:
		a.printf("%s is done, on the branch %s%s.", f.ID, f.Branch, checked(f))
	case f.State == task.Proposed:
		a.printf("%s was proposed by %s. Read it with: crew show %[1]s; then approve or cancel it.", f.ID, f.ProposedBy)
	case f.State == task.Asking:
		a.printQuestion(f)
	case f.State == task.Blocked:
		a.printf("%s is blocked: %s. It goes on if that is done; otherwise cancel it.", f.ID, f.Reason)
	case f.Reason != "":
		a.printf("%s %s: %s", f.ID, map[bool]string{true: "has failed", false: "is " + string(f.State)}[f.State == task.Failed], f.Reason)
	default:
		a.printf("%s is %s.", f.ID, f.State)
	}
	if f.State == task.Done {
		a.printLeftOut(f)
	}
}

func checked(f task.Facts) string {
	if f.Check == "" {
		return "; it had no check"
	}
	return "; its check passes"
}

func (a *app) printLeftOut(f task.Facts) {
	if len(f.LeftOut) > 0 {
		a.printf("Some files are not in the commit, but in %s: %s", f.LeftOutFolder(), text.List(f.LeftOut))
	}
}

func (a *app) printQuestion(f task.Facts) {
	a.printf("%s asks:", f.ID)
	a.printIndented(f.Question.Text)
	for i, choice := range f.Question.Choices {
		a.printf("    %d. %s", i+1, choice)
	}
	if f.Question.Permission != "" {
		a.printf("The user can answer with: crew send %s yes, or no, or always (for this very request)", f.ID)
	} else {
		a.printf("Answer with: crew send %s TEXT", f.ID)
	}
}

func (a *app) printRow(name, value string) {
	if value != "" {
		a.printf("  %-9s %s", name, value)
	}
}

func (a *app) printTerms(f task.Facts) {
	a.printRow("check", cmp.Or(f.Check, "none"))
	a.printRow("model", f.Model)
	if f.AllowAll {
		a.printRow("may run", "anything that the guards pass")
	} else {
		a.printRow("may run", strings.Join(f.Allow, "; "))
	}
	if f.Seconds > 0 {
		a.printRow("limits", fmt.Sprintf("%g AI credits, %v", f.Budget, task.Duration(f.Seconds)))
	}
}

func worked(usage task.Usage) string { return task.Duration(usage.Seconds).Round(time.Second).String() }
