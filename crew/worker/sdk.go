package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/gustlock/gustlock/internal/parallel"
)

// Program finds Copilot CLI, which the SDK does not look for on PATH.
func Program() (string, error) {
	path, err := exec.LookPath(cmp.Or(os.Getenv("COPILOT_CLI_PATH"), "copilot"))
	if err != nil {
		return "", fmt.Errorf("cannot find Copilot CLI; put it on PATH, or set COPILOT_CLI_PATH: %w", err)
	}
	return path, nil
}

// NewHost returns a host whose process runs in dir.
func NewHost(dir string) Host { return &host{dir: dir} }

type host struct {
	dir    string
	mu     sync.Mutex
	client *copilot.Client
}

// patience is how long Copilot has to answer a request that involves no model.
const patience = 30 * time.Second

func (h *host) started() (*copilot.Client, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.client != nil {
		return h.client, nil
	}
	program, err := Program()
	if err != nil {
		return nil, err
	}
	// What a task may do is in its terms, whatever the shell of the first caller had set.
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "COPILOT_ALLOW_ALL=") })
	client := copilot.NewClient(&copilot.ClientOptions{
		Connection: copilot.StdioConnection{Path: program}, WorkingDirectory: h.dir, Env: append(env, Marker+"=1"),
	})
	ctx, cancel := context.WithTimeout(context.Background(), 4*patience) // It unpacks itself the first time.
	defer cancel()
	if err := client.Start(ctx); err != nil {
		client.ForceStop()
		return nil, fmt.Errorf("cannot start %s: %w", program, err)
	}
	h.client = client
	return client, nil
}

func (h *host) Stop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.client != nil {
		defer time.AfterFunc(patience, h.client.ForceStop).Stop()
		_ = h.client.Stop() // It ends the process in any case.
		h.client = nil
	}
}

// explain tells the end of the process from the failure of one request.
func (h *host) explain(client *copilot.Client, err error) error {
	if err == nil || h.isAlive(client) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrGone, err)
}

// isAlive gives up a process that has died or hangs, so that the next session starts another.
func (h *host) isAlive(client *copilot.Client) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 4*patience)
	defer cancel()
	if _, silence := client.Ping(ctx, ""); silence == nil {
		return true
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.client == client {
		client.ForceStop()
		h.client = nil
	}
	return false
}

type session struct {
	host        *host
	client      *copilot.Client
	sdk         *copilot.Session
	unavailable atomic.Bool
	idleSince   atomic.Pointer[time.Time] // the worker has stopped, though its commands may not have
}

func (h *host) Open(ctx context.Context, config Config) (Session, error) {
	client, err := h.started()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 4*patience) // One that is half open could not be closed.
	defer cancel()
	s := &session{host: h, client: client}
	// Unless it is told otherwise, 1.0.102 runs the hook files of a repository that is not trusted.
	fresh := &copilot.SessionConfig{
		SessionID: config.ID, ClientName: "crew", WorkingDirectory: config.Dir, Model: config.Model, Provider: provider(), Streaming: new(false),
		EnableFileHooks: new(config.Trusted), EnableConfigDiscovery: new(config.Trusted),
		SystemMessage: &copilot.SystemMessageConfig{Content: config.Instructions}, LargeOutput: &copilot.LargeToolOutputConfig{OutputDirectory: config.OutputDir},
		Tools: config.tools(), Hooks: config.hooks(), OnPermissionRequest: config.decide, OnUserInputRequest: config.ask,
		OnEvent: func(event copilot.SessionEvent) { s.observe(config, event) },
	}
	s.sdk, err = client.ResumeSession(ctx, config.ID, &copilot.ResumeSessionConfig{
		ClientName: fresh.ClientName, WorkingDirectory: fresh.WorkingDirectory, Model: fresh.Model, Provider: fresh.Provider, Streaming: fresh.Streaming,
		EnableFileHooks: fresh.EnableFileHooks, EnableConfigDiscovery: fresh.EnableConfigDiscovery, SystemMessage: fresh.SystemMessage, LargeOutput: fresh.LargeOutput,
		Tools: fresh.Tools, Hooks: fresh.Hooks, OnPermissionRequest: fresh.OnPermissionRequest, OnUserInputRequest: fresh.OnUserInputRequest, OnEvent: fresh.OnEvent,
		ContinuePendingWork: new(false), // A command that was cut short may have done its work.
	})
	if err != nil && strings.Contains(err.Error(), "Session not found") {
		s.sdk, err = client.CreateSession(ctx, fresh)
	}
	if err != nil {
		return nil, h.explain(client, err)
	}
	return s, nil
}

func (s *session) observe(config Config, event copilot.SessionEvent) {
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
		s.unavailable.Store(data.ErrorType == "rate_limit" || orZero(data.StatusCode) >= 500 || strings.Contains(data.Message, "; retried "))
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
		} else if since := s.idleSince.Load(); since != nil && time.Since(*since) > 3*time.Second {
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
		return "", errors.New("Copilot is not signed in, and the runner has no COPILOT_PROVIDER_BASE_URL. Run copilot login, or see docs/crew.md on providers")
	case err != nil || event == nil:
		return "", s.host.explain(s.client, err)
	}
	reply, _ := event.Data.(*copilot.AssistantMessageData)
	return orZero(reply).Content, nil
}

// stopCommands ends a server or a watcher that the worker has left running: the turn would last as long as it does.
func (s *session) stopCommands(ctx context.Context) {
	list, _ := s.sdk.RPC.Tasks.List(ctx) // It is tried again soon.
	var shells []string
	for _, task := range orZero(list).Tasks {
		switch task := task.(type) {
		case *rpc.TaskAgentInfo:
			if task.Status == rpc.TaskStatusRunning {
				return // They may be its.
			}
		case *rpc.TaskShellInfo:
			if task.Status == rpc.TaskStatusRunning {
				shells = append(shells, task.ID)
			}
		}
	}
	for _, id := range shells {
		_, _ = s.sdk.RPC.Tasks.Cancel(ctx, &rpc.TasksCancelRequest{ID: id})
	}
}

func (s *session) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if s.sdk.Abort(ctx) == nil { // Otherwise Copilot is gone, and the session with it.
		_ = s.sdk.Disconnect()
	}
}
