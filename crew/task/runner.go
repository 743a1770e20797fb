package task

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"
)

// The runner holds its lock alone. Those who only look take it shared, and let go at once.
func (s Store) runnerLock() *flock.Flock { return flock.New(s.Path("runner.lock")) }

// RunnerLog is where a runner says why it ended, if not for want of work.
func (s Store) RunnerLog() string { return s.Path("runner.log") }

// ErrOtherRunner is from [Store.BecomeRunner].
var ErrOtherRunner = errors.New("this repository has a runner already")

// BecomeRunner takes the lock, which is free again when release is called or the process ends.
func (s Store) BecomeRunner(ctx context.Context) (release func() error, err error) {
	if err := s.make(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock := s.runnerLock()
	if _, err = lock.TryLockContext(ctx, time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		err = ErrOtherRunner
	}
	return lock.Close, err
}

// HasRunner reports whether one is running.
func (s Store) HasRunner() bool {
	lock := s.runnerLock()
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// AwaitNoRunner sleeps until the runner has ended, in whatever way.
func (s Store) AwaitNoRunner() {
	lock := s.runnerLock()
	defer lock.Close()
	_ = lock.RLock() // Then the next start fails, and says why.
}

// EnsureRunner calls start if there is no runner, and returns once there is.
func (s Store) EnsureRunner(start func() error) error {
	return s.locked("start.lock", func() error {
		if s.HasRunner() {
			return nil
		}
		if err := start(); err != nil {
			return fmt.Errorf("cannot start the runner: %w", err)
		}
		for began := time.Now(); !s.HasRunner(); time.Sleep(2 * time.Millisecond) {
			if time.Since(began) > 20*time.Second {
				return fmt.Errorf("the runner did not start; see %s", s.RunnerLog())
			}
		}
		return nil
	})
}
