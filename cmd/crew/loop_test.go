package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/fspath"
)

func TestASecondAttemptPassesOnItsOwnBranch(t *testing.T) {
	model := script(create("answer.txt", "41\n"), reply("first try"), edit("answer.txt", "41", "42"), reply("mended"))
	u := newUser(t, copilottest.Models{"answer": model})
	checkout := func() string {
		return u.Git("status", "--porcelain", "--branch", "--ignored") + u.Git("diff") + u.Git("rev-parse", "HEAD", "stash")
	}
	before := checkout()

	id := u.want(0, words("add", "Write the answer", "--check", `echo "it is $(cat answer.txt)"; grep -q 42 answer.txt`), `without your changes to "README.md"`)
	wantEqual(t, "the id", id, "001-write-the-answer")
	u.wait(0, "1", "done, on the branch crew/001-write-the-answer; its check passes", "mended")

	wantEqual(t, "hearing the failure", model.Count("it is 41"), 1)
	wantEqual(t, "the branch's file", u.Git("show", "crew/"+id+":answer.txt"), "42\n")
	wantEqual(t, "the change", u.changed(id), "answer.txt")
	wantEqual(t, "the checkout", checkout(), before)
	wantEqual(t, "the credits", u.fact(id, "usage.credits").Num, 1.0)
	u.want(0, words("show", id), "It failed (exit status 1)", "It passed", "+42", "2 rounds", "create answer.txt")
	u.want(0, words("list"), id, "done")
	u.want(0, words("board"), "## done\n  - "+id+" — Write the answer [owner: crew]")
	u.want(0, words("wait"), "no task is under way")

	u.want(0, words("finish", id), "stays on the branch")
	wantEqual(t, "a worktree", fspath.Exists(u.Path("~/app.worktrees")), false)
	u.want(0, words("list"), "!"+id)
	u.want(0, words("show", id), "+42")
	u.want(1, words("send", id, "more"), "is finished")
	u.want(0, words("finish", id, "--merge"), "merged into feature")
	wantEqual(t, "the merged file", u.Read("answer.txt"), "42\n")
	wantText(t, u.Git("branch"), "!crew/")
	wantText(t, u.Read("README.md"), "Unsaved notes")
	u.store().AwaitNoRunner()
}

func TestATaskStartsFromTheResultsThatItWaitsFor(t *testing.T) {
	last := script(create("c.txt", "c"))
	u := newUser(t, copilottest.Models{
		"alpha": script(create("a.txt", "a")), "beta": script(create("b.txt", "b")), "gamma": last,
		"scouting": script(create("x.txt", "x"), bash("cat README.md"), reply("The limit is in util.js.")),
	})
	a, b, scout := u.add("alpha"), u.add("beta"), u.add("scouting", "--scout")
	c := u.add("gamma", "--after", a, "--after", "2,3", "--check", "test -f a.txt -a -f b.txt")
	u.want(0, words("wait", "--all"), a, b, c, "The limit is in util.js.")
	wantEqual(t, "the change", u.changed(c), "a.txt b.txt c.txt")
	wantEqual(t, "the scout's change", u.changed(scout)+u.fact(scout, "untracked").Raw, "")
	wantEqual(t, "hearing the report", last.Heard("The limit is in util.js."), true)
	u.want(0, words("finish", scout), "!stays")
	u.want(0, words("finish", a), "stays on the branch")
	u.want(1, words("add", "delta", "--after", "9"), `there is no task "9"`)
}

func TestResultsThatConflictWaitForTheUser(t *testing.T) {
	u := newUser(t, copilottest.Models{"alpha": script(create("a.txt", "a")), "beta": script(create("a.txt", "b"))})
	c := u.add("gamma", "--after", u.add("alpha"), "--after", u.add("beta"))
	u.wait(1, c, `conflicts in "a.txt"`)
	worktree := u.fact(c, "worktree").Str
	u.Git("-C", worktree, "commit", "-qam", "resolved")
	u.want(0, words("send", c, "continue"))
	u.wait(0, c)
}

func TestAQuestionIsAnswered(t *testing.T) {
	model := script(step{Calls: []copilottest.Call{{Tool: "ask_user", Args: `{"question":"Which colour?\u001b[2J","choices":["red","green"]}`}}})
	u := newUser(t, copilottest.Models{"paint": model})
	id := u.add("paint")
	after := u.add("then dry", "--after", id)
	u.wait(3, id, `Which colour?\x1b[2J`, "2. green")
	u.wait(3, after, "is blocked: it waits for "+id+" (asking)", "Which colour?")
	u.want(1, words("approve", id), "nothing to approve")
	u.want(0, words("send", id, "2"))
	u.wait(0, after)
	wantText(t, model.Result(0), "green")
}

func TestAHandoffStartsAFreshContext(t *testing.T) {
	var requests []string
	model := script(create("one.txt", "1"), tool("handoff", "note", "two is next"), create("two.txt", "2"))
	u := newUser(t, copilottest.Models{"count": record(&requests, model)})
	id := u.add("count to two", "--check", "test -f two.txt")
	u.wait(0, id)
	wantEqual(t, "the change", u.changed(id), "one.txt two.txt")
	wantText(t, gjson.Get(requests[2], "messages").Raw, "count to two", "two is next", "!one.txt")
}

func TestThreeRoundsThatChangeNothingAreStuck(t *testing.T) {
	model := script(create("a.txt", "a"), reply("1"), reply("2"), reply("3"), reply("4"), create("b.txt", "b"))
	u := newUser(t, copilottest.Models{"try": model})
	id := u.add("try", "--check", "date +%N > stamp.out; test -f b.txt")
	after := u.add("then", "--after", id)
	u.wait(1, id, "is stuck: 3 rounds in a row changed nothing. The worker was last told: The check failed")
	wantEqual(t, "the rounds", u.fact(id, "rounds").Int(), 4)
	u.wait(1, after, "is blocked")
	u.want(0, words("wait"), "no task is under way")
	u.want(1, words("wait", "--all"), "is stuck", "is blocked")
	u.want(1, words("finish", id), "uncommitted work", "a.txt")
	u.want(1, words("finish", id, "--merge"), "not done")

	u.want(0, words("send", id, "It needs b.txt."))
	u.wait(0, id)
	u.wait(0, after)
	wantEqual(t, "hearing the follow-up", model.Count("It needs b.txt."), 1)
	wantEqual(t, "the change", u.changed(id), "a.txt b.txt")
}

func TestBudgetAndTime(t *testing.T) {
	u := newUser(t, copilottest.Models{"spend": script(create("1.txt", ""), create("2.txt", ""), create("3.txt", ""), create("4.txt", "")), "doze": script(bash("sleep 25"))})
	spender, sleeper := u.add("spend", "--budget", "0.6"), u.add("doze", "--timeout", "5s")
	u.wait(1, spender, "spent its budget of 0.6 AI credits")
	wantEqual(t, "the work past the budget", fspath.Exists(u.fact(spender, "worktree").Str+"/4.txt"), false)
	u.wait(1, sleeper, "used its time of 5s")
	u.want(0, words("send", spender, "continue"))
	u.wait(0, spender)
}

func TestARateLimitOrAnOutageIsWaitedOut(t *testing.T) {
	for _, status := range []int{http.StatusTooManyRequests, http.StatusServiceUnavailable} {
		t.Run(http.StatusText(status), func(t *testing.T) { waitOut(t, status) })
	}
}

func waitOut(t *testing.T, status int) {
	var refusals atomic.Int32
	model := script(create("a.txt", "a"))
	u := newUser(t, copilottest.Models{"hurry": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusals.Add(1) <= 6 { // Copilot itself tries so often.
			w.Header().Set("Retry-After", "1")
			http.Error(w, `{"error":{"message":"not now"}}`, status)
		} else {
			model.ServeHTTP(w, r)
		}
	})})
	id := u.add("hurry up", "--check", "test -f a.txt")
	u.wait(0, id)
	u.want(0, words("show", id), "Trying again in 5s")
	wantEqual(t, "hearing the prompt", model.Count("hurry up"), 1)
}

func TestWorkersSendMailAndProposeTasks(t *testing.T) {
	listener := script(bash("until [ -f ~/sent ]; do sleep 0.1; done"), reply("first turn"), reply("second turn"))
	writer := script(tool("send", "task_id", "9", "message", "lost"), tool("send", "task_id", "1", "message", "the name is Oak"),
		tool("propose", "prompt", "tidy up", "check", "test -f tidy.txt"), bash("crew approve 3; touch ~/sent"))
	tidier := script(create("tidy.txt", ""))
	u := newUser(t, copilottest.Models{"listen": listener, "write": writer, "tidy": tidier})
	u.want(0, words("wait", "--all", u.add("listen", "--allow-all"), u.add("write", "--allow-all")), "second turn")
	wantText(t, writer.Result(0), "Under way", "001-listen")
	wantText(t, writer.Result(3), "a worker cannot do this")
	wantEqual(t, "hearing the mail", listener.Count("002-write, who is not the user, writes:\n\nthe name is Oak"), 1)

	u.want(3, words("wait"), "003-tidy-up was proposed by 002-write")
	u.store().AwaitNoRunner()
	wantEqual(t, "a start without approval", tidier.Heard("tidy up"), false)
	u.want(1, words("send", "3", "go"), "has not been approved")
	u.want(0, words("approve", "3"), "test -f tidy.txt")
	u.wait(0, "3")
	wantEqual(t, "inherited rights", u.fact("3", "allow_all").Bool(), false)
}

func TestTwentyParallelAdds(t *testing.T) {
	models := copilottest.Models{}
	for i := range 20 {
		models[fmt.Sprintf("job %02d", i)] = script(create(fmt.Sprintf("%02d.txt", i), "x"))
	}
	u := newUser(t, models)
	ids := make([]string, 20)
	var adding sync.WaitGroup
	for i := range ids {
		adding.Go(func() { ids[i] = u.try("add", fmt.Sprintf("job %02d", i), "--check", "echo $PPID >> ~/runners").out })
	}
	adding.Wait()
	u.want(0, words("wait", "--all"))
	var numbers []string
	for i, id := range ids {
		wantEqual(t, "the change of "+id, u.changed(id), fmt.Sprintf("%02d.txt", i))
		numbers = append(numbers, id[:3])
	}
	slices.Sort(numbers)
	wantEqual(t, "the count of numbers", len(slices.Compact(numbers)), 20)
	runners := strings.Fields(u.Read("~/runners"))
	wantEqual(t, "the count of checks", len(runners), 20)
	wantEqual(t, "the count of runners", len(slices.Compact(runners)), 1)
}

func TestAnOpenQuestionDoesNotMakeWaitPoll(t *testing.T) {
	u := newUser(t, copilottest.Models{"ask": script(bash("id"))})
	asking, slow := u.add("ask"), u.add("slow", "--check", "until [ -f ~/go ]; do sleep 0.1; done")
	u.want(3, words("wait"), asking)
	u.want(4, words("wait", "--timeout", "300ms"))
	u.Write("~/go", "")
	u.want(3, words("wait"), slow+" is done", asking+" asks")
	u.want(1, words("approve", asking, "--allow-all"), "were fixed")
	terminal := copilottest.StartTerminal(t, u.crew("send", asking, "yes"))
	terminal.Await("May it run this? id Allow it?")
	terminal.Enter("y")
	terminal.Await("may now run id")
	u.wait(0, asking)
	u.want(1, words("send", asking, "no"), "has no question")
}

func TestAnAnsweredTaskWaitsForRoom(t *testing.T) {
	u := newUser(t, copilottest.Models{"ask": script(tool("ask_user", "question", "Which?"))})
	u.Write("~/.copilot/gustlock/config.yaml", "crew: {parallel: 1}")
	asking := u.add("ask")
	u.add("slow", "--check", "touch ~/began; until [ -f ~/go ]; do sleep 0.1; done")
	u.awaitFile("~/began")
	u.want(0, words("send", asking, "This one."))
	u.want(4, words("wait", asking, "--timeout", "1s"))
	u.Write("~/go", "")
	u.wait(0, asking)
}
