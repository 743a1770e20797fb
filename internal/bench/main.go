// Command bench times whole processes side by side. "make bench" runs it from
// the top of the checkout, after "make build".
//
// The commands in its payloads are data: they go to guards, never to a shell.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gustlock/gustlock/internal/testrepo"
)

// bench is the scratch home and the programs to time in it.
type bench struct {
	*testrepo.Home
	scratch, gustlock, floor string
}

// Helper and Fatal let the benchmark use the tests' fixtures.
func (*bench) Helper() {}

func (b *bench) Fatal(args ...any) {
	fmt.Fprintln(os.Stderr, args...)
	_ = os.RemoveAll(b.scratch)
	os.Exit(1)
}

func (b *bench) must(err error) {
	if err != nil {
		b.Fatal(err)
	}
}

func main() {
	b := new(bench)
	var err error
	b.scratch, err = os.MkdirTemp("", "gustlock-bench")
	b.must(err)
	defer os.RemoveAll(b.scratch)
	b.gustlock, err = filepath.Abs("bin/gustlock")
	b.must(err)
	b.floor = filepath.Join(b.scratch, "floor")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", b.floor, "./internal/bench/floor")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	b.must(build.Run())

	fmt.Printf("%s %s/%s, %d cores\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	parts := []struct {
		name string
		run  func()
	}{
		{"hooks", b.hooks}, {"peer", b.againstPeer}, {"large", b.largeInputs}, {"checkouts", b.checkouts},
		{"lint", b.lint}, {"architecture", b.architecture}, {"commands", b.commands}, {"extension", b.extension},
		{"capture", b.captureHook}, {"history", b.history}, {"history-large", b.largeHistory}, {"skillspec", b.skillspec},
		{"curator", b.curator}, {"events", b.events}, {"soak", b.soak}, {"steps", b.steps}, {"crew", b.crew},
	}
	for _, part := range parts {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], part.name) {
			b.inProject(part.run)
		}
	}
}

// inProject runs work in a new home, with a small checkout that has uncommitted changes.
func (b *bench) inProject(work func()) {
	outer := b.Home
	b.moveHome(testrepo.New)
	work()
	b.Home = outer
}

// moveHome goes on in a new home, and returns its folder.
func (b *bench) moveHome(create func(testrepo.Failer, string) *testrepo.Home) string {
	dir, err := os.MkdirTemp(b.scratch, "home")
	b.must(err)
	b.Home = create(b, dir)
	return dir
}
