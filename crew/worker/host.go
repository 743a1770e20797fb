package worker

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	copilot "github.com/github/copilot-sdk/go"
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

func (h *host) Open(ctx context.Context, config Config) (Session, error) {
	client, err := h.started()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 4*patience) // One that is half open could not be closed.
	defer cancel()
	s := &session{config: config, host: h, client: client}
	// Unless it is told otherwise, 1.0.102 runs the hook files of a repository that is not trusted.
	fresh := &copilot.SessionConfig{
		SessionID: config.ID, ClientName: "crew", WorkingDirectory: config.Dir, Model: config.Model, Provider: provider(), Streaming: new(false),
		EnableFileHooks: new(config.Trusted), EnableConfigDiscovery: new(config.Trusted),
		SystemMessage: &copilot.SystemMessageConfig{Content: config.Instructions}, LargeOutput: &copilot.LargeToolOutputConfig{OutputDirectory: config.OutputDir},
		Tools: config.tools(s.isBusy), Hooks: config.hooks(), OnPermissionRequest: config.decide, OnUserInputRequest: config.ask,
		OnEvent: s.observe,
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
