package crewcli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/board"
	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

type boardCommand struct {
	List   boardListCommand `cmd:"" default:"1" help:"List the cards by status."`
	Status statusCommand    `cmd:"" help:"Count the cards, in one line."`
	New    newCommand       `cmd:"" help:"Add a card. It runs only after crew approve."`
	Assign assignCommand    `cmd:"" help:"Give a card an owner, and mark it in progress."`
	RollUp rollUpCommand    `cmd:"" aliases:"rollup" help:"Write the lists into todo.md, beside the board."`
}

func (*boardCommand) Help() string { return command.Example("crew board") }

func (a *app) cards() (*crew.Crew, []board.Card, error) {
	c, err := a.open()
	if err != nil {
		return nil, nil, err
	}
	cards, err := c.Cards()
	for _, card := range cards {
		if card.Problem != "" {
			a.Warnf("%s: %s", card.Path, card.Problem)
		}
	}
	return c, cards, err
}

type boardListCommand struct{}

func (*boardListCommand) Help() string { return command.Example("crew board list") }

func (*boardListCommand) Run(a *app) error {
	_, cards, err := a.cards()
	switch {
	case err != nil:
		return err
	case a.JSON:
		return a.PrintJSON(cards)
	case len(cards) == 0:
		a.printf(`The board is empty. Add a card with: crew board new "TITLE"`)
	}
	for _, group := range board.Groups(cards, board.InProgress, board.Pending, board.Blocked, board.Done) {
		a.printf("## %s", group.Status)
		for _, card := range group.Cards {
			a.printf("  - %s — %s [owner: %s]", card.ID, card.Title, card.Owner)
		}
	}
	return nil
}

type statusCommand struct{}

func (*statusCommand) Help() string { return command.Example("crew board status") }

func (*statusCommand) Run(a *app) error {
	_, cards, err := a.cards()
	if err != nil {
		return err
	}
	count := map[string]int{}
	for _, card := range cards {
		count[card.Status]++
	}
	s := struct {
		Total     int      `json:"total"`
		Done      int      `json:"done"`
		Running   int      `json:"running"`
		Blocked   int      `json:"blocked"`
		Pending   int      `json:"pending"`
		Assignees []string `json:"assignees"`
	}{len(cards), count[board.Done], count[board.InProgress], count[board.Blocked], count[board.Pending], board.Owners(cards)}
	if a.JSON {
		return a.PrintJSON(s)
	}
	other := ""
	if count := s.Total - s.Done - s.Running - s.Blocked - s.Pending; count > 0 {
		other = fmt.Sprint(" other=", count)
	}
	a.printf("board: total=%d done=%d running=%d blocked=%d pending=%d assignees=%s%s", s.Total, s.Done, s.Running, s.Blocked, s.Pending, cmp.Or(strings.Join(s.Assignees, ","), "none"), other)
	return nil
}

func (a *app) printCard(path, line string) error {
	if a.JSON {
		return a.PrintJSON(board.Read(path))
	}
	a.printf("%s", line)
	return nil
}

type newCommand struct {
	Title []string `arg:""`
}

func (*newCommand) Help() string { return command.Example(`crew board new "Retry failed uploads"`) }

func (v *newCommand) Run(ctx context.Context, a *app) error {
	title := strings.Join(strings.Fields(strings.Join(v.Title, " ")), " ")
	if title == "" {
		return errors.New("the title is empty")
	}
	c, err := a.openToChange()
	if err != nil {
		return err
	}
	var path string
	if err := c.NewCard(ctx, board.Card{Title: title}, func(card board.Card) error { path = card.Path; return nil }); err != nil {
		return err
	}
	return a.printCard(path, path)
}

type assignCommand struct {
	ID    string `arg:""`
	Owner string `arg:""`
}

func (*assignCommand) Help() string {
	return "This starts nothing, whoever the owner is.\n\n" + command.Example("crew board assign 4 backend")
}

func (v *assignCommand) Run(a *app) error {
	owner := strings.TrimSpace(v.Owner)
	if owner == "" {
		return errors.New("the owner is empty")
	}
	c, err := a.openToChange()
	if err != nil {
		return err
	}
	card, err := c.FindCard(v.ID)
	if err != nil {
		return err
	}
	if err := c.Store.Locked(func() error { return board.Assign(card.Path, owner) }); err != nil {
		return err
	}
	return a.printCard(card.Path, card.ID+" is assigned to "+owner+".")
}

type rollUpCommand struct{}

func (*rollUpCommand) Help() string {
	return "It replaces only its own lists.\n\n" + command.Example("crew board roll-up")
}

func (*rollUpCommand) Run(a *app) error {
	c, cards, err := a.cards()
	if err != nil {
		return err
	}
	path := filepath.Join(filepath.Dir(string(c.Board())), "todo.md")
	if target := fspath.Real(filepath.ToSlash(path)); !fspath.Within(target, c.Repo.Root) && !fspath.Within(target, filepath.ToSlash(string(c.Store))) {
		return fmt.Errorf("%s is a link that leads out of the repository", path)
	}
	err = c.Store.Locked(func() error {
		plan, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return atomicfile.Write(path, []byte(board.RollUp(string(plan), cards, time.Now())), atomicfile.ModeOf(path, 0o644))
	})
	if err == nil && a.JSON {
		return a.PrintJSON(map[string]string{"path": path})
	} else if err == nil {
		a.printf("%s lists %s.", path, text.Count(len(cards), "card"))
	}
	return err
}
