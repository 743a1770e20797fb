package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

const messagesPerLog = 50

// logMaker writes logs with the events and sizes of real ones. Their words are the comments and code of Go's library.
type logMaker struct {
	prose, code string
	random      *rand.Rand
}

func (b *bench) newLogMaker() *logMaker {
	m := &logMaker{code: b.source(24 << 20), random: rand.New(rand.NewPCG(1, 2))}
	var prose strings.Builder
	for line := range strings.Lines(m.code) {
		if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "// "); ok && !strings.Contains(comment, "Copyright") && !strings.Contains(comment, "license") {
			prose.WriteString(comment + " ")
		}
	}
	m.prose = strings.Join(strings.Fields(prose.String()), " ")
	return m
}

// some returns a stretch whose size varies widely around the mean.
func (m *logMaker) some(text string, mean int) string {
	size := 20 + int(m.random.ExpFloat64()*float64(mean-20))
	at := m.random.IntN(len(text) - size)
	return strings.ToValidUTF8(text[at:at+size], "")
}

func (m *logMaker) log(number int, dir string, start time.Time) *logtest.Log {
	log := logtest.Start(logtest.ID("session", number), dir, start)
	hook := func(kind string, input logtest.Data) {
		log.Event("hook.start", logtest.Data{"hookType": kind, "input": input}).Event("hook.end", logtest.Data{"hookType": kind, "success": true})
	}
	step := func() {
		log.Event("assistant.turn_start", logtest.Data{"turnId": "0"}).Event("session.usage_record", logtest.Data{"usage": logtest.Data{
			"model": "gpt-5.4", "inputTokens": 20_000 + m.random.IntN(60_000), "outputTokens": m.random.IntN(900),
			"copilotUsage": logtest.Data{"totalNanoAiu": m.random.IntN(4e9)}, "otherFigures": m.code[:800],
		}})
	}
	log.Event("system.message", logtest.Data{"content": m.prose[:22<<10]})
	for turn := range messagesPerLog / 2 {
		prompt := m.some(m.prose, 200)
		if turn == 7 && number%400 == 0 {
			prompt += " why does the zeppelinRouter drop 连接池?!?"
		}
		hook("userPromptSubmitted", logtest.Data{"prompt": prompt})
		log.Prompt(prompt)
		step()
		arguments := logtest.Data{"command": fmt.Sprintf("go test ./pkg%d/...", m.random.IntN(100)), "description": "Run the tests"}
		log.Event("assistant.message", logtest.Data{"content": "", "toolRequests": []any{arguments}})
		hook("preToolUse", arguments)
		result := m.some(m.code, 1200)
		hook("postToolUse", logtest.Data{"toolResult": result})
		log.Event("tool.execution_start", logtest.Data{"toolCallId": fmt.Sprint(turn), "toolName": "bash", "arguments": arguments})
		log.Event("tool.execution_complete", logtest.Data{"toolCallId": fmt.Sprint(turn), "success": true, "result": logtest.Data{"content": result}})
		step()
		log.Reply(m.some(m.prose, 800) + "\n\n```go\n" + m.some(m.code, 200) + "\n```")
		hook("agentStop", logtest.Data{"stopReason": "end_turn"})
	}
	return log
}

func (b *bench) history()      { b.historyOf(2_000, 21) }
func (b *bench) largeHistory() { b.historyOf(20_000, 5) }

func (b *bench) historyOf(logs, rounds int) {
	dir := b.moveHome(testrepo.Empty)
	home, maker := copilot.Home(b.Path("~/.copilot")), b.newLogMaker()
	var last *logtest.Log
	size := 0
	for i := range logs {
		start := time.Now().AddDate(-1, 0, -1).Add(time.Duration(i) * (365 * 24 * time.Hour / time.Duration(logs)))
		last = maker.log(i, b.Path(fmt.Sprint("~/work/project", min(maker.random.IntN(40), maker.random.IntN(40)))), start).Save(b, home)
		size += len(last.String())
	}
	run := func(args ...string) *row {
		return &row{name: "history " + strings.Join(args, " "), start: func(int) *exec.Cmd { return b.Command(b.gustlock, append([]string{"history"}, args...)...) }}
	}

	first := run("status", "--json").start(0)
	began := time.Now()
	out, peak := b.peakMemory(first)
	took := time.Since(began)
	var status history.Status
	if b.must(json.Unmarshal(out, &status)); status.Messages != logs*messagesPerLog {
		b.Fatal(fmt.Sprintf("the first import gave %+v", status))
	}
	if out, _ := run("search", "-n", "0", "zeppelin").start(0).Output(); strings.Count(string(out), "zeppelinRouter") != logs/400 {
		b.Fatal(fmt.Sprintf("the search gave a wrong answer: %.500s", out))
	}
	store, err := os.Stat(history.Path(home))
	b.must(err)

	grep := &row{name: "grep -r zeppelin", start: func(int) *exec.Cmd { return b.Command("grep", "-r", "zeppelin", home.Sessions()) }}
	idle, afterTurn := run("status"), run("search", "zeppelin")
	afterTurn.name += ", after a new turn"
	afterTurn.before = func(int) { last.Prompt(maker.some(maker.prose, 200)).Reply(maker.some(maker.prose, 800)).Save(b, home) }
	searches := []*row{
		run("search", "zeppelin"), afterTurn, run("search", "error"), run("search", "the buffer is"), run("search", "ppelinRo"), run("search", "连接"),
		run("search", "?!?"), run("search", "restation"), run("search", "-p", "project39", "-s", "human", "value"), run("search", "--until", "300d", "value"), run("search", "§"),
	}
	others := []*row{idle, run("list"), run("show", last.Session), run("export", last.Session), run("cost", "--by", "project")}
	b.table(fmt.Sprintf("%d messages in %d logs of %d MB", status.Messages, logs, size>>20), rounds, append(append([]*row{grep}, searches...), others...)...)
	for _, search := range searches {
		ratio := median(grep.wall) / median(search.wall)
		fmt.Printf("  grep takes %5.1f× as long as %s%s\n", ratio, search.name, outcome("≥ 10", ratio >= 10))
	}
	cpu := float64(first.ProcessState.UserTime()+first.ProcessState.SystemTime()) / float64(time.Millisecond)
	ratio := cpu / median(idle.cpu)
	fmt.Printf("  the first import: %.1f s, %.1f s of CPU, %.0f× a catch-up with nothing new%s\n", took.Seconds(), cpu/1000, ratio, outcome("≥ 100", ratio >= 100))
	fmt.Printf("  it peaks at %.0f MB%s, and leaves a file of %d MB\n", peak, against(peak, 60), store.Size()>>20)
	b.viewer(last.Session)
	b.importSpool(maker, status.Messages/10)
	began = time.Now()
	b.must(run("forget", last.Session).start(0).Run())
	fmt.Printf("  forgetting one session takes %.1f s\n", time.Since(began).Seconds())
	b.must(os.RemoveAll(dir))
}

// importSpool times taking over what the Node extension has captured.
func (b *bench) importSpool(maker *logMaker, messages int) {
	var spool strings.Builder
	encoder := json.NewEncoder(&spool)
	for i := range messages {
		b.must(encoder.Encode(map[string]string{
			"id": fmt.Sprint(i), "direction": []string{"inbound", "outbound"}[i%2], "body": maker.some(maker.prose, 500), "cwd": "/work/old",
			"session_id": fmt.Sprint("old", i/messagesPerLog), "sent_at": time.Now().AddDate(-2, 0, 0).Add(time.Duration(i) * time.Minute).Format(time.RFC3339),
		}))
	}
	b.Write("~/.operator/conversation-spool/old.jsonl", spool.String())
	began := time.Now()
	out, err := b.Command(b.gustlock, "history", "import").Output()
	b.must(err)
	fmt.Printf("  importing a spool of %d messages takes %.1f s: %s", messages, time.Since(began).Seconds(), out)
}

// captureHook times the hook that starts a catch-up. The catch-up itself is nobody's wait.
func (b *bench) captureHook() {
	logtest.Start("bench", b.App, time.Now()).Prompt("hello").Save(b, copilot.Home(b.Path("~/.copilot")))
	event := func(kind string) *row {
		return &row{name: kind, stops: new(false), target: 3,
			before: func(int) { time.Sleep(15 * time.Millisecond) }, // The last one's child has started by then.
			start: func(int) *exec.Cmd {
				return b.fed(b.shell(""), b.gustlock, "hook", kind, "--only", "conversation-capture")
			}}
	}
	b.table("conversation-capture's hooks", 100, event("userPromptSubmitted"), event("agentStop"), event("sessionEnd"))
	time.Sleep(time.Second)
	home := copilot.Home(b.Path("~/.copilot"))
	if _, err := os.Stat(history.Path(home)); err != nil {
		b.Fatal("the hooks started no catch-up:", err)
	}
	b.must(os.RemoveAll(home.Sessions()))
	b.must(os.RemoveAll(capture.Folder(home)))
}
