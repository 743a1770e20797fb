package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/fspath"
)

func (u *user) lead(prompt string) {
	u.t.Helper()
	// Copilot hides its provider's variables from servers.
	u.Write("~/.copilot/mcp-config.json", `{"mcpServers":{"crew":{"type":"local","command":"crew","args":["mcp"],"tools":["*"],`+
		`"env":{"COPILOT_OFFLINE":"true","COPILOT_CLI_PATH":`+strconv.Quote(copilottest.Path(u.t))+`,"COPILOT_PROVIDER_BASE_URL":"`+u.url+`/v1"}}}}`)
	cmd := copilottest.Session{Home: u.Home, Env: u.env}.Command(copilottest.Path(u.t), u.url, "-p", prompt)
	if out, err := cmd.CombinedOutput(); err != nil {
		u.t.Fatalf("%v: %s", err, out)
	}
}

func TestTheRealCLISpawnsATaskAndWaitsForIt(t *testing.T) {
	lead := script(tool("crew-spawn-agent", "prompt", "write the file", "check", "test -f a.txt"), tool("crew-wait-agent", "task_id", "1"),
		tool("crew-spawn-agent", "prompt", "outlive me"))
	u := newUser(t, copilottest.Models{"lead": lead, "write": script(create("a.txt", "a"), reply("I wrote it.")), "outlive": script(bash("sleep 5"), create("b.txt", "b"))})
	u.Write("~/.copilot/gustlock/config.yaml", "crew:\n  allow: [test]\n")
	u.lead("lead the crew")
	wantText(t, lead.Result(1), `"status":"done"`, "I wrote it.", "crew/001-write-the-file")
	wantEqual(t, "the change", u.changed("001-write-the-file"), "a.txt")
	u.awaitFile("~/app.worktrees/crew-002-outlive-me/b.txt") // No command of ours has woken it.
}

func TestAnAgentsShellIsNotTheTerminal(t *testing.T) {
	lead := script(bash("crew approve 1"), bash("crew add x --allow-all"), bash("crew add x --check true"), bash("crew board"))
	u := newUser(t, copilottest.Models{"lead": lead})
	u.want(0, words("board", "new", "Tidy"))
	u.lead("lead the crew")
	for step, text := range []string{"only the user can do this", "only the user can allow", "not among the commands", "## pending"} {
		wantText(t, lead.Result(step), text)
	}
	u.want(0, words("list"), "There are no tasks")
}

type client struct {
	*mcp.ClientSession
	t *testing.T
}

func (u *user) connect() client {
	u.t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(u.t.Context(), &mcp.CommandTransport{Command: u.crew("mcp")}, nil)
	if err != nil {
		u.t.Fatal(err)
	}
	u.t.Cleanup(func() { _ = session.Close() })
	return client{session, u.t}
}

// call wants the texts in the result, which starts with "error: " if it is one.
func (c client) call(name, arguments string, texts ...string) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	if err != nil {
		c.t.Fatal(err)
	}
	said := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		said = "error: " + said
	}
	if wantText(c.t, said, texts...); result.IsError && (len(texts) == 0 || !strings.HasPrefix(texts[0], "error")) {
		c.t.Fatalf("%s: %s", name, said)
	}
}

func (c client) read(uri string) string {
	result, err := c.ReadResource(c.t.Context(), &mcp.ReadResourceParams{URI: uri})
	if err != nil {
		return err.Error()
	}
	return result.Contents[0].Text
}

func TestAClientOfMCPCopilotCLI(t *testing.T) {
	model := script(tool("ask_user", "question", "Which?"), create("a.txt", "a"), reply("one"), reply("two"))
	u := newUser(t, copilottest.Models{"first": model, "slow": script(bash("sleep 25"))})
	c := u.connect()
	c.call("spawn-agent", fmt.Sprintf(`{"prompt":"first","cwd":%q,"model":"scripted","timeout":600000,"labels":["auth"],"context_files":[{"path":%q,"description":"notes"}]}`,
		u.Path("src"), u.Path("README.md")), `"task_id":"001-first"`)
	c.call("spawn-agent", `{"prompt":"slow","depends_on":["001-first"]}`, "waits for 001-first")
	c.call("wait-agent", `{}`, `"status":"asking"`, "Which?")
	c.call("cancel-agent", `{"task_id":["2"]}`, "cancelled")
	c.call("answer-agent", `{"task_id":"001-first","answer":"CUSTOM: the left one"}`)
	c.call("wait-agent", `{"task_id":"1"}`, `"report":"one"`)
	c.call("message-agent", `{"task_id":1,"message":"and again"}`)
	c.call("wait-agent", `{}`, `"report":"one\n\n---\n\ntwo"`)
	wantText(t, model.Result(0), "the left one", "!CUSTOM")
	wantEqual(t, "hearing the file", model.Heard("Unsaved notes."), true)
	wantText(t, c.read("task:///all"), "001-first", "002-slow", `"labels":["auth"]`)
	wantText(t, c.read("task:///001-first"), `+a`, `"credits":1`)
	wantText(t, c.read("task:///404"), "not found")
	wantText(t, c.read("system:///status"), `"done":1`, `"cancelled":1`)
	c.call("show-agent", `{"task_id":"first"}`, "+a")
	c.call("finish-agent", `{"task_id":"1"}`, `"branch_kept":true`)
	c.call("list-agents", `{}`, "!001-first\",\"title", "002-slow")
	c.call("spawn-agent", `{"prompt":"slow"}`)
	c.call("wait-agent", `{"timeout":100}`, `"timed_out":true`)
	c.call("cancel-agent", `{"task_id":"all"}`, "error: to cancel all")
	c.call("cancel-agent", `{"task_id":"all","clear":true,"confirm":true}`, "003-slow")
}

func TestAClientCannotGrantMoreThanTheUser(t *testing.T) {
	u := newUser(t, copilottest.Models{"roam": script(bash("touch ~/roamed"))})
	u.Write("~/.copilot/gustlock/config.yaml", "crew:\n  allow: [go test]\n  budget: 10\n")
	u.Git("init", "-q", u.Path("~/other-project"))
	u.Git("-C", u.Path("~/other-project"), "commit", "-qm", "first", "--allow-empty")
	c := u.connect()
	for arguments, refusal := range map[string]string{
		`"check":"touch ~/roamed"`: "not among the commands", `"check":"go test && touch ~/roamed"`: "not among the commands", `"check":"go test > ../x"`: "not among", `"check":"go test -C=/other"`: "outside",
		`"budget":11`: "limits", `"timeout":1e9`: "limits", `"timeout":30`: "milliseconds", `"allow":["touch"]`: "additional properties", `"allow_all":true`: "additional properties",
		`"context_files":[{"path":"../.netrc"}]`: "not a file of the checkout", `"context_files":[{"path":".env"}]`: "the guards keep", `"cwd":"../other-project"`: "trust",
	} {
		c.call("spawn-agent", `{"prompt":"x",`+arguments+`}`, "error", refusal)
	}
	u.want(0, words("list"), "There are no tasks")

	c.call("spawn-agent", `{"prompt":"roam"}`)
	c.call("wait-agent", `{}`, "crew approve 001-roam")
	c.call("answer-agent", `{"task_id":"1","answer":"yes"}`, "error", "only the user")
	c.call("message-agent", `{"task_id":"1","message":"yes"}`, `"status":"asking"`)
	c.call("finish-agent", `{"task_id":"1","merge":true}`, "error")
	u.want(0, words("cancel", "1"))
	c.call("message-agent", `{"task_id":"1"}`, "error", "only the user")
	wantEqual(t, "the file", fspath.Exists(u.Path("~/roamed")), false)
	u.wait(0, u.add("wide", "--allow", "make"))
	c.call("message-agent", `{"task_id":"wide"}`, "error", "only they can instruct it")
	tools, err := c.ListTools(t.Context(), nil)
	if err != nil || len(tools.Tools) != 8 {
		t.Fatal(tools, err)
	}

	u.Write("~/.copilot/config.json", `{"trustedFolders":[`+strconv.Quote(u.Path("~/other-project"))+`]}`)
	c.call("spawn-agent", `{"prompt":"elsewhere","cwd":"../other-project"}`)
	c.call("wait-agent", `{"task_id":"elsewhere"}`, `"status":"done"`)
	c.call("show-agent", `{"task_id":"1"}`, "error", "give cwd")
	task.Store(u.Path("~/other-project/.git/crew")).AwaitNoRunner()
}
