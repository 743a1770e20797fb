package main

import (
	"context"
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/testrepo"
)

func TestMain(m *testing.M) { os.Exit(testrepo.WithBuilt(m.Run, ".", "../gustlock")) }

// user has a project with uncommitted work, and the real Copilot CLI with scripted models.
type user struct {
	*testrepo.Home
	t   *testing.T
	env []string
	url string
}

func newUser(t *testing.T, models copilottest.Models) *user {
	t.Helper()
	t.Parallel()
	cli, h := copilottest.Path(t), testrepo.New(t, t.TempDir())
	server := httptest.NewServer(models)
	u := &user{h, t, append(copilottest.Session{Home: h}.Command(cli, server.URL).Env, "COPILOT_CLI_PATH="+cli), server.URL}
	t.Cleanup(func() {
		for _, id := range gjson.Get(u.try("list", "--json").out, "#.id").Array() {
			u.try("cancel", id.Str)
		}
		u.store().AwaitNoRunner()
		server.CloseClientConnections()
		server.Close()
		if log := u.Read(".git/crew/runner.log"); log != "" {
			t.Errorf("the runner says:\n%s", log)
		}
	})
	return u
}

func (u *user) store() task.Store { return task.Store(u.Path(".git/crew")) }

func (u *user) crew(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	time.AfterFunc(3*time.Minute, cancel)
	cmd := exec.CommandContext(ctx, "crew", args...)
	cmd.Dir, cmd.Env = u.App, u.env
	return cmd
}

type result struct {
	out, complaints string
	code            int
}

func (u *user) try(args ...string) result {
	cmd, complaints := u.crew(args...), new(strings.Builder)
	cmd.Stderr = complaints
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		u.t.Error(err)
	}
	return result{strings.TrimSpace(string(out)), complaints.String(), cmd.ProcessState.ExitCode()}
}

// want runs crew, and returns its output. Its output and complaints together must have the texts, and lack those after a "!".
func (u *user) want(code int, args []string, texts ...string) string {
	u.t.Helper()
	r := u.try(args...)
	if r.code != code {
		logs := ""
		for _, id := range gjson.Get(u.try("list", "--json").out, "#.id").Array() {
			logs += u.try("show", id.Str).out + "\n"
		}
		u.t.Fatalf("crew %q exits with %d, want %d:\n%s\n%s\n%s", args, r.code, code, r.out, r.complaints, logs)
	}
	wantText(u.t, r.out+"\n"+r.complaints, texts...)
	return r.out
}

func words(args ...string) []string { return args }

func (u *user) add(args ...string) string {
	u.t.Helper()
	return u.want(0, append(words("add"), args...))
}

func (u *user) wait(code int, id string, texts ...string) {
	u.t.Helper()
	u.want(code, words("wait", id), texts...)
}

func (u *user) fact(id, path string) gjson.Result {
	u.t.Helper()
	return gjson.Get(u.want(0, words("show", id, "--json")), path)
}

// changed lists what a task's branch has changed.
func (u *user) changed(id string) string {
	u.t.Helper()
	return strings.Join(strings.Fields(u.Git("diff", "--name-only", "HEAD...crew/"+id)), " ")
}

func (u *user) await(what string, happened func() bool) {
	u.t.Helper()
	for start := time.Now(); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			u.t.Fatalf("%s never came:\n%s", what, u.try("show", "1").out)
		}
	}
}

func (u *user) awaitFile(name string) {
	u.t.Helper()
	u.await(name, func() bool { return fspath.Exists(u.Path(name)) })
}

func wantText(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if absent, ok := strings.CutPrefix(text, "!"); ok && strings.Contains(got, absent) || !ok && !strings.Contains(got, text) {
			t.Errorf("want %q in:\n%s", text, got)
		}
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

type step = copilottest.Step

var (
	script = copilottest.NewModel
	bash   = copilottest.Bash
	tool   = copilottest.Tool
)

func create(name, content string) step { return tool("create", "path", name, "file_text", content) }

func edit(name, from, to string) step {
	return tool("edit", "path", name, "old_str", from, "new_str", to)
}

func reply(text string) step { return step{Reply: text} }
