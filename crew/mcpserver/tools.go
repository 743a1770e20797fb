package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/parallel"
)

// addTool answers with the JSON of what run returns.
func addTool[In any](host *mcp.Server, name, description string, readOnly bool, run func(context.Context, *mcp.CallToolRequest, In) (any, error)) {
	one := &jsonschema.Schema{Types: []string{"string", "integer"}}
	schema, err := jsonschema.For[In](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[taskID](): one, reflect.TypeFor[taskIDs](): {Types: []string{"string", "integer", "array"}, Items: one},
	}})
	if err != nil {
		panic(err) // A mistake in the types below.
	}
	tool := &mcp.Tool{Name: name, Description: description, InputSchema: schema, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly}}
	mcp.AddTool(host, tool, func(ctx context.Context, request *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		result, err := run(ctx, request, in)
		if err != nil {
			return nil, nil, err
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: encode(result)}}}, nil, nil
	})
}

// taskID is an id, or a task's number.
type taskID string

func (id *taskID) UnmarshalJSON(content []byte) error {
	*id = taskID(gjson.ParseBytes(content).String())
	return nil
}

// taskIDs is one or a list.
type taskIDs []string

func (ids *taskIDs) UnmarshalJSON(content []byte) error {
	for _, id := range gjson.ParseBytes(content).Array() {
		*ids = append(*ids, id.String())
	}
	return nil
}

type place struct {
	Cwd string `json:"cwd,omitempty" jsonschema:"A folder of the repository, if not the current one."`
}

type oneTask struct {
	TaskID taskID `json:"task_id" jsonschema:"The task's id or number."`
	place
}

func (s *server) addTools(host *mcp.Server) {
	addTool(host, "spawn-agent", "Start a task in the background. The worker sees the last commit and your prompt, not this conversation and not uncommitted changes.", false, s.spawn)
	addTool(host, "wait-agent", "Sleep until a task is done, has failed or has a question, at no cost, and return those tasks with their reports.", true, s.wait)
	addTool(host, "message-agent", "Send a task a message, which it reads when its turn ends. A task that has ended goes on with it.", false, s.message)
	addTool(host, "answer-agent", "Answer a task's question. One that asks for a permission is for the user alone.", false, s.answer)
	addTool(host, "cancel-agent", "Stop tasks. Their worktrees and branches stay.", false, s.cancel)
	addTool(host, "list-agents", "List the tasks that are not finished.", true, s.list)
	addTool(host, "show-agent", "Show a task's report, cost, diff and the end of its log.", true, s.show)
	addTool(host, "finish-agent", "Remove the worktree of a task that has ended. It keeps an unmerged branch, refuses if there is uncommitted work, and never merges or pushes.", false, s.finish)
}

type spawnInput struct {
	Prompt       string      `json:"prompt" jsonschema:"The whole task: the goal, the files, the constraints. The first line is its title."`
	Check        string      `json:"check,omitempty" jsonschema:"A shell command that must pass for the task to be done. It must be one that the user has allowed."`
	Scout        bool        `json:"scout,omitempty" jsonschema:"Change nothing, and leave a report."`
	DependsOn    taskIDs     `json:"depends_on,omitempty" jsonschema:"Tasks to wait for. This one starts from their results."`
	ContextFiles []crew.File `json:"context_files,omitempty" jsonschema:"Files of the checkout whose text is added to the prompt."`
	Labels       []string    `json:"labels,omitempty"`
	Model        string      `json:"model,omitempty"`
	Budget       float64     `json:"budget,omitempty" jsonschema:"AI credits, if fewer than the user's limit."`
	Timeout      float64     `json:"timeout,omitempty" jsonschema:"Working time in milliseconds, if less than the user's limit."`
	Role         string      `json:"role,omitempty" jsonschema:"Not needed. researcher and planner mean scout."`
	place
}

func milliseconds(count float64) time.Duration { return task.Duration(min(count, 1e12) / 1000) }

func (s *server) spawn(ctx context.Context, _ *mcp.CallToolRequest, in spawnInput) (any, error) {
	if in.Budget < 0 || in.Timeout < 0 || in.Timeout > 0 && in.Timeout < 1000 {
		return nil, errors.New("budget must be above 0, and timeout, in milliseconds, at least 1000")
	}
	c, err := s.open(in.Cwd)
	if err != nil {
		return nil, err
	}
	facts, err := c.Add(ctx, crew.Order{
		Prompt: in.Prompt, Files: in.ContextFiles, Scout: in.Scout || in.Role == "researcher" || in.Role == "planner", DependsOn: in.DependsOn, Labels: in.Labels,
		Grant: crew.Grant{Check: in.Check, Model: in.Model, Budget: in.Budget, Timeout: milliseconds(in.Timeout)},
	})
	return summarize(facts), err
}

type waitInput struct {
	TaskID  taskIDs `json:"task_id,omitempty" jsonschema:"The default is all that are under way, and those whose end no wait has told of."`
	All     bool    `json:"all,omitempty" jsonschema:"Go on until all are done, unless one fails or has a question."`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"Give up after so many milliseconds."`
	place
}

// heartbeat is how often a waiting client is told that the call is alive, which renews its own time-out.
const heartbeat = 15 * time.Second

func (s *server) wait(ctx context.Context, request *mcp.CallToolRequest, in waitInput) (any, error) {
	c, err := s.holder(in.Cwd, in.TaskID...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, milliseconds(cmp.Or(max(in.Timeout, 0), 1e12)))
	defer cancel()
	if token := request.Params.GetProgressToken(); token != nil {
		beats := 0.0
		go parallel.Every(ctx, heartbeat, func() {
			beats++
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: beats}) // The client may have left.
		})
	}
	news, err := c.Wait(ctx, in.TaskID, in.All)
	result := struct {
		Tasks    []summary `json:"tasks"`
		TimedOut bool      `json:"timed_out,omitempty"`
	}{[]summary{}, errors.Is(err, context.DeadlineExceeded)}
	for _, n := range news {
		result.Tasks = append(result.Tasks, summarize(n.Facts).withReport(n.Report))
	}
	if result.TimedOut {
		return result, nil
	}
	return result, err
}

type messageInput struct {
	oneTask
	Message string  `json:"message,omitempty" jsonschema:"The default is: continue."`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"Not used: a task keeps the limits that it started with."`
}

func (s *server) message(_ context.Context, _ *mcp.CallToolRequest, in messageInput) (any, error) {
	c, err := s.holder(in.Cwd, string(in.TaskID))
	if err != nil {
		return nil, err
	}
	facts, err := c.Message(string(in.TaskID), cmp.Or(in.Message, "Continue."))
	return summarize(facts), err
}

type answerInput struct {
	oneTask
	Answer string `json:"answer" jsonschema:"The answer, or the number of a choice."`
}

func (s *server) answer(_ context.Context, _ *mcp.CallToolRequest, in answerInput) (any, error) {
	c, err := s.holder(in.Cwd, string(in.TaskID))
	if err != nil {
		return nil, err
	}
	facts, err := c.Answer(string(in.TaskID), in.Answer)
	return summarize(facts), err
}

type cancelInput struct {
	TaskID  taskIDs `json:"task_id" jsonschema:"One task, a list, or all."`
	Confirm bool    `json:"confirm,omitempty" jsonschema:"Needed with all, which stops the tasks of other sessions too."`
	Clear   bool    `json:"clear,omitempty" jsonschema:"Not used: nothing is removed."`
	place
}

func (s *server) cancel(ctx context.Context, _ *mcp.CallToolRequest, in cancelInput) (any, error) {
	ids, isAll := in.TaskID, slices.Equal(in.TaskID, []string{"all"})
	if isAll {
		if ids = nil; !in.Confirm {
			return nil, errors.New("to cancel all tasks, set confirm")
		}
	}
	c, err := s.holder(in.Cwd, ids...)
	if err != nil {
		return nil, err
	}
	if isAll {
		all, err := c.Store.All()
		if err != nil {
			return nil, err
		}
		ids = slices.DeleteFunc(all.IDs(), func(id string) bool { return !all[id].State.IsLive() })
	}
	cancelled, err := c.Cancel(ctx, ids)
	return summaries(cancelled), err
}

func (s *server) list(_ context.Context, _ *mcp.CallToolRequest, in place) (any, error) {
	list, err := s.tasks(in.Cwd)
	return summaries(list), err
}

func (s *server) show(ctx context.Context, _ *mcp.CallToolRequest, in oneTask) (any, error) {
	return s.detail(ctx, in.Cwd, string(in.TaskID))
}

func (s *server) finish(ctx context.Context, _ *mcp.CallToolRequest, in oneTask) (any, error) {
	c, err := s.holder(in.Cwd, string(in.TaskID))
	if err != nil {
		return nil, err
	}
	outcome, err := c.Finish(ctx, string(in.TaskID), crew.Keep)
	return struct {
		summary
		BranchKept bool `json:"branch_kept"`
	}{summarize(outcome.Facts), outcome.BranchKept}, err
}
