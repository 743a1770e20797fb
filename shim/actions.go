package shim

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/policy"
)

const (
	toolRequested    = "external_tool.requested"
	commandRequested = "command.execute"
)

// wants picks out requests for tools and slash commands. The other
// notifications, fifty or more for each tool call, are never decoded.
func (*extension) wants(method string, message gjson.Result) bool {
	if method != "session.event" {
		return false
	}
	kind := message.Get("params.event.type").Str
	return kind == toolRequested || kind == commandRequested
}

// act serves a request if it is ours, which not every one that arrives is.
func (x *extension) act(ctx context.Context, conn *jsonrpc2.Conn, event gjson.Result) error {
	kind, data := event.Get("type").Str, event.Get("data")
	if status := x.statusCommand(conn); kind == commandRequested && status.Name == data.Get("commandName").Str {
		return x.runCommand(ctx, conn, status, data)
	}
	for _, p := range x.set.Policies {
		for _, tool := range p.Tools {
			if kind == toolRequested && tool.Name == data.Get("toolName").Str {
				return x.runTool(ctx, conn, tool, data)
			}
		}
		for _, command := range p.Commands {
			if kind == commandRequested && command.Name == data.Get("commandName").Str {
				return x.runCommand(ctx, conn, command, data)
			}
		}
	}
	return nil
}

type completion struct {
	SessionID string      `json:"sessionId"`
	RequestID string      `json:"requestId"`
	Result    *toolResult `json:"result,omitempty"`
	Error     string      `json:"error,omitempty"`
}

type toolResult struct {
	Text string `json:"textResultForLlm"`
	Type string `json:"resultType"`
}

func (x *extension) runTool(ctx context.Context, conn *jsonrpc2.Conn, tool policy.Tool, data gjson.Result) error {
	result, done := x.perform(ctx, conn, data, func(ctx context.Context, env *policy.Env) (string, error) {
		return tool.Run(ctx, env, json.RawMessage(cmp.Or(data.Get("arguments").Raw, "{}")))
	})
	done.Result = &toolResult{result, "success"}
	if done.Error != "" { // Sent as an error, the cause would not reach the model.
		done.Result, done.Error = &toolResult{done.Error, "failure"}, ""
	}
	return conn.Call(ctx, "session.tools.handlePendingToolCall", done, nil)
}

func (x *extension) runCommand(ctx context.Context, conn *jsonrpc2.Conn, command policy.Command, data gjson.Result) error {
	message, done := x.perform(ctx, conn, data, func(ctx context.Context, env *policy.Env) (string, error) {
		return command.Run(ctx, env, data.Get("args").Str)
	})
	var told error
	if message != "" {
		told = x.tell(ctx, conn, "info", message)
	}
	return errors.Join(told, conn.Call(ctx, "session.commands.handlePendingCommand", done, nil))
}

func (x *extension) perform(ctx context.Context, conn *jsonrpc2.Conn, data gjson.Result, work func(context.Context, *policy.Env) (string, error)) (string, completion) {
	ctx, cancel := context.WithTimeoutCause(ctx, x.set.Deadline, fmt.Errorf("no answer within %v", x.set.Deadline))
	defer cancel()
	dir := data.Get("workingDirectory").Str
	if dir == "" { // A command names no folder, and /worktree moves the session without restarting us.
		dir = x.query(ctx, conn, "session.metadata.snapshot").Get("workingDirectory").Str
	}
	dir = cmp.Or(fspath.FromOS(dir), x.session.Dir)
	result, err := policy.Guarded(ctx, func() (string, error) { return work(ctx, x.set.Env(dir)) })
	done := completion{SessionID: x.session.ID, RequestID: data.Get("requestId").Str}
	if err != nil {
		done.Error = err.Error()
	}
	return result, done
}

// query asks the host about the session. These calls are experimental, so a failure is an empty answer.
func (x *extension) query(ctx context.Context, conn *jsonrpc2.Conn, method string) gjson.Result {
	var answer json.RawMessage
	if conn.Call(ctx, method, map[string]string{"sessionId": x.session.ID}, &answer) != nil {
		return gjson.Result{}
	}
	return gjson.ParseBytes(answer)
}
