// Package shim is the transport for extensions: one process for a session,
// speaking JSON-RPC on standard input and output.
//
// The host runs a tool when its extension crashes or answers with an RPC
// error, and waits for ever on one that hangs. So every hook gets an answer.
package shim

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"io"
	"runtime/debug"
	"sync/atomic"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/policy"
)

// ScriptName is the file that Copilot starts in an extension's folder.
const ScriptName = "extension.mjs"

// Script hands its process over to the gustlock program beside it.
//
//go:embed extension.mjs
var Script string

// largeMessage is the size after which memory goes back to the system at once.
const largeMessage = 1 << 20

// Session is the Copilot session to join.
type Session struct {
	ID  string
	Dir string // absolute, with forward slashes
}

type extension struct {
	set     policy.Set
	session Session
	stream  *stream
	ended   atomic.Bool
}

// Serve joins the session and serves it until stdin closes or ctx ends.
func Serve(ctx context.Context, set policy.Set, session Session, stdin io.Reader, stdout io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	x := &extension{set: set, session: session}
	x.stream = &stream{in: bufio.NewReaderSize(stdin, 64<<10), out: stdout, wanted: x.wants}
	conn := jsonrpc2.NewConn(ctx, x.stream, x)
	if err := x.join(ctx, conn); err != nil && !errors.Is(err, jsonrpc2.ErrClosed) && ctx.Err() == nil {
		return err
	}
	select {
	case <-conn.DisconnectNotify():
	case <-ctx.Done():
	}
	cancel()
	// At /clear the host ends an extension without telling it that the session is over.
	if !x.ended.Load() {
		set.Run(context.WithoutCancel(ctx), &policy.Event{Kind: policy.SessionEnd, Session: session.ID, Dir: session.Dir, EndedByUser: true})
	}
	return nil
}

// Handle implements [jsonrpc2.Handler], answering concurrently.
func (x *extension) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	params, tooLong := x.stream.take()
	large := len(params.Raw) > largeMessage
	go func() {
		// A reply can only fail when the host is gone, which ends Serve.
		switch {
		case request.Notif:
			_ = x.act(ctx, conn, params.Get("event"))
		case request.Method == "hooks.invoke":
			_ = conn.Reply(ctx, request.ID, x.invoke(ctx, conn, params, tooLong))
		default:
			_ = conn.ReplyWithError(ctx, request.ID, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "unknown method"})
		}
		if large {
			params = gjson.Result{}
			debug.FreeOSMemory()
		}
	}()
}

type hookReply struct {
	Output policy.Output `json:"output,omitzero"`
}

func (x *extension) invoke(ctx context.Context, conn *jsonrpc2.Conn, params gjson.Result, tooLong bool) hookReply {
	kind, known := policy.ParseKind(params.Get("hookType").Str)
	if !known {
		return hookReply{}
	}
	if tooLong {
		return hookReply{x.set.Unreadable(kind, policy.ErrTooLarge).Output(kind)}
	}
	x.ended.Store(kind == policy.SessionEnd)
	decision := x.set.Handle(ctx, kind, params.Get("input").Raw)
	if notice := decision.Notice(kind); notice != "" {
		_ = x.tell(ctx, conn, "warning", notice) // The answer matters more than the notice.
	}
	return hookReply{decision.Output(kind)}
}

// tell puts a line into the user's timeline, without waiting for the host.
func (x *extension) tell(ctx context.Context, conn *jsonrpc2.Conn, level, message string) error {
	_, err := conn.DispatchCall(ctx, "session.log", struct {
		SessionID string `json:"sessionId"`
		Level     string `json:"level"`
		Message   string `json:"message"`
	}{x.session.ID, level, message})
	return err
}
