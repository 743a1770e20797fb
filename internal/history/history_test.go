package history

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
)

var may20 = time.Date(2026, 5, 20, 9, 0, 0, 0, time.UTC)

type data = logtest.Data

// fixture is a store in a scratch home, whose methods fail the test on an error.
type fixture struct {
	*Store
	t *testing.T
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	return openFixture(t, copilot.Home(filepath.Join(t.TempDir(), "a home?#é")))
}

func openFixture(t *testing.T, home copilot.Home) *fixture {
	t.Helper()
	store, err := Open(t.Context(), home)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return &fixture{store, t}
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// take saves the logs and catches up.
func (f *fixture) take(logs ...*logtest.Log) Report {
	f.t.Helper()
	for _, log := range logs {
		log.Save(f.t, f.home)
	}
	report, err := f.CatchUp(f.t.Context(), nil)
	f.must(err)
	return report
}

func (f *fixture) find(q Query) []Message {
	f.t.Helper()
	found, _, err := f.Search(f.t.Context(), q)
	f.must(err)
	return found
}

// holds checks all messages, oldest first, each as "speaker: text".
func (f *fixture) holds(want ...string) {
	f.t.Helper()
	var got []string
	for _, m := range f.find(Query{OldestFirst: true}) {
		got = append(got, fmt.Sprintf("%s: %s", m.Speaker, m.Text))
	}
	f.equal(want, got)
}

func (f *fixture) equal(want, got any) {
	f.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.t.Errorf("-want +got:\n%s", diff)
	}
}

func (f *fixture) details(session string) Details {
	f.t.Helper()
	details, err := f.Details(f.t.Context(), session)
	f.must(err)
	return details
}

// filesHold looks at the bytes of every file of ours.
func (f *fixture) filesHold(text string) (found bool) {
	f.t.Helper()
	f.must(filepath.WalkDir(f.home.Gustlock(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = os.ReadFile(path)
			found = found || bytes.Contains(bytes.ToLower(content), []byte(strings.ToLower(text)))
		}
		return err
	}))
	return found
}

func madeUpToken() string { return "gh" + "p_" + "Zq7Xw2Lk9Vb4Nc6Rt1Yh8Jm3Pd5Sf0Ga2Ue4" }
