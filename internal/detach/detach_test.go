//go:build unix

package detach_test

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gustlock/gustlock/internal/detach"
	"github.com/gustlock/gustlock/internal/detach/desktoptest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

func program(t *testing.T, name, body string) (detach.Program, *testrepo.Home) {
	t.Helper()
	h := testrepo.Empty(t, t.TempDir()).Enter(t)
	desktoptest.Script(t, h, "~/bin/"+name, body)
	t.Setenv("PATH", ".:"+desktoptest.Path(h))
	p, err := detach.Find(name, "")
	if err != nil {
		t.Fatal(err)
	}
	return p, h
}

func TestFind(t *testing.T) {
	_, h := program(t, "tool", "")
	desktoptest.Script(t, h, "tool", "")
	desktoptest.Script(t, h, "bin/tool", "")
	t.Chdir(h.App)
	t.Setenv("PATH", ".::bin:"+h.Path("bin")+":"+h.Path("~/bin"))
	for _, test := range []struct{ name, distrusted, want string }{
		{"tool", h.App, h.Path("~/bin/tool")},
		{"tool", "", h.Path("bin/tool")},
		{"~/bin/tool", h.App, h.Path("~/bin/tool")},
		{h.Path("~/bin/tool"), h.App, h.Path("~/bin/tool")},
		{"./tool", "", ""},
		{"bin/tool", "", ""},
		{"absent", "", ""},
	} {
		if got, err := detach.Find(test.name, test.distrusted); got.Path != test.want || (err != nil) != (test.want == "") {
			t.Errorf("%+v: got %q, %v", test, got.Path, err)
		}
	}
}

func TestStartDetachesAndReaps(t *testing.T) {
	p, h := program(t, "tool", `echo "$$ $PATH" > ~/seen; echo started > ~/state; for i in $(seq 500); do [ -e ~/go ] && break; sleep 0.02; done`)
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	desktoptest.Await(t, "started\n", func() string { return h.Read("~/state") })
	number, path, _ := strings.Cut(h.Read("~/seen"), " ")
	pid, _ := strconv.Atoi(number)
	if group, err := syscall.Getpgid(pid); group != pid || ".:"+path != os.Getenv("PATH")+"\n" {
		t.Errorf("want a group of its own and no relative PATH; process %d has group %d (%v) and PATH %s", pid, group, err, path)
	}
	h.Write("~/go", "")
	// A zombie would still take signals.
	desktoptest.Await(t, syscall.ESRCH.Error(), func() string { return fmt.Sprint(syscall.Kill(pid, 0)) })
}

func TestFeedGivesUpOnAProgramThatHangs(t *testing.T) {
	p, _ := program(t, "tool", "sleep 20")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	start := time.Now()
	if err := p.Feed(ctx, make([]byte, 1<<20), nil); err == nil || time.Since(start) > 5*time.Second {
		t.Errorf("got %v after %v", err, time.Since(start))
	}
}

func TestBatchFileGetsNothingThatCmdExpands(t *testing.T) {
	batch, _ := program(t, "code.CMD", "")
	if batch.Start("%PATH%.js") == nil || !batch.Accepts("a & (b).js") || !(detach.Program{Path: "code"}).Accepts("100%.js") {
		t.Error("want a percent sign refused, and for a batch file alone")
	}
}
