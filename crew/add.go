package crew

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gustlock/gustlock/crew/board"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/text"
)

// MaxText is the limit of a prompt with its files, and of a message.
const MaxText = 768 << 10

const branchPrefix = "crew/"

// Order describes a task. What is zero comes from the settings.
type Order struct {
	Prompt    string
	Files     []File
	Scout     bool
	DependsOn []string
	Labels    []string
	Grant
}

// Grant is the terms that a caller asks for.
type Grant struct {
	Check, Model string
	Budget       float64
	Timeout      time.Duration
	Allow        []string
	AllowAll     bool
}

func checkText(what, said string) error {
	if strings.TrimSpace(said) == "" {
		return fmt.Errorf("the %s is empty", what)
	}
	if len(said) > MaxText {
		return fmt.Errorf("the %s is over the limit of %d KB", what, MaxText>>10)
	}
	return nil
}

// Add hands a new task over.
func (c *Crew) Add(ctx context.Context, order Order) (task.Facts, error) {
	t, prompt, err := c.draft(ctx, order)
	if err != nil {
		return task.Facts{}, err
	}
	settings, err := c.Settings()
	if err != nil {
		return task.Facts{}, err
	}
	if err := c.handOver(ctx, t, order.Grant, settings); err != nil {
		return task.Facts{}, err
	}
	if err := c.register(ctx, t, order.Prompt, prompt, settings); err != nil {
		return task.Facts{}, err
	}
	return c.facts(t.ID)
}

// Propose files a task that waits for the user's approval, and then for the one that proposed it.
func (c *Crew) Propose(ctx context.Context, by string, order Order) (id string, err error) {
	order.DependsOn = []string{by}
	t, prompt, err := c.draft(ctx, order)
	if err != nil {
		return "", err
	}
	t.ProposedBy, t.Check = by, strings.TrimSpace(order.Check)
	t.Become(task.Proposed, "")
	settings, err := c.Settings()
	if err != nil {
		return "", err
	}
	err = c.register(ctx, t, order.Prompt, prompt, settings)
	return t.ID, err
}

func (c *Crew) draft(ctx context.Context, order Order) (t *task.Task, prompt string, err error) {
	if err := checkText("prompt", order.Prompt); err != nil {
		return nil, "", err
	}
	files, err := c.quoteFiles(ctx, order.Files)
	if err != nil {
		return nil, "", err
	}
	prompt = strings.TrimSpace(order.Prompt)
	title, _, _ := strings.Cut(secrets.Mask(prompt), "\n") // It goes into the names of a branch and of a commit.
	title = text.Clip(strings.Join(strings.Fields(strings.TrimLeft(title, "# ")), " "), 72)
	if where, _ := fspath.Rel(c.Dir, c.Repo.Root); where != "." {
		prompt += "\n\nThis was asked in the folder " + text.Quote(where) + " of the repository."
	}
	t = &task.Task{Facts: task.Facts{Title: cmp.Or(title, "Task"), Kind: task.Change, Labels: order.Labels}}
	if order.Scout {
		t.Kind = task.Scout
	}
	if t.DependsOn, err = c.findAll(order.DependsOn); err != nil {
		return nil, "", err
	}
	return t, prompt + files, checkText("prompt, with its files,", prompt+files)
}

// takenIDs counts branches too, which may be all that is left of a task.
func (c *Crew) takenIDs(ctx context.Context) (func() ([]string, error), error) {
	branches, err := c.Repo.Query(ctx, "for-each-ref", "--format=%(refname:lstrip=3)", "refs/heads/"+branchPrefix)
	return func() ([]string, error) {
		tasks, err1 := c.Store.IDs()
		own, err2 := c.ownBoard().IDs()
		shared, err3 := c.Board().IDs()
		return slices.Concat(strings.Fields(branches), tasks, own, shared), errors.Join(err1, err2, err3)
	}, err
}

// NewCard numbers a card and writes it. Before another can be numbered, then is called with it.
func (c *Crew) NewCard(ctx context.Context, card board.Card, then func(board.Card) error) error {
	taken, err := c.takenIDs(ctx)
	if err != nil {
		return err
	}
	return c.Store.Locked(func() error {
		ids, err := taken()
		if err != nil {
			return err
		}
		card.ID = board.NextID(card.Title, ids)
		if card.Path, err = c.Board().Add(card); err != nil {
			return err
		}
		return then(card)
	})
}

// register gives a task its card and its id. The card may be committed, so it has neither secrets nor the files of the prompt.
func (c *Crew) register(ctx context.Context, t *task.Task, asked, prompt string, settings Settings) error {
	card := board.Card{
		Title: t.Title, Body: secrets.Mask(strings.TrimSpace(asked)), DependsOn: t.DependsOn, Labels: t.Labels,
		Kind: string(t.Kind), Check: secrets.MaskCommand(t.Check), Model: t.Model,
	}
	if t.Budget > 0 {
		card.Budget = strconv.FormatFloat(t.Budget, 'f', -1, 64)
	}
	return c.NewCard(ctx, card, func(card board.Card) error { return c.enter(t, card, prompt, settings) })
}

// enter writes a task's run state for the first time, under the store's lock.
func (c *Crew) enter(t *task.Task, card board.Card, prompt string, settings Settings) error {
	t.ID, t.Card, t.Created = card.ID, card.Path, time.Now().UTC()
	t.Branch, t.Worktree = branchPrefix+t.ID, c.worktreeOf(t.ID, settings)
	if err := c.Store.Write(t.ID, task.Prompt, prompt); err != nil {
		return err
	}
	if t.State != task.Proposed {
		if err := board.Mark(t.Card, board.InProgress); err != nil {
			return err
		}
	}
	return c.Store.Save(t)
}

// Uncommitted lists the tracked files of the caller's checkout whose changes a new task will not see.
func (c *Crew) Uncommitted(ctx context.Context) (names []string) {
	changes, _ := c.Repo.Status(ctx, git.Tracked, c.Repo.Root) // It is only for a hint.
	for _, change := range changes {
		if name, _ := fspath.Rel(change.Path, c.Repo.Root); !strings.HasPrefix(name, "tasks/board/") {
			names = append(names, name)
		}
	}
	return names
}
