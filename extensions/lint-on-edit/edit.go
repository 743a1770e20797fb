package lintonedit

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/policy"
)

// beforeEdit only copies the files. A linter sees the copies later, and only if the edit leaves findings.
func (c *checker) beforeEdit() {
	for _, write := range c.e.Writes {
		if abs := fspath.Real(write.Target()); c.isCovered(abs) {
			content := smallfile.Text(fspath.Real(write.Path))
			if !fspath.ChangedSince(c.copyOf(abs), time.Now().Add(-overlap)) {
				c.keepCopy(abs, content, time.Now())
			}
			c.keepForTurn(abs, content)
		}
	}
}

// overlap is how long a copy waits for the end of its edit. Until then another
// edit of the file, which may already see the first, leaves it alone.
const overlap = 2 * time.Second

func (c *checker) copyOf(abs string) string {
	return filepath.Join(string(c.store("files")), state.Key(abs))
}

func (c *checker) keepCopy(abs, content string, waitsSince time.Time) {
	if kept := c.store("files").Read(state.Key(abs)); kept == nil || string(kept) != content {
		c.failed(c.store("files").Write(state.Key(abs), []byte(content)))
	}
	_ = os.Chtimes(c.copyOf(abs), time.Time{}, waitsSince) // If there is no copy, Write has said why.
}

func (c *checker) afterEdit() {
	ch, first := newChanges(), ""
	for _, write := range c.e.Writes {
		abs := fspath.Real(write.Target())
		if write.Op == policy.Delete || !c.isCovered(abs) {
			continue
		}
		if before := c.store("files").Read(state.Key(abs)); before != nil || write.Op == policy.Create {
			ch.before[abs], ch.after[abs], first = string(before), smallfile.Text(abs), cmp.Or(first, abs)
		}
	}
	if first == "" || !c.env.Claim(c.e, policyName+first) {
		return
	}
	for abs, content := range ch.after { // An edit of the same batch may end next.
		c.keepCopy(abs, content, ch.read.Add(-overlap))
	}
	c.tellUntold()
	if found := slices.DeleteFunc(c.check(ch, false), func(f finding) bool { return f.MidWork }); len(found) > 0 {
		c.findings = append(c.findings, newLint.Findingf("This edit introduced:\n%s", c.list(found)))
	}
}
