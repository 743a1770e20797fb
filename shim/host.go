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

// Peer is a process that speaks JSON-RPC on its standard input and output.
type Peer struct {
	*jsonrpc2.Conn
	wait func() error
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

// Dial starts a process.
func Dial(ctx context.Context, cmd *exec.Cmd, handler jsonrpc2.Handler) (*Peer, error) {
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	stream := jsonrpc2.NewBufferedStream(pipes{stdout, stdin}, jsonrpc2.VSCodeObjectCodec{})
	return &Peer{jsonrpc2.NewConn(ctx, stream, handler, jsonrpc2.SetLogger(log.New(io.Discard, "", 0))), cmd.Wait}, nil
}

// Close ends the process by closing its input, and waits for it.
func (p *Peer) Close() error {
	_ = p.Conn.Close() // The process may have closed it already.
	return p.wait()
}

// Start plays Copilot's part for an extension, and returns once that has joined.
func Start(ctx context.Context, cmd *exec.Cmd) (*Peer, error) {
	joined := make(chan struct{})
	join := sync.OnceFunc(func() { close(joined) })
	extension, err := Dial(ctx, cmd, jsonrpc2.HandlerWithError(func(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
		if request.Method == "session.resume" {
			join()
		}
		return struct{}{}, nil
	}))
	if err != nil {
		return nil, err
	}
	select {
	case <-joined:
		return extension, nil
	case <-extension.DisconnectNotify():
	case <-ctx.Done():
	}
	return nil, errors.Join(errors.New("it never joined the session"), extension.Close())
}

// Invoke sends an extension one hook.
func (p *Peer) Invoke(ctx context.Context, kind policy.Kind, payload json.RawMessage) (policy.Output, error) {
	var reply hookReply
	err := p.Call(ctx, "hooks.invoke", struct {
		HookType policy.Kind     `json:"hookType"`
		Input    json.RawMessage `json:"input"`
	}{kind, payload}, &reply)
	return reply.Output, err
}
