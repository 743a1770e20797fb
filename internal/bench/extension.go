package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/policy"
	"github.com/gustlock/gustlock/shim"
)

const memoryTarget = 20

// megabytes reads a field of /proc/PID/status.
func megabytes(status, field string) float64 {
	_, rest, _ := strings.Cut(status, field+":")
	kilobytes, _ := strconv.ParseFloat(regexp.MustCompile(`\d+`).FindString(rest), 64)
	return kilobytes * 1024 / 1e6
}

// memoryOf is 0 where there is no /proc, or if the process has just ended.
func memoryOf(cmd *exec.Cmd, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	return megabytes(string(status), field)
}

func (b *bench) startExtension(ctx context.Context) (*exec.Cmd, *shim.Peer) {
	cmd := b.Command(b.gustlock, "extension", "gustlock")
	cmd.Env = append(cmd.Env, "SESSION_ID=bench")
	host, err := shim.Start(ctx, cmd)
	b.must(err)
	return cmd, host
}

func printMemory(name string, size float64) {
	if size == 0 {
		fmt.Printf("  %-56s not measured: it needs /proc\n", name)
		return
	}
	fmt.Printf("  %-56s %8.1f MB%s\n", name, size, against(size, memoryTarget))
}

func (b *bench) extension() {
	fmt.Println("\nthe all-in-one extension")
	ctx := context.Background()
	cmd, host := b.startExtension(ctx)
	noise := json.RawMessage(`{"event":{"type":"model.message","data":{"content":"` + strings.Repeat("word ", 9000) + `"}}}`)
	var times []time.Duration
	for range 10_000 {
		start := time.Now()
		_, err := host.Invoke(ctx, policy.PreToolUse, json.RawMessage(b.shell(passing)))
		times = append(times, time.Since(start))
		b.must(err)
		b.must(host.Notify(ctx, "session.event", noise))
	}
	fmt.Printf("  %-56s %8.2f ms\n", "round trip of a passing shell call", median(times))
	printMemory("peak over 10,000 calls and notifications of 45 KB", memoryOf(cmd, "VmHWM"))
	_, err := host.Invoke(ctx, policy.PreToolUse, json.RawMessage(b.create(20<<20)))
	b.must(err)
	time.Sleep(time.Second)
	printMemory("resident a second after a 20 MB payload", memoryOf(cmd, "VmRSS"))
	b.must(host.Close())
	b.extensionInCopilot()
}

func (b *bench) extensionInCopilot() {
	const name = "resident in the real CLI, after 100 shell calls"
	program, err := copilottest.Copilot()
	if err != nil {
		fmt.Printf("  %-56s not measured: %v\n", name, err)
		return
	}
	b.must(b.Command(b.gustlock, "install", "--extension").Run())
	var steps []copilottest.Step
	for i := range 100 {
		steps = append(steps, copilottest.Bash(fmt.Sprintf("echo %d", i)))
	}
	folder := b.Path("~/.copilot/extensions/gustlock/gustlock")
	steps = append(steps, copilottest.Bash(fmt.Sprintf(`for p in /proc/[0-9]*; do [ "$p/exe" -ef %q ] && grep VmRSS "$p/status"; done`, folder)))
	model := copilottest.NewModel(steps...)
	server := httptest.NewServer(model)
	defer server.Close()
	b.must(copilottest.Session{Home: b.Home}.Command(program, server.URL, "--allow-all-paths", "-p", "go").Run())
	printMemory(name, megabytes(model.Result(100), "VmRSS"))
}
