package crew

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gustlock/gustlock/crew/permit"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/crew/worker"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// handOver fixes a task's terms and the commit that it starts from.
func (c *Crew) handOver(ctx context.Context, t *task.Task, grant Grant, settings Settings) (err error) {
	t.Terms = task.Terms{
		Check:  cmp.Or(strings.TrimSpace(grant.Check), t.Check),
		Model:  cmp.Or(grant.Model, t.Model, os.Getenv("COPILOT_MODEL")),
		Budget: cmp.Or(grant.Budget, t.Budget, settings.Budget), Seconds: cmp.Or(grant.Timeout, settings.Timeout).Seconds(),
		Allow: slices.Concat(settings.Allow, grant.Allow), AllowAll: grant.AllowAll, Trusted: settings.Trusted, Provider: worker.Provider(),
	}
	if c.Caller != User && t.Provider == worker.GitHub { // Copilot hides its provider from what it starts.
		t.Provider = ""
	}
	if err := c.checkTerms(ctx, t.Terms, settings); err != nil {
		return err
	}
	if err := c.checkSetUp(ctx, t.Kind); err != nil {
		return err
	}
	if t.Base, err = c.Repo.Resolve(ctx, "HEAD"); err != nil || t.Base == "" {
		return cmp.Or(err, errors.New("the repository has no commit yet, and a task starts from one"))
	}
	t.Become(task.Queued, "")
	t.BaseBranch, err = c.Repo.Branch(ctx)
	return err
}

// checkSetUp finds now what would otherwise fail the task later.
func (c *Crew) checkSetUp(ctx context.Context, kind task.Kind) error {
	if _, err := c.Repo.Query(ctx, "var", "GIT_AUTHOR_IDENT"); err != nil && kind != task.Scout {
		return fmt.Errorf("git could not commit the work; set user.name and user.email with git config (%w)", err)
	}
	if tip, _ := c.Repo.Tip(ctx, "crew"); tip != "" {
		return errors.New("git cannot make branches named crew/… beside the branch crew; rename that")
	}
	_, err := worker.Program()
	return err
}

func (c *Crew) checkTerms(ctx context.Context, terms task.Terms, settings Settings) error {
	for _, entry := range terms.Allow {
		if !permit.IsCommand(entry) {
			return fmt.Errorf("%s cannot be allowed: give the start of one command, such as \"go test\", with no pipe, redirection or variable", text.Quote(entry))
		}
	}
	switch {
	case c.Caller == User:
	case terms.Exceed(task.Terms{Allow: settings.Allow}):
		return errors.New("only the user can allow commands")
	case terms.Budget > settings.Budget || terms.Seconds > settings.Timeout.Seconds():
		return fmt.Errorf("the user's limits for a task are %g AI credits and %v", settings.Budget, settings.Timeout)
	case terms.Check != "" && !permit.IsListed(settings.Allow, terms.Check):
		return fmt.Errorf("the check %s is not among the commands that the user has allowed (%s), or names a path outside the worktree. Choose one of those, or ask the user to list it under crew: allow: in gustlock's config",
			text.Quote(terms.Check), cmp.Or(text.List(settings.Allow), "none"))
	}
	if terms.Check == "" {
		return nil
	}
	if _, err := syntax.NewParser().Parse(strings.NewReader(terms.Check), ""); err != nil && CheckDialect == policy.Bash {
		return fmt.Errorf("the check %s is not a shell command: %w", text.Quote(terms.Check), err)
	}
	decision := Judge(ctx, c.Repo.Root, policy.Call{Script: &policy.Script{Dialect: CheckDialect, Text: terms.Check}}, "security-shield")
	if decision.Verdict == policy.Deny || decision.Verdict == policy.Ask && c.Caller != User {
		return fmt.Errorf("the guards stop the check %s: %s", text.Quote(terms.Check), decision.Reason())
	}
	return nil
}
