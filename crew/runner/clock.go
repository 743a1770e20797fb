package runner

import (
	"sync"
	"time"
)

// clock counts the time of work, and calls out when that is over.
type clock struct {
	mu     sync.Mutex
	before time.Duration
	since  time.Time // zero while it is paused
	limit  time.Duration
	timer  *time.Timer
}

func (c *clock) start(worked, left time.Duration, over func()) {
	c.before, c.since, c.limit, c.timer = worked, time.Now(), worked+left, time.AfterFunc(left, over)
}

func (c *clock) worked() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.since.IsZero() {
		return c.before
	}
	return c.before + time.Since(c.since)
}

func (c *clock) pause() (resume func()) {
	worked := c.worked()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.before, c.since = worked, time.Time{}
	c.timer.Stop()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.since = time.Now()
		c.timer.Reset(c.limit - c.before)
	}
}
