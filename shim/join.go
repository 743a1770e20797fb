package shim

import (
	"context"
	"fmt"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/gustlock/gustlock/policy"
)

type joinRequest struct {
	SessionID         string           `json:"sessionId"`
	Hooks             bool             `json:"hooks"`
	DisableResume     bool             `json:"disableResume"`
	RequestPermission bool             `json:"requestPermission"`
	EnableFileHooks   bool             `json:"enableFileHooks"`
	Tools             []policy.Tool    `json:"tools,omitempty"`
	Commands          []policy.Command `json:"commands,omitempty"`
}

func (x *extension) join(ctx context.Context, conn *jsonrpc2.Conn) error {
	if err := conn.Call(ctx, "connect", struct{}{}, nil); err != nil {
		return fmt.Errorf("connecting to Copilot: %w", err)
	}
	env := x.set.Env(x.session.Dir)
	request := joinRequest{
		SessionID: x.session.ID, Hooks: true, DisableResume: true,
		// Joining sets whether the repository's hook files run, and left out,
		// this means yes, in an untrusted clone too. So it must repeat what the
		// host had decided.
		EnableFileHooks: env.Trusted() || x.onScreen(ctx, conn),
		Commands:        []policy.Command{x.statusCommand(conn)},
	}
	for _, p := range x.set.Policies {
		if env.Enabled(p) {
			request.Tools = append(request.Tools, p.Tools...)
			request.Commands = append(request.Commands, p.Commands...)
		}
	}
	if err := conn.Call(ctx, "session.resume", request, nil); err != nil {
		return fmt.Errorf("joining the session: %w", err)
	}
	return nil
}

// onScreen reports whether the session is the interactive one, which starts
// extensions only after the user has trusted the folder, if just for this run.
// On 1.0.102 no call reports that trust: folderTrust.isTrusted fails before
// the join and says false after it. But only the screen can draw canvases.
func (x *extension) onScreen(ctx context.Context, conn *jsonrpc2.Conn) bool {
	var foreground struct {
		SessionID    string `json:"sessionId"`
		Capabilities struct {
			UI struct {
				Canvases bool `json:"canvases"`
			} `json:"ui"`
		} `json:"capabilities"`
	}
	ctx, cancel := context.WithTimeout(ctx, x.set.Deadline)
	defer cancel()
	err := conn.Call(ctx, "session.getForeground", struct{}{}, &foreground)
	return err == nil && foreground.SessionID == x.session.ID && foreground.Capabilities.UI.Canvases
}
