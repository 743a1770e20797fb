package crew

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/crew/board"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/config"
	"github.com/gustlock/gustlock/internal/text"
)

var errUserOnly = errors.New("only the user can do this, in a terminal outside Copilot (one without " + AgentVariable + ")")

// approval is a card or a proposed task, with its terms, before anything is written.
type approval struct {
	task *task.Task
	card board.Card // zero for a proposal
}

// Approve hands cards and proposed tasks over, and grants a permission that a task asks for.
// confirm, if it is not nil, is shown each task with its terms before any is started.
func (c *Crew) Approve(ctx context.Context, given []string, grant Grant, confirm func(task.Facts) bool) ([]task.Facts, error) {
	if c.Caller != User {
		return nil, errUserOnly
	}
	b, err := c.newBatch()
	if err != nil {
		return nil, err
	}
	ids, asking, err := b.choose(given)
	if err != nil {
		return nil, err
	}
	if len(asking) > 0 && !reflect.ValueOf(grant).IsZero() {
		return nil, fmt.Errorf("the terms of %s were fixed when it was handed over; to allow this request from now on: crew send %[1]s always", asking[0])
	}
	for _, id := range ids {
		if err := b.add(id, ids, nil); err != nil {
			return nil, err
		}
	}
	settings, err := c.Settings()
	if err != nil && len(b.order) > 0 { // A permission can be granted without them.
		return nil, fmt.Errorf("%s: %w", text.Printable(b.order[0].task.ID), err)
	}
	for _, a := range b.order {
		if err := c.prepare(ctx, a, grant, settings); err != nil {
			return nil, fmt.Errorf("%s: %w", text.Printable(a.task.ID), err)
		}
		if confirm != nil && !confirm(a.task.Facts) {
			return nil, errors.New("nothing was handed over")
		}
	}
	if confirm != nil && slices.ContainsFunc(asking, func(id string) bool { return !confirm(b.tasks[id].Facts) }) {
		return nil, errors.New("nothing was allowed")
	}
	var approved []task.Facts
	for _, id := range asking {
		facts, err := c.Send(id, task.Yes, b.tasks[id].Question)
		if err != nil {
			return approved, err
		}
		facts.Question, b.tasks[id].Question.Answer = b.tasks[id].Question, task.Yes
		approved = append(approved, facts)
	}
	for _, a := range b.order {
		facts, err := c.start(a, settings)
		if err != nil {
			return approved, err
		}
		approved = append(approved, facts)
	}
	return approved, nil
}

func (c *Crew) prepare(ctx context.Context, a approval, grant Grant, settings Settings) error {
	if a.card.ID != "" {
		branch := branchPrefix + a.card.ID
		if _, err := c.Repo.Run(ctx, c.Repo.Root, "check-ref-format", "refs/heads/"+branch); err != nil {
			return errors.New("git cannot name a branch after this card; rename its file")
		}
		if tip, err := c.Repo.Tip(ctx, branch); err != nil || tip != "" {
			return errors.Join(err, fmt.Errorf("there is a branch %s already; rename it or the card", branch))
		}
	}
	return c.handOver(ctx, a.task, grant, settings)
}

func (c *Crew) start(a approval, settings Settings) (_ task.Facts, err error) {
	errTwice := fmt.Errorf("%s has been handed over meanwhile", a.task.ID)
	if a.card.ID == "" {
		_, err = c.Store.Update(a.task.ID, func(t *task.Task) error {
			if t.Base != "" {
				return errTwice
			}
			*t = *a.task
			return nil
		})
	} else {
		err = c.Store.Locked(func() error {
			if ids, err := c.Store.IDs(); err != nil || slices.Contains(ids, a.card.ID) {
				return errors.Join(err, errTwice)
			}
			return c.enter(a.task, a.card, "# "+a.card.Title+"\n\n"+a.card.Body, settings)
		})
	}
	if err != nil {
		return task.Facts{}, err
	}
	return c.facts(a.task.ID)
}

// batch orders what is approved together, so that each comes after those that it depends on.
type batch struct {
	tasks task.Tasks
	cards map[string]board.Card
	ids   []string // of both

	order   []approval
	visited map[string]bool
}

func (c *Crew) newBatch() (*batch, error) {
	all, err1 := c.Store.All()
	cards, err2 := c.Cards()
	b := &batch{tasks: all, cards: map[string]board.Card{}, ids: all.IDs(), visited: map[string]bool{}}
	for _, card := range cards {
		b.cards[card.ID], b.ids = card, append(b.ids, card.ID)
	}
	return b, errors.Join(err1, err2)
}

func (b *batch) choose(given []string) (toStart, asking []string, err error) {
	for _, name := range given {
		id, err := board.Match(name, b.ids)
		switch t := b.tasks[id]; {
		case err != nil:
			return nil, nil, err
		case slices.Contains(asking, id):
		case t == nil || t.ProposedBy != "" && t.Base == "" && !t.Finished:
			toStart = append(toStart, id)
		case t.State == task.Asking && t.Question.Permission != "":
			asking = append(asking, id)
		default:
			return nil, nil, fmt.Errorf("there is nothing to approve of %s (%s); crew send answers it or goes on with it", id, b.tasks.Facts(id).State)
		}
	}
	return toStart, asking, nil
}

// add follows cards that were not chosen too, so that a cycle is named as one.
func (b *batch) add(id string, chosen, path []string) error {
	if at := slices.Index(path, id); at >= 0 {
		return fmt.Errorf("these tasks depend on each other in a cycle: %s", text.Printable(strings.Join(append(path[at:], id), " → ")))
	}
	if b.visited[id] {
		return nil
	}
	b.visited[id] = true
	if t := b.tasks[id]; t != nil {
		if slices.Contains(chosen, id) {
			b.order = append(b.order, approval{task: t})
		}
		return nil
	}
	card := b.cards[id]
	t, err := fromCard(card)
	if err != nil {
		return fmt.Errorf("%s cannot be handed over: %w", card.Path, err)
	}
	for _, name := range card.DependsOn {
		other, err := board.Match(name, b.ids)
		if err != nil {
			return fmt.Errorf("depends_on of %s: %w", card.Path, err)
		}
		if b.tasks[other] == nil && b.cards[other].Status == board.Done && !slices.Contains(chosen, other) {
			continue // Somebody has done it by hand.
		}
		if err := b.add(other, chosen, append(path, id)); err != nil {
			return err
		}
		if b.tasks[other] == nil && !slices.Contains(chosen, other) && slices.Contains(chosen, id) {
			return fmt.Errorf("%s depends on %s, which is not done; approve them together", id, other)
		}
		t.DependsOn = append(t.DependsOn, other)
	}
	b.order = append(b.order, approval{t, card})
	return nil
}

func fromCard(card board.Card) (t *task.Task, err error) {
	t = &task.Task{Facts: task.Facts{ID: card.ID, Title: card.Title, Kind: task.Change, Labels: card.Labels, Terms: task.Terms{Check: card.Check, Model: card.Model}}}
	switch kind := task.Kind(card.Kind); {
	case card.Problem != "":
		return nil, errors.New(card.Problem)
	case card.Status == board.Done:
		return nil, errors.New("its status is done")
	case kind == task.Scout:
		t.Kind = kind
	case kind != "" && kind != task.Change:
		return nil, fmt.Errorf("its kind %s is neither change nor scout", text.Quote(card.Kind))
	}
	if card.Budget != "" {
		t.Budget, err = config.ParseBudget(card.Budget)
	}
	return t, err
}
