package parallel

import (
	"context"
	"time"
)

// Every calls work after each pause, until ctx ends.
func Every(ctx context.Context, pause time.Duration, work func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
			work()
		}
	}
}
