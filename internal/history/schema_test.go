package history

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
)

// keptLogs is what each file in testdata was made of, before the session "forgotten" was.
func keptLogs() []*logtest.Log {
	return []*logtest.Log{
		logtest.Start("s", "/work/app", may20).Prompt("Café 连接 getUserName()").Usage("m", 10, 2, 1.5).Subagent("explore", "look", "found").
			Tool("bash", data{"command": "make"}, true).Reply("done"),
		logtest.Start("forgotten", "/work/app", may20).Prompt("gone"),
	}
}

// Each format keeps a file in testdata that its own version wrote.
func TestEveryFormatOpensWhole(t *testing.T) {
	for version := 1; version <= len(migrations); version++ {
		packed, err := os.ReadFile(fmt.Sprintf("testdata/format%d.db.gz", version))
		if err != nil {
			t.Fatal(err)
		}
		unpacked, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			t.Fatal(err)
		}
		content, _ := io.ReadAll(unpacked)
		home := copilot.Home(t.TempDir())
		_ = os.MkdirAll(capture.Folder(home), 0o700)
		_ = os.WriteFile(Path(home), content, 0o600)

		f := openFixture(t, home)
		f.holds("human: Café 连接 getUserName()", "agent: look", "subagent: found", "agent: done")
		for _, query := range []string{"cafe", "连", "连接", "username()", "get"} {
			f.equal(1, len(f.find(Query{Terms: ParseTerms(query)})))
		}
		logs := keptLogs()
		f.equal(Report{Messages: 1}, f.take(logs[0].Prompt("more"), logs[1].Prompt("still gone")))
		details := f.details("s")
		f.equal([]any{5, 1.5, []string{"make"}, "/work/app"}, []any{details.Messages, details.Usage.Credits(), details.Commands, details.Project})
	}
}

func TestMigrationsRunWhollyOrNotAtAll(t *testing.T) {
	f := newFixture(t)
	f.take(keptLogs()[1])
	next := append(slices.Clone(migrations), "UPDATE messages SET text = text || '!'")
	if err := f.migrate(t.Context(), append(slices.Clone(next), "no SQL")); err == nil {
		t.Error("a broken migration passed")
	}
	f.holds("human: gone")
	f.must(f.migrate(t.Context(), next))
	f.must(f.migrate(t.Context(), next))
	f.holds("human: gone!")
	if _, err := Open(t.Context(), f.home); err == nil || !strings.Contains(err.Error(), "from a newer gustlock") {
		t.Errorf("a newer format gave %v", err)
	}
}
