package mcpserver

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gustlock/gustlock/crew/board"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/text"
)

// What a model reads costs tokens, so it gets less than --json prints.
const (
	maxReport = 20_000
	maxDiff   = 20_000
	maxLog    = 20 // entries
)

func encode(value any) string {
	var encoded strings.Builder
	_ = command.WriteJSON(&encoded, value, "") // All of it came from JSON.
	return strings.TrimSpace(encoded.String())
}

type summary struct {
	TaskID    string         `json:"task_id"`
	Title     string         `json:"title"`
	Status    task.State     `json:"status"`
	Reason    string         `json:"reason,omitempty"`
	Question  *task.Question `json:"question,omitempty"`
	Next      string         `json:"next,omitempty"`
	Branch    string         `json:"branch,omitempty"`
	Check     string         `json:"check,omitempty"`
	DependsOn []string       `json:"depends_on,omitempty"`
	Labels    []string       `json:"labels,omitempty"`
	LeftOut   []string       `json:"left_out_of_commit,omitempty"`
	Credits   float64        `json:"credits"`
	Report    string         `json:"report,omitempty"`
}

func summarize(f task.Facts) summary {
	s := summary{
		TaskID: f.ID, Title: f.Title, Status: f.State, Reason: f.Reason, Branch: f.Branch, Check: f.Check,
		DependsOn: f.DependsOn, Labels: f.Labels, LeftOut: f.LeftOut, Credits: f.Usage.Credits,
	}
	if f.State == task.Asking {
		s.Question = f.Question
	}
	switch {
	case f.State == task.Proposed || s.Question != nil && s.Question.Permission != "":
		s.Next = "This is for the user, who can run: crew approve " + f.ID
	case f.State == task.Done && f.Kind == task.Change && f.Commit != f.Start && !f.Finished:
		s.Next = "Review the diff. The user can then run: crew finish " + f.ID + " --merge"
	}
	return s
}

func (s summary) withReport(report string) summary {
	s.Report = text.Clip(report, maxReport)
	return s
}

func summaries(list []task.Facts) []summary {
	all := make([]summary, len(list))
	for i, facts := range list {
		all[i] = summarize(facts)
	}
	return all
}

func (s *server) tasks(cwd string) (list []task.Facts, err error) {
	crews, err := s.known(cwd)
	for _, c := range crews {
		all, failure := c.Tasks()
		list, err = append(list, all.List(false)...), errors.Join(err, failure)
	}
	return list, err
}

type detail struct {
	summary
	Worktree  string       `json:"worktree"`
	Rounds    int          `json:"rounds"`
	Usage     task.Usage   `json:"usage"`
	Log       []task.Entry `json:"log"`
	Diff      string       `json:"diff"`
	Untracked []string     `json:"untracked,omitempty"`
}

func (s *server) detail(ctx context.Context, cwd, id string) (detail, error) {
	c, err := s.holder(cwd, id)
	if err != nil {
		return detail{}, err
	}
	d, err := c.Show(ctx, id)
	log := d.Log[max(0, len(d.Log)-maxLog):]
	for i := range log {
		log[i].Text = text.Clip(log[i].Text, 1000)
	}
	return detail{summarize(d.Facts).withReport(d.Report), d.Worktree, d.Rounds, d.Usage, log, text.Clip(secrets.Mask(d.Diff), maxDiff), d.Untracked[:min(len(d.Untracked), 100)]}, err
}

type status struct {
	Version string             `json:"version"`
	Runner  bool               `json:"runner"`
	Tasks   map[task.State]int `json:"tasks"`
	Allowed []string           `json:"allowed_commands"`
	Budget  float64            `json:"budget"`
	Timeout int64              `json:"timeout"`
}

func (s *server) status() (status, error) {
	crews, err := s.known("")
	if err != nil {
		return status{Version: s.version, Tasks: map[task.State]int{}}, nil // A client may be in no repository until it gives a cwd.
	}
	list, err := s.tasks("")
	settings, settingsErr := crews[0].Settings()
	st := status{s.version, crews[0].Store.HasRunner(), map[task.State]int{}, append([]string{}, settings.Allow...), settings.Budget, settings.Timeout.Milliseconds()}
	for _, facts := range list {
		st.Tasks[facts.State]++
	}
	return st, errors.Join(err, settingsErr)
}

func (s *server) addResources(host *mcp.Server) {
	serve := func(read func(ctx context.Context, uri string) (any, error)) mcp.ResourceHandler {
		return func(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			uri := request.Params.URI
			value, err := read(ctx, uri)
			if errors.Is(err, board.ErrUnknown) {
				return nil, mcp.ResourceNotFoundError(uri)
			} else if err != nil {
				return nil, err
			}
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: "application/json", Text: encode(value)}}}, nil
		}
	}
	host.AddResource(&mcp.Resource{URI: "task:///all", Name: "tasks", Description: "The tasks that are not finished.", MIMEType: "application/json"},
		serve(func(context.Context, string) (any, error) {
			list, err := s.tasks("")
			return summaries(list), err
		}))
	host.AddResource(&mcp.Resource{URI: "system:///status", Name: "status", Description: "The runner, the count of tasks by state, and what the user allows.", MIMEType: "application/json"},
		serve(func(context.Context, string) (any, error) { return s.status() }))
	host.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "task:///{id}", Name: "task", Description: "One task's report, cost, diff and log.", MIMEType: "application/json"},
		serve(func(ctx context.Context, uri string) (any, error) {
			id, err := url.PathUnescape(strings.TrimPrefix(uri, "task:///"))
			if err != nil {
				return nil, err
			}
			return s.detail(ctx, "", id)
		}))
}
