package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/copilottest"
)

// The real gh talks to a stand-in for GitHub over a socket of the test's own, and git pushes to a folder.
func TestFinishOpensAPullRequest(t *testing.T) {
	u := newUser(t, copilottest.Models{"greet": script(create("a.txt", "a"), reply("I added a greeting."))})
	bin, err := copilottest.Conda(copilottest.GH)
	if err != nil {
		copilottest.Skip(t, err)
	}
	dir, err := os.MkdirTemp("", "gh") // A socket's path must be short.
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	created := make(chan gjson.Result, 1)
	github := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if request := gjson.ParseBytes(body); strings.Contains(request.Get("query").Str, "createPullRequest") {
			created <- request.Get("variables.input")
			fmt.Fprint(w, `{"data":{"createPullRequest":{"pullRequest":{"id":"P","url":"https://github.localhost/team/app/pull/7"}}}}`)
		} else {
			fmt.Fprint(w, `{"data":{"repository":{"id":"R","name":"app","owner":{"login":"team"},"defaultBranchRef":{"name":"main"},"pullRequests":{"nodes":[]}}}}`)
		}
	}))
	_ = github.Listener.Close()
	if github.Listener, err = net.Listen("unix", filepath.Join(dir, "s")); err != nil {
		t.Fatal(err)
	}
	github.Start()
	defer github.Close()
	u.Write("~/.config/gh/hosts.yml", "")
	u.Write("~/.config/gh/config.yml", "version: \"1\"\nhttp_unix_socket: "+filepath.Join(dir, "s")+"\n")
	u.env = append(u.env, "PATH="+os.Getenv("PATH")+":"+bin, "GH_HOST=github.localhost", "GH_TOKEN=none", "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "DO_NOT_TRACK=1")
	u.Git("init", "-q", "--bare", u.Path("~/origin.git"))
	u.Git("remote", "set-url", "origin", "http://github.localhost/team/app.git")
	u.Git("remote", "set-url", "--push", "origin", u.Path("~/origin.git"))

	id := u.add("--check", "test -f a.txt", "--", "--greet the user")
	u.wait(0, id)
	wantEqual(t, "what is pushed unasked", u.Git("-C", u.Path("~/origin.git"), "branch"), "")
	u.want(0, words("finish", id, "--pr"), "team/app/pull/7", "stays on the branch")
	wantEqual(t, "what is pushed", u.Git("-C", u.Path("~/origin.git"), "branch"), "  crew/"+id+"\n")
	wantText(t, (<-created).Raw, `"baseRefName":"feature"`, `"headRefName":"crew/001-greet-the-user"`, `"title":"--greet the user"`, "I added a greeting.", "test -f a.txt")
}
