package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/gustlock/gustlock/internal/parallel"
)

type session struct {
	config      Config
	host        *host
	client      *copilot.Client
	sdk         *copilot.Session
	unavailable atomic.Bool
	idleSince   atomic.Pointer[time.Time] // the worker has stopped, though its commands may not have
}

func (s *session) observe(event copilot.SessionEvent) {
	config := s.config
	switch data := event.Data.(type) {
	case *copilot.AssistantMessageData:
		if strings.TrimSpace(data.Content) != "" {
			config.Said(data.Content)
		}
	case *copilot.ToolExecutionStartData:
		config.Called(data.ToolName, describe(data.Arguments))
	case *copilot.AssistantUsageData:
		config.Spent(orZero(data.CopilotUsage).TotalNanoAiu/1e9, orZero(data.InputTokens), orZero(data.OutputTokens))
	case *copilot.SessionErrorData:
		// Copilot itself retries only what may pass, and gives up within a minute.
		s.unavailable.Store(data.ErrorType == "rate_limit" || orZero(data.StatusCode) >= 500 || strings.Contains(data.Message, "; retried ") || strings.Contains(data.Message, "Could not connect"))
	case *copilot.AssistantIdleData:
		s.idleSince.Store(new(time.Now()))
	case *copilot.AssistantTurnStartData:
		s.idleSince.Store(nil)
	}
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func (s *session) Heard(ctx context.Context) (messages []string, err error) {
	events, err := s.sdk.GetEvents(ctx)
	for _, event := range events {
		if message, ok := event.Data.(*copilot.UserMessageData); ok {
			messages = append(messages, message.Content)
		}
	}
	return messages, s.host.explain(s.client, err)
}

func (s *session) Turn(ctx context.Context, message string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 365*24*time.Hour) // Without a deadline the SDK sets one of a minute.
	defer cancel()
	ctx, gone := context.WithCancelCause(ctx)
	defer gone(nil)
	s.unavailable.Store(false)
	s.idleSince.Store(nil)
	go parallel.Every(ctx, 2*time.Second, func() {
		if !s.host.isAlive(s.client) { // The SDK would wait for ever.
			gone(ErrGone)
		} else if since := s.idleSince.Load(); since != nil && time.Since(*since) > s.config.Grace {
			s.stopCommands(ctx)
		}
	})
	event, err := s.sdk.SendAndWait(ctx, copilot.MessageOptions{Prompt: message})
	switch {
	case err != nil && ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil && s.unavailable.Load():
		return "", fmt.Errorf("%w: %w", ErrUnavailable, err)
	case err != nil && strings.Contains(err.Error(), "No GitHub OAuth token"):
		return "", errors.New("Copilot is not signed in, and the runner has no COPILOT_PROVIDER_BASE_URL. Run copilot login; or, with a provider of your own, put its variables under env in the entry of crew's MCP server")
	case err != nil || event == nil:
		return "", s.host.explain(s.client, err)
	}
	reply, _ := event.Data.(*copilot.AssistantMessageData)
	return orZero(reply).Content, nil
}

// background lists the commands that are running, and says whether a subagent is.
func (s *session) background(ctx context.Context) (shells []*rpc.TaskShellInfo, hasAgent bool) {
	list, _ := s.sdk.RPC.Tasks.List(ctx) // Then Copilot is gone, and they with it.
	for _, task := range orZero(list).Tasks {
		switch task := task.(type) {
		case *rpc.TaskAgentInfo:
			hasAgent = hasAgent || task.Status == rpc.TaskStatusRunning
		case *rpc.TaskShellInfo:
			if task.Status == rpc.TaskStatusRunning && task.AttachmentMode == rpc.TaskShellInfoAttachmentModeAttached {
				shells = append(shells, task)
			}
		}
	}
	return shells, hasAgent
}

func (s *session) isBusy() bool {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	shells, hasAgent := s.background(ctx)
	return hasAgent || len(shells) > 0
}

// stopCommands ends a server or a watcher that the worker has left running: the turn would last as long as it does.
func (s *session) stopCommands(ctx context.Context) {
	shells, hasAgent := s.background(ctx)
	if hasAgent { // They may be its.
		return
	}
	for _, shell := range shells {
		s.config.Stopped(shell.Command)
		_, _ = s.sdk.RPC.Tasks.Cancel(ctx, &rpc.TasksCancelRequest{ID: shell.ID}) // It is tried again soon.
	}
}

func (s *session) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if s.sdk.Abort(ctx) == nil { // Otherwise Copilot is gone, and the session with it.
		_ = s.sdk.Disconnect()
	}
}
