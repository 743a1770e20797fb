package crewcli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/config"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/text"
)

type grantFlags struct {
	Check    string   `placeholder:"CMD" help:"The task is done only when this passes, at the top of its worktree."`
	Model    string   `placeholder:"M" help:"The model. The default is Copilot's."`
	Budget   string   `placeholder:"CREDITS" help:"Stop after so many AI credits. The default is 500."`
	Timeout  string   `placeholder:"TIME" help:"Stop after so much working time. The default is 1h."`
	Allow    []string `placeholder:"CMD" sep:"none" help:"Let the worker run commands that start with this. May be repeated."`
	AllowAll bool     `help:"Let the worker do anything that the guards pass."`
}

func (f grantFlags) grant() (grant crew.Grant, err error) {
	grant = crew.Grant{Check: f.Check, Model: f.Model, Allow: f.Allow, AllowAll: f.AllowAll}
	if f.Budget != "" {
		grant.Budget, err = config.ParseBudget(f.Budget)
	}
	if f.Timeout != "" && err == nil {
		grant.Timeout, err = config.ParseTimeout(f.Timeout)
	}
	if err != nil {
		return grant, command.Misuse(err)
	}
	return grant, nil
}

// textOf reads standard input for "-".
func (a *app) textOf(given string) (string, error) {
	if given != "-" {
		return given, nil
	}
	content, err := io.ReadAll(io.LimitReader(a.Stdin, 2*crew.MaxText))
	return strings.ReplaceAll(strings.TrimPrefix(string(content), jsontext.BOM), "\r\n", "\n"), err
}

type addCommand struct {
	Prompt string   `arg:"" help:"What to do, or - to read that from standard input. The first line is the title."`
	After  []string `placeholder:"ID" help:"Wait for this task, and start from its result. May be repeated."`
	Scout  bool     `help:"Change nothing, and leave a report."`
	File   []string `placeholder:"PATH" sep:"none" help:"Add this file's text to the prompt. May be repeated."`
	Label  []string `placeholder:"WORD" help:"A label for its card. May be repeated."`
	grantFlags
}

func (*addCommand) Help() string {
	return "The task starts from the commit that is checked out. Put -- before a prompt that starts with a dash.\n\n" +
		command.Example(`crew add "Make the parser accept trailing commas" --check "go test ./..."`, `crew add "Where is the retry limit set?" --scout`)
}

func (v *addCommand) Run(ctx context.Context, a *app) (err error) {
	order := crew.Order{Scout: v.Scout, DependsOn: v.After, Labels: v.Label}
	for _, path := range v.File {
		order.Files = append(order.Files, crew.File{Path: path})
	}
	if order.Grant, err = v.grant(); err != nil {
		return err
	}
	if order.Prompt, err = a.textOf(v.Prompt); err != nil {
		return err
	}
	c, err := a.openToChange()
	if err != nil {
		return err
	}
	facts, err := c.Add(ctx, order)
	switch {
	case facts.ID == "":
		return err
	case a.JSON:
		return errors.Join(err, a.PrintJSON(facts))
	}
	fmt.Fprintln(a.Stdout, facts.ID)
	if path := c.UnheededFile(); path != "" {
		a.Warnf("the settings in %s do not count, since Copilot does not trust this folder", path)
	}
	if names := c.Uncommitted(ctx); len(names) > 0 {
		a.Warnf("it starts from the last commit, without your changes to %s", text.ListUpTo(names, 3))
	}
	return err
}

// The exit codes of wait, beside 0 for done and 2 for a mistake on the command line.
const (
	exitNotDone  = 1
	exitNeedsYou = 3
	exitTimedOut = 4
)

type waitCommand struct {
	IDs     []string      `arg:"" optional:"" name:"id" help:"The default is all that are under way, and those whose end no wait has told of."`
	All     bool          `help:"Go on until all are done, unless one fails or has a question."`
	Timeout time.Duration `placeholder:"TIME" help:"Give up after this long."`
}

func (*waitCommand) Help() string {
	return "The exit code is 0 for done; 1 for failed, stuck or cancelled; 3 if a task needs an answer or an approval; 4 after the timeout.\n\n" +
		command.Example("crew wait --all")
}

func (v *waitCommand) Run(ctx context.Context, a *app) error {
	c, err := a.open()
	if err != nil {
		return err
	}
	if v.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, v.Timeout)
		defer cancel()
	}
	news, err := c.Wait(ctx, v.IDs, v.All)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		a.exitCode = exitTimedOut
		a.Warnf("still under way after %v", v.Timeout)
	case err != nil:
		return err
	case len(news) == 0:
		a.Warnf("no task is under way")
	case slices.ContainsFunc(news, func(n crew.News) bool { return n.State != task.Done && !n.NeedsSomebody }):
		a.exitCode = exitNotDone
	case slices.ContainsFunc(news, func(n crew.News) bool { return n.NeedsSomebody }):
		a.exitCode = exitNeedsYou
	}
	if a.JSON {
		return a.PrintJSON(append([]crew.News{}, news...))
	}
	for _, n := range news {
		a.printStanding(n.Facts)
		a.printIndented(n.Report)
	}
	return nil
}

type sendCommand struct {
	ID   string `arg:""`
	Text string `arg:"" help:"The answer or the message, or - to read it from standard input."`
	Yes  bool   `short:"y" help:"Do not ask for confirmation in a terminal."`
}

func (*sendCommand) Help() string {
	return "To a request for permission, answer yes, always (for this task), or anything else to refuse. A working task reads a message when its turn ends. " +
		"One that has ended goes on with it, with its budget and time renewed.\n\n" + command.Example(`crew send 3 "Cover the empty list too"`)
}

func (v *sendCommand) Run(a *app) error {
	c, err := a.openToChange()
	if err != nil {
		return err
	}
	said, err := a.textOf(v.Text)
	if err != nil {
		return err
	}
	question, err := c.Question(v.ID)
	if err != nil {
		return err
	}
	// The question may be another than the one that the user last saw.
	grants := question != nil && question.Permission != "" && crew.Grants(said) != ""
	if confirm := a.confirmer(v.Yes); grants && confirm != nil && !confirm(task.Facts{Question: question}) {
		return errors.New("nothing was allowed")
	}
	facts, err := c.Send(v.ID, said, question)
	switch {
	case err != nil:
		return err
	case a.JSON:
		return a.PrintJSON(facts)
	case grants:
		a.printf("%s may now %s", facts.ID, question.Permission)
	case question != nil && question.Permission != "":
		a.printf("%s may not %s", facts.ID, question.Permission)
	case question != nil:
		a.printf("%s has its answer.", facts.ID)
	default:
		a.printf("%s gets the message with its next turn.", facts.ID)
	}
	return nil
}

// confirmer is nil unless a person is there to be asked. It leaves standard output to the result.
func (a *app) confirmer(yes bool) func(task.Facts) bool {
	aside := *a
	aside.Stdout = a.Stderr
	ask := aside.Confirmer()
	if ask == nil || yes {
		return nil
	}
	return func(facts task.Facts) bool {
		if facts.Question != nil {
			aside.printIndented(facts.Question.Text)
			return ask("Allow it?")
		}
		aside.printf("%s: %s", facts.ID, facts.Title)
		aside.printTerms(facts)
		return ask("Hand it over?")
	}
}

type approveCommand struct {
	IDs []string `arg:"" name:"id" help:"Cards, proposed tasks, or tasks that ask for a permission."`
	Yes bool     `short:"y" help:"Do not ask for confirmation in a terminal."`
	grantFlags
}

func (*approveCommand) Help() string {
	return "A card runs with the check, model and budget that it names, so read it first.\n\n" + command.Example(`crew approve 4 5 --check "npm test"`)
}

func (v *approveCommand) Run(ctx context.Context, a *app) error {
	grant, err := v.grant()
	if err != nil {
		return err
	}
	c, err := a.openToChange()
	if err != nil {
		return err
	}
	confirm := a.confirmer(v.Yes)
	approved, err := c.Approve(ctx, v.IDs, grant, confirm)
	if a.JSON && err == nil {
		return a.PrintJSON(approved)
	}
	for _, facts := range approved {
		if facts.Question != nil && facts.Question.Answer == task.Yes {
			a.printf("%s may now %s", facts.ID, facts.Question.Permission)
		} else if a.printStanding(facts); confirm == nil {
			a.printTerms(facts)
		}
	}
	return err
}

type cancelCommand struct {
	IDs []string `arg:"" name:"id"`
}

func (*cancelCommand) Help() string { return command.Example("crew cancel 3") }

func (v *cancelCommand) Run(ctx context.Context, a *app) error {
	c, err := a.openToChange()
	if err != nil {
		return err
	}
	cancelled, err := c.Cancel(ctx, v.IDs)
	if a.JSON && len(cancelled) > 0 {
		return errors.Join(err, a.PrintJSON(cancelled))
	}
	for _, facts := range cancelled {
		a.printStanding(facts)
	}
	return err
}

type finishCommand struct {
	ID    string `arg:""`
	Merge bool   `xor:"delivery" help:"Merge its branch into the one that is checked out here."`
	PR    bool   `xor:"delivery" name:"pr" help:"Push its branch, and open a pull request with gh."`
}

func (*finishCommand) Help() string {
	return "It refuses a worktree with uncommitted work, and keeps a branch that is not merged.\n\n" + command.Example("crew finish 3 --merge")
}

func (v *finishCommand) Run(ctx context.Context, a *app) error {
	c, err := a.openToChange()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM) // So that it can undo what it has begun.
	defer stop()
	delivery := crew.Keep
	if v.Merge {
		delivery = crew.Merge
	} else if v.PR {
		delivery = crew.PullRequest
	}
	outcome, err := c.Finish(ctx, v.ID, delivery)
	switch {
	case err != nil:
		return err
	case a.JSON:
		return a.PrintJSON(outcome)
	case outcome.MergedInto != "":
		a.printf("%s is merged into %s, and finished.", outcome.ID, outcome.MergedInto)
	case outcome.BranchKept:
		a.printf("%s is finished. Its work stays on the branch %s.", outcome.ID, outcome.Branch)
	default:
		a.printf("%s is finished.", outcome.ID)
	}
	a.printIndented(outcome.PullRequest)
	a.printLeftOut(outcome.Facts)
	return nil
}
