package state

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestAnEventIsClaimedOnceAndThenForgotten(t *testing.T) {
	folder := Folder(t.TempDir())
	var firsts atomic.Int32
	var routes sync.WaitGroup
	for range 2 {
		routes.Go(func() {
			for i := range 100 {
				if folder.ClaimEvent(fmt.Sprint(i)) {
					firsts.Add(1)
				}
				time.Sleep(time.Millisecond) // The lock is not fair to one who waits.
			}
		})
	}
	if routes.Wait(); firsts.Load() != 100 {
		t.Errorf("100 events were claimed %d times", firsts.Load())
	}
	var sizes [2]int
	for round := range sizes {
		for i := range 2 * recentEvents {
			folder.ClaimEvent(fmt.Sprint(round, "later", i))
		}
		sizes[round] = len(folder.Read("events.json"))
	}
	if entries, _ := os.ReadDir(string(folder)); len(entries) > 2 || sizes[0] == 0 || sizes[0] != sizes[1] {
		t.Errorf("the state grows: %d files, and sizes %d", len(entries), sizes)
	}
}
