package main

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// row is one process to time. A guard's answer is checked, so that a broken
// one cannot look quick.
type row struct {
	name   string
	start  func(round int) *exec.Cmd
	before func(round int) // not timed
	stops  *bool
	target float64 // times the floor, if there is one

	cpu, wall []time.Duration
	stopped   int
}

func median(values []time.Duration) float64 {
	return float64(slices.Sorted(slices.Values(values))[len(values)/2]) / float64(time.Millisecond)
}

// table runs the rows in turn, round after round, so that all meet the same noise.
// It returns the floor.
func (b *bench) table(title string, rounds int, rows ...*row) float64 {
	floor := &row{name: "floor: an empty Go program", start: func(int) *exec.Cmd { return b.Command(b.floor) }}
	rows = append([]*row{floor}, rows...)
	for round := range rounds {
		for _, r := range rows {
			if r.before != nil {
				r.before(round)
			}
			cmd := r.start(round)
			start := time.Now()
			out, err := cmd.Output()
			r.wall = append(r.wall, time.Since(start))
			if cmd.ProcessState == nil || r.stops != nil && (err != nil || *r.stops != strings.Contains(string(out), "permissionDecision")) {
				if exit, ok := errors.AsType[*exec.ExitError](err); ok {
					out = append(out, exit.Stderr...)
				}
				b.Fatal(fmt.Sprintf("%s gave a wrong answer: %v %.500s", r.name, err, out))
			}
			r.stopped += min(strings.Count(string(out), "permissionDecision"), 1)
			r.cpu = append(r.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		}
	}
	fmt.Printf("\n%-58s %8s %8s %8s\n", fmt.Sprintf("%s (median of %d)", title, rounds), "CPU ms", "wall ms", "× floor")
	for _, r := range rows {
		ratio := median(r.cpu) / median(floor.cpu)
		fmt.Printf("  %-56s %8.2f %8.2f %8.1f%s\n", r.name, median(r.cpu), median(r.wall), ratio, against(ratio, r.target))
	}
	return median(floor.cpu)
}

// peakMemory runs cmd, and returns its output and its most megabytes. The system's
// own count at exit would be ours, from which the process was forked.
func (b *bench) peakMemory(cmd *exec.Cmd) (out []byte, peak float64) {
	var printed bytes.Buffer
	cmd.Stdout = &printed
	b.must(cmd.Start())
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			b.must(err)
			return printed.Bytes(), peak
		case <-time.After(20 * time.Millisecond):
			peak = max(peak, memoryOf(cmd, "VmHWM"))
		}
	}
}

func against(value, limit float64) string {
	if limit == 0 {
		return ""
	}
	return outcome(fmt.Sprintf("≤ %g", limit), value <= limit)
}

func outcome(target string, met bool) string {
	if met {
		return "  target " + target + ": met"
	}
	return "  target " + target + ": MISSED"
}
