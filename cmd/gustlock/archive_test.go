package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

// committedCopy holds the working tree as the one commit of a repository with no tag and no remote.
func committedCopy(t *testing.T) *testrepo.Home {
	t.Helper()
	checkout, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	h := testrepo.Empty(t, t.TempDir())
	h.Git("--work-tree", checkout, "add", "-A")
	h.Git("commit", "-qm", "copy")
	h.Git("checkout", "--", ".")
	return h
}

func TestArchive(t *testing.T) {
	t.Parallel()
	condaBin, err := copilottest.Conda("goreleaser=2.11.2")
	if err != nil {
		copilottest.Skip(t, err)
	}
	source := committedCopy(t)
	source.Write("dist/extensions/earlier", "kept")
	target := runtime.GOOS + "_" + runtime.GOARCH
	mustRun(t, stranger{source, t}.builder("make", "dist", "TARGET="+target, "GORELEASER="+filepath.Join(condaBin, "goreleaser")))
	wantText(t, source.Read("dist/extensions/earlier"), "kept")

	version := strings.TrimSpace(source.Git("rev-parse", "--short", "HEAD"))
	folder := "gustlock_" + version + "_" + target
	archive := "dist/release/" + folder + ".tar.gz"
	wantText(t, source.Read("dist/release/checksums.txt"), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256([]byte(source.Read(archive))), folder))

	unpack := func(t *testing.T) stranger {
		t.Helper()
		h := newStranger(t)
		mustRun(t, h.Command("tar", "-xzf", source.Path(archive), "-C", h.Dir))
		return h
	}
	unpacked := "~/" + folder + "/"

	t.Run("install", func(t *testing.T) {
		t.Parallel()
		h := unpack(t)
		for _, name := range []string{"gustlock", "gustlock-history", "skillspec", "curator"} {
			wantText(t, mustRun(t, h.Command(h.Path(unpacked+name), "--version")), " "+version+"\n")
		}
		wantText(t, h.Read(unpacked+"LICENSE"), "MIT")
		wantText(t, h.Read(unpacked+"completions/_curator"), "#compdef curator")
		mustRun(t, h.Command(h.Path(unpacked+"gustlock"), "install"))
		if err := os.RemoveAll(h.Path(unpacked)); err != nil {
			t.Fatal(err)
		}
		h.wantGuarded()
	})
	for _, name := range []string{"gustlock", "security-shield"} {
		t.Run("extension folder as "+name, func(t *testing.T) {
			t.Parallel()
			h := unpack(t)
			installed := h.Path("~/.copilot/extensions/" + name)
			if err := os.CopyFS(installed, os.DirFS(h.Path(unpacked+"extensions/gustlock"))); err != nil {
				t.Fatal(err)
			}
			h.Write("~/.copilot/settings.json", `{"experimental": true}`)
			wantText(t, mustRun(t, h.Command(filepath.Join(installed, "gustlock-history"), "--version")), version)
			h.wantGuarded()
		})
	}
}
