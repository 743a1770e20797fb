package shim

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os/exec"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/gustlock/gustlock/policy"
)

// Host plays Copilot's part, to try an extension out.
type Host struct {
	*jsonrpc2.Conn
	stdin io.Closer
	wait  func() error
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

// Start runs an extension and waits until it has joined.
func Start(ctx context.Context, cmd *exec.Cmd) (*Host, error) {
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return Attach(ctx, stdin, stdout, cmd.Wait)
}

// Attach is [Start] for an extension that is running. wait returns when it has ended.
func Attach(ctx context.Context, stdin io.WriteCloser, stdout io.Reader, wait func() error) (*Host, error) {
	joined := make(chan struct{})
	join := sync.OnceFunc(func() { close(joined) })
	handler := jsonrpc2.HandlerWithError(func(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
		if request.Method == "session.resume" {
			join()
		}
		return struct{}{}, nil
	})
	stream := jsonrpc2.NewBufferedStream(pipes{stdout, stdin}, jsonrpc2.VSCodeObjectCodec{})
	host := &Host{jsonrpc2.NewConn(ctx, stream, handler, jsonrpc2.SetLogger(log.New(io.Discard, "", 0))), stdin, wait}
	select {
	case <-joined:
		return host, nil
	case <-host.DisconnectNotify():
	case <-ctx.Done():
	}
	return nil, errors.Join(errors.New("it never joined the session"), host.Close())
}

// Invoke sends one hook.
func (h *Host) Invoke(ctx context.Context, kind policy.Kind, payload json.RawMessage) (policy.Output, error) {
	var reply hookReply
	err := h.Call(ctx, "hooks.invoke", struct {
		HookType policy.Kind     `json:"hookType"`
		Input    json.RawMessage `json:"input"`
	}{kind, payload}, &reply)
	return reply.Output, err
}

// Close ends the extension by closing its input, and waits for it.
func (h *Host) Close() error {
	_ = h.stdin.Close() // It may be closed already.
	return h.wait()
}
