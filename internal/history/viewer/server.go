// Package viewer serves the history to a browser on this machine.
package viewer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/gustlock/gustlock/internal/history"
)

// Options sets up a [Server].
type Options struct {
	Port    int                         // 0 for any free port
	Token   string                      // from [LoadToken]
	Refresh func(context.Context) error // catches up with Copilot's logs; may be nil
}

// Server is a viewer that has its port.
type Server struct {
	store    *history.Store
	options  Options
	listener net.Listener
}

// Listen takes the port, on 127.0.0.1 only.
func Listen(store *history.Store, o Options) (*Server, error) {
	if o.Token == "" {
		return nil, errors.New("the viewer needs a token")
	}
	address := net.JoinHostPort("127.0.0.1", strconv.Itoa(o.Port))
	listener, err := net.Listen("tcp4", address)
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		err = failed.Err // Without the address a second time.
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s (%w); is a viewer running already? If not, choose another port", address, err)
	}
	return &Server{store, o, listener}, nil
}

// URL is the address that lets a browser in.
func (s *Server) URL() string {
	return "http://" + s.listener.Addr().String() + "/?token=" + url.QueryEscape(s.options.Token)
}

// Serve answers until ctx ends, which is no error.
func (s *Server) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	fresh := &refresher{ctx: ctx, refresh: s.options.Refresh}
	defer fresh.wait() // The caller closes the store next.
	defer cancel()

	routes := http.NewServeMux()
	routes.Handle("/api/", requireToken(s.options.Token, api{s.store, fresh}.routes()))
	routes.HandleFunc("/", servePage)
	server := &http.Server{
		Handler:           guard(routes),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	// Shutdown would wait seconds for the connections that browsers open ahead, and requests only read.
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
