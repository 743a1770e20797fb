package viewer

import (
	"context"
	"sync"
	"time"
)

const (
	refreshPause    = time.Second            // so that typing does not list the logs at each key
	refreshPatience = 300 * time.Millisecond // after which a request is answered from what is stored
)

// refresher runs one catch-up at a time, under the server's context, so that a dropped request does not undo it.
type refresher struct {
	ctx     context.Context
	refresh func(context.Context) error

	mu      sync.Mutex
	running chan struct{} // nil between catch-ups
	started time.Time
	ended   time.Time
	err     error
}

// catchUp starts a catch-up if one is due, and gives it a moment.
func (r *refresher) catchUp() {
	r.mu.Lock()
	if r.refresh != nil && r.running == nil && r.ctx.Err() == nil && time.Since(r.ended) >= refreshPause {
		r.running, r.started = make(chan struct{}), time.Now()
		go r.run()
	}
	running, deadline := r.running, r.started.Add(refreshPatience)
	r.mu.Unlock()
	if running != nil {
		select {
		case <-running:
		case <-time.After(time.Until(deadline)):
		}
	}
}

func (r *refresher) run() {
	err := r.refresh(r.ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	close(r.running)
	r.running, r.ended, r.err = nil, time.Now(), err
}

// failure is how the last catch-up failed, if it did.
func (r *refresher) failure() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

// wait returns when no catch-up is running.
func (r *refresher) wait() {
	r.mu.Lock()
	running := r.running
	r.mu.Unlock()
	if running != nil {
		<-running
	}
}
