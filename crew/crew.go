// Package crew hands tasks to background Copilot agents. It has the verbs that the terminal and MCP share.
package crew

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gustlock/gustlock/crew/board"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/crew/worker"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/text"
)

// Caller is who uses a verb. Only the user can widen what a task may do.
type Caller int

// The callers.
const (
	Client Caller = iota // a model, over MCP or in its shell
	User
)

// AgentVariable is set by Copilot for the commands of an agent.
const AgentVariable = "COPILOT_AGENT_SESSION_ID"

// Crew is a repository's tasks, as one caller sees them from one of its checkouts.
type Crew struct {
	Repo   *git.Repo
	Dir    string
	Store  task.Store
	Caller Caller
}

// Open finds the repository that holds dir.
func Open(dir string, caller Caller) (*Crew, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	abs = fspath.Real(filepath.ToSlash(abs))
	repo := git.Find(abs)
	if repo == nil || !fspath.IsDir(abs) {
		return nil, fmt.Errorf("%s is not a folder of a git repository", text.Quote(abs))
	}
	return &Crew{Repo: repo, Dir: abs, Store: task.Store(filepath.Join(fspath.Real(repo.CommonDir), "crew")), Caller: caller}, nil
}

// Board is where new cards go.
func (c *Crew) Board() board.Board {
	if shared := c.Repo.Root + "/tasks/board"; fspath.IsDir(shared) && fspath.Within(fspath.Real(shared), c.Repo.Root) {
		return board.Board(filepath.FromSlash(shared))
	}
	return c.ownBoard()
}

func (c *Crew) ownBoard() board.Board { return board.Board(c.Store.Path("board")) }

// Cards lists the board, with the cards from before the repository had one.
func (c *Crew) Cards() ([]board.Card, error) {
	cards, err := c.ownBoard().Cards()
	if c.Board() == c.ownBoard() || err != nil {
		return cards, err
	}
	shared, err := c.Board().Cards()
	return append(cards, shared...), err
}

// Find resolves what a user calls a task to its id.
func (c *Crew) Find(given string) (string, error) {
	ids, err := c.Store.IDs()
	if err != nil {
		return "", err
	}
	id, err := board.Match(given, ids)
	if errors.Is(err, board.ErrUnknown) {
		if card, cardErr := c.FindCard(given); cardErr == nil {
			return "", fmt.Errorf("%s is only a card on the board; the user can hand it over with: crew approve %[1]s", text.Printable(card.ID))
		}
	}
	return id, err
}

// findAll is [Crew.Find] for several, with each task once.
func (c *Crew) findAll(given []string) (ids []string, err error) {
	for _, name := range given {
		id, err := c.Find(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// FindCard is [Crew.Find] for the board.
func (c *Crew) FindCard(given string) (board.Card, error) {
	cards, err := c.Cards()
	if err != nil {
		return board.Card{}, err
	}
	byID, ids := map[string]board.Card{}, []string{}
	for _, card := range cards {
		byID[card.ID], ids = card, append(ids, card.ID)
	}
	id, err := board.Match(given, ids)
	return byID[id], err
}

// Tasks reads all tasks and, as after a crash or a reboot, starts the runner if there is work for it.
func (c *Crew) Tasks() (task.Tasks, error) {
	all, err := c.Store.All()
	if err == nil && all.NeedRunner() {
		err = c.ensureRunner()
	}
	return all, err
}

// facts is a task as it stands after a verb.
func (c *Crew) facts(id string) (task.Facts, error) {
	all := c.Store.WithAwaited(id)
	if all[id] == nil {
		return task.Facts{}, fmt.Errorf("%w %s", board.ErrUnknown, id)
	}
	if all.NeedRunner() {
		return all.Facts(id), c.ensureRunner()
	}
	return all.Facts(id), nil
}

// RefuseWorkers keeps a worker that may run any command from being its own user by accident.
func RefuseWorkers() error {
	if os.Getenv(worker.Marker) != "" {
		return errors.New("a worker cannot do this; it has the tools handoff, send and propose")
	}
	return nil
}
