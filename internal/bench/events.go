package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/gustlock/gustlock/policy"
)

// eventAt is an event of any kind, with a time of its own and a text of the given size.
func (b *bench) eventAt(kind policy.Kind, number int, text string) string {
	fields := map[string]any{"sessionId": "bench", "timestamp": 1_800_000_000_000 + number, "cwd": b.App}
	switch kind {
	case policy.PreToolUse, policy.PostToolUse, policy.PostToolUseFailure:
		fields["toolName"], fields["toolArgs"] = "bash", map[string]string{"command": passing}
		if kind == policy.PostToolUse {
			fields["toolResult"] = map[string]string{"resultType": "success", "textResultForLlm": text}
		}
		if kind == policy.PostToolUseFailure {
			fields["error"] = text
		}
	case policy.SessionStart:
		fields["source"], fields["initialPrompt"] = "new", text
	case policy.PromptSubmitted:
		fields["prompt"] = text
	case policy.SubagentStart, policy.SubagentStop:
		fields["agentName"], fields["response"] = "general-purpose", text
	default:
		fields["stopReason"], fields["reason"] = "end_turn", "complete"
	}
	payload, err := json.Marshal(fields)
	b.must(err)
	return string(payload)
}

// events times every kind of event with all default policies, in a small checkout.
func (b *bench) events() {
	for _, size := range []int{2 << 10, 20 << 10} {
		var rows []*row
		text := b.source(size)
		for _, kind := range policy.Kinds {
			rows = append(rows, &row{name: string(kind), stops: new(false), target: 3, start: func(round int) *exec.Cmd {
				return b.fed(b.eventAt(kind, size+round, text), b.gustlock, "hook", string(kind))
			}})
			if kind == policy.PreToolUse { // No model answers a prompt sooner.
				rows[len(rows)-1].before = func(int) { time.Sleep(100 * time.Millisecond) }
			}
		}
		b.table(fmt.Sprintf("every event, with %d KB of prompt or result", size>>10), 101, rows...)
	}
	b.noFailures()
}

func (b *bench) noFailures() {
	if log := b.Read("~/.copilot/gustlock/log.jsonl"); log != "" {
		b.Fatal(fmt.Sprintf("a hook has failed or stopped something: %.500s", log))
	}
}

// soak sends one extension turn after turn of prompts, shell calls, edits and subagents.
func (b *bench) soak() {
	const events = 10_000
	ctx := context.Background()
	cmd, host := b.startExtension(ctx)
	sent, text := 0, b.source(2<<10)
	send := func(kind policy.Kind, payload string) {
		_, err := host.Invoke(ctx, kind, json.RawMessage(payload))
		b.must(err)
		sent++
	}
	plain := func(kinds ...policy.Kind) {
		for _, kind := range kinds {
			send(kind, b.eventAt(kind, sent, text))
		}
	}
	fmt.Printf("\n%-58s %8s %8s %8s\n", "soak of one session's extension", "RSS MB", "files", "KB")
	plain(policy.SessionStart)
	var memory, stored []float64
	for shown := 0; sent < events; {
		plain(policy.PromptSubmitted)
		for step := range 10 {
			name := fmt.Sprintf("src/soak%d.json", step)
			edit := b.payload("edit", map[string]string{"path": b.Path(name), "old_str": "a", "new_str": "b"})
			send(policy.PreToolUse, edit)
			b.Write(name, fmt.Sprintf("[%d]\n", events+sent))
			send(policy.PostToolUse, at(sent, edit))
			plain(policy.PreToolUse, policy.PostToolUse)
		}
		plain(policy.PreToolUse, policy.PostToolUseFailure, policy.SubagentStart, policy.SubagentStop, policy.AgentStop)
		if sent/(events/5) > shown {
			shown++
			files, size := sizeOf(b.Path("~/.copilot/gustlock"))
			memory, stored = append(memory, memoryOf(cmd, "VmRSS")), append(stored, float64(size)/1000)
			fmt.Printf("  %-56s %8.1f %8d %8.1f\n", fmt.Sprint("after ", sent, " events"), memory[shown-1], files, stored[shown-1])
		}
	}
	growth := max(slices.Max(memory)/memory[0], slices.Max(stored)/stored[0])
	fmt.Printf("  memory and state grow to %.2f× the first figure%s\n", growth, against(growth, 1.1))
	b.must(host.Close())
	time.Sleep(time.Second) // For the last catch-up.
	b.noFailures()
}

func sizeOf(dir string) (files int, size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error { // Files come and go meanwhile.
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				files, size = files+1, size+info.Size()
			}
		}
		return nil
	})
	return files, size
}
