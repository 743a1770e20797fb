// Package mcpserver offers crew's verbs to an MCP client, which is a model: it can do no more than the user has allowed.
// Where mcp-copilot-cli has a name for a tool, a parameter or a resource, that name is used.
package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/board"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

const instructions = "crew runs tasks in the background, each in a git worktree and on a branch of its own, and they outlive this session. " +
	"Start them with spawn-agent, then call wait-agent instead of polling. " +
	"Only the user can approve a task, grant a permission, merge or push: show them the crew command, and do not run it for them."

type server struct {
	dir     string
	version string

	mu     sync.Mutex
	others []*crew.Crew // the repositories that a cwd has named
}

// Serve speaks on standard input and output until the client leaves. Its repository is the one that holds dir.
func Serve(ctx context.Context, dir, version string) error {
	s := &server{dir: dir, version: version}
	host := mcp.NewServer(&mcp.Implementation{Name: "crew", Version: version}, &mcp.ServerOptions{Instructions: instructions})
	if crew.RefuseWorkers() == nil { // A worker gets the user's servers too.
		s.addTools(host)
		s.addResources(host)
	}
	return host.Run(ctx, &mcp.StdioTransport{})
}

// open lets a client into another repository than its own only if the user trusts that folder.
func (s *server) open(cwd string) (*crew.Crew, error) {
	own, err := crew.Open(s.dir, crew.Client)
	if cwd == "" {
		return own, err
	}
	if cwd = fspath.Slashed(cwd); own != nil {
		cwd = fspath.Join(own.Dir, cwd)
	}
	c, err := crew.Open(cwd, crew.Client)
	if err != nil || own != nil && own.Repo.IsSame(c.Repo) {
		return c, err
	}
	if !copilot.Trusted(c.Dir) {
		return nil, fmt.Errorf("%s is neither this server's repository nor a folder that the user has told Copilot to trust", text.Quote(cwd))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.ContainsFunc(s.others, func(other *crew.Crew) bool { return other.Repo.IsSame(c.Repo) }) {
		s.others = append(s.others, c)
	}
	return c, nil
}

// known lists the repositories that are meant when no cwd is given.
func (s *server) known(cwd string) ([]*crew.Crew, error) {
	c, err := s.open(cwd)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err == nil && cwd == "":
		return append([]*crew.Crew{c}, s.others...), nil
	case err == nil:
		return []*crew.Crew{c}, nil
	case cwd == "" && len(s.others) > 0:
		return slices.Clone(s.others), nil
	}
	return nil, err
}

// holder finds the one repository that has the task, or with no task the only one that there is.
func (s *server) holder(cwd string, ids ...string) (*crew.Crew, error) {
	crews, err := s.known(cwd)
	if err != nil {
		return nil, err
	}
	if len(crews) > 1 && len(ids) > 0 {
		first := crews[0]
		crews = slices.DeleteFunc(crews, func(c *crew.Crew) bool {
			_, err := c.Find(ids[0])
			return errors.Is(err, board.ErrUnknown)
		})
		if len(crews) == 0 {
			return first, nil // It will say that there is no such task.
		}
	}
	if len(crews) > 1 {
		return nil, errors.New("tasks of more than one repository could be meant; give cwd")
	}
	return crews[0], nil
}
