package worker

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"
	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/policy"
)

func encode(value any) string {
	encoded, _ := json.Marshal(value) // It came from JSON.
	return string(encoded)
}

// describe puts the arguments of a call into a few words.
func describe(arguments any) string {
	all := gjson.Parse(encode(arguments))
	return cmp.Or(all.Get("command").Str, all.Get("pattern").Str, all.Get("path").Str, all.Get("question").Str, all.String())
}

func (c Config) tools(isBusy func() bool) (tools []copilot.Tool) {
	for _, tool := range c.Tools {
		properties, required := map[string]any{}, []string{}
		for _, p := range tool.Parameters {
			if properties[p.Name] = map[string]string{"type": "string", "description": p.Description}; !p.Optional {
				required = append(required, p.Name)
			}
		}
		tools = append(tools, copilot.Tool{
			Name: tool.Name, Description: tool.Description, IsTerminal: tool.EndsTurn, SkipPermission: true, Defer: copilot.ToolDeferNever,
			Parameters: map[string]any{"type": "object", "properties": properties, "required": required},
			Handler: func(call copilot.ToolInvocation) (copilot.ToolResult, error) {
				result, err := tool.call(encode(call.Arguments), call.AgentID != "", isBusy)
				if err != nil { // A returned error would not reach the model.
					return copilot.ToolResult{ResultType: "failure", TextResultForLLM: err.Error()}, nil
				}
				return copilot.ToolResult{ResultType: "success", TextResultForLLM: result}, nil
			},
		})
	}
	return tools
}

func (tool Tool) call(encoded string, bySubagent bool, isBusy func() bool) (string, error) {
	if bySubagent && tool.EndsTurn {
		return "", fmt.Errorf("%s is not for subagents", tool.Name)
	}
	if tool.EndsTurn && isBusy() { // Their end would wake this conversation again.
		return "", errors.New("first wait for your background commands and subagents, or stop them")
	}
	arguments := map[string]string{}
	for _, p := range tool.Parameters {
		if arguments[p.Name] = gjson.Get(encoded, p.Name).String(); arguments[p.Name] == "" && !p.Optional {
			return "", fmt.Errorf("%s is missing", p.Name)
		}
	}
	return tool.Run(arguments)
}

// hook passes an event on as the JSON that a hook file would get.
func hook[In, Out any](c Config, kind policy.Kind) func(In, copilot.HookInvocation) (*Out, error) {
	return func(input In, _ copilot.HookInvocation) (*Out, error) {
		said := c.Hook(kind, encode(input))
		if said == (policy.Output{}) {
			return nil, nil
		}
		output := new(Out)
		return output, json.Unmarshal([]byte(encode(said)), output)
	}
}

func (c Config) hooks() *copilot.SessionHooks {
	return &copilot.SessionHooks{
		OnSessionStart:        hook[copilot.SessionStartHookInput, copilot.SessionStartHookOutput](c, policy.SessionStart),
		OnUserPromptSubmitted: hook[copilot.UserPromptSubmittedHookInput, copilot.UserPromptSubmittedHookOutput](c, policy.PromptSubmitted),
		OnPreToolUse:          hook[copilot.PreToolUseHookInput, copilot.PreToolUseHookOutput](c, policy.PreToolUse),
		OnPostToolUse:         hook[copilot.PostToolUseHookInput, copilot.PostToolUseHookOutput](c, policy.PostToolUse),
		OnPostToolUseFailure:  hook[copilot.PostToolUseFailureHookInput, copilot.PostToolUseFailureHookOutput](c, policy.PostToolUseFailure),
		OnSubagentStart:       hook[copilot.SubagentStartHookInput, copilot.SubagentStartHookOutput](c, policy.SubagentStart),
		OnSubagentStop:        hook[copilot.SubagentStopHookInput, copilot.SubagentStopHookOutput](c, policy.SubagentStop),
		OnAgentStop:           hook[copilot.AgentStopHookInput, copilot.AgentStopHookOutput](c, policy.AgentStop),
		OnSessionEnd:          hook[copilot.SessionEndHookInput, copilot.SessionEndHookOutput](c, policy.SessionEnd),
	}
}

func (c Config) ask(request copilot.UserInputRequest, _ copilot.UserInputInvocation) (copilot.UserInputResponse, error) {
	answer, err := c.Ask(request.Question, request.Choices)
	return copilot.UserInputResponse{Answer: answer, WasFreeform: !slices.Contains(request.Choices, answer)}, err
}

func (c Config) decide(request copilot.PermissionRequest, _ copilot.PermissionInvocation) (rpc.PermissionDecision, error) {
	if refusal := c.Permit(requestOf(request)); refusal != "" {
		return &rpc.PermissionDecisionReject{Feedback: &refusal}, nil
	}
	return &rpc.PermissionDecisionApproveOnce{}, nil
}

func requestOf(from copilot.PermissionRequest) Request {
	all := gjson.Parse(encode(from))
	r := Request{Call: all.Get("toolCallId").Str, Action: Use, Targets: []string{all.Raw}}
	switch from := from.(type) {
	case *rpc.PermissionRequestRead:
		r.Action, r.Targets = Read, []string{from.Path}
	case *rpc.PermissionRequestWrite:
		r.Action, r.Targets = Write, []string{from.FileName}
		for _, edit := range from.FileEdits {
			for _, side := range []*rpc.PermissionWriteFileContent{edit.Before, edit.After} {
				if side != nil && !slices.Contains(r.Targets, side.Path) {
					r.Targets = append(r.Targets, side.Path)
				}
			}
		}
	case *rpc.PermissionRequestShell:
		r.Action, r.Targets = Run, []string{from.FullCommandText}
	case *rpc.PermissionRequestURL:
		r.Targets = []string{from.URL}
	case *rpc.PermissionRequestMCP:
		r.Targets = []string{from.ToolName + " of " + from.ServerName + " with " + encode(from.Args)}
	case *rpc.PermissionRequestHook: // Granting this skips the call's own request.
		r.Targets, r.Warning = []string{from.ToolName + " with " + encode(from.ToolArgs)}, cmp.Or(orZero(from.HookMessage), "A hook asks you to confirm this.")
		if command := all.Get("toolArgs.command").Str; command != "" {
			r.Action, r.Targets = Run, []string{command}
		}
	}
	if r.Warning == "" && (all.Get("managedApprovalRequired").Bool() || all.Get("requestSandboxBypass").Bool()) {
		r.Warning = "Copilot's settings want a person to confirm this."
	}
	return r
}
