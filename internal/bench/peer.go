package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gustlock/gustlock/internal/copilottest"
)

const peer = "cc-safety-net@2.4.5"

// againstPeer gives each labelled command to both guards in turn.
func (b *bench) againstPeer() {
	modules, err := copilottest.NPM(peer)
	if err != nil {
		fmt.Printf("\n%s was not measured: %v\n", peer, err)
		return
	}
	content, err := os.ReadFile("extensions/security-shield/testdata/dev.jsonl")
	b.must(err)
	var payloads []string
	for line := range strings.Lines(strings.ReplaceAll(string(content), "/home/dev", b.Dir)) {
		var labelled struct{ Tool, Command string }
		b.must(json.Unmarshal([]byte(line), &labelled))
		// The peer reads toolArgs only as a string.
		args, err := json.Marshal(map[string]string{"command": labelled.Command})
		b.must(err)
		payloads = append(payloads, b.payload(labelled.Tool, string(args)))
	}
	guard := func(name string, args ...string) func(int) *exec.Cmd {
		return func(round int) *exec.Cmd { return b.fed(payloads[round], name, args...) }
	}
	ours := &row{name: "gustlock", start: guard(b.gustlock, "hook", "preToolUse")}
	theirs := &row{name: peer, start: guard(filepath.Join(modules, ".bin", "cc-safety-net"), "hook", "--copilot-cli")}
	b.table("the labelled commands, half of them hazards", len(payloads), ours, theirs)
	if theirs.stopped == 0 || theirs.stopped == len(payloads) {
		b.Fatal(peer, "did not tell the commands apart, so its time means nothing")
	}
	ratio := median(theirs.cpu) / median(ours.cpu)
	fmt.Printf("  gustlock stops %d and the peer %d, at %.1f× the CPU%s\n", ours.stopped, theirs.stopped, ratio, outcome("≥ 10", ratio >= 10))
}
