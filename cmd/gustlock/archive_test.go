package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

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
		for _, name := range []string{"gustlock", "gustlock-history", "skillspec", "curator", "crew"} {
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
	t.Run("the extension folders of make build", func(t *testing.T) {
		t.Parallel()
		h := unpack(t)
		got := listing(t, h.Path(unpacked+"extensions"))
		if diff := cmp.Diff(listing(t, filepath.Join(built, "dist", "extensions")), got); diff != "" {
			t.Errorf("(-make build +archive):\n%s", diff)
		}
		for name, runnable := range got {
			if runnable && h.Read(unpacked+"extensions/"+name) != h.Read(unpacked+path.Base(name)) {
				t.Errorf("extensions/%s is not the archive's %s", name, path.Base(name))
			}
		}
	})
	for _, name := range []string{"gustlock", "security-shield"} {
		t.Run(name+" folder alone", func(t *testing.T) {
			t.Parallel()
			h := unpack(t)
			copyExtension(t, h.Home, h.Path(unpacked+"extensions/"+name))
			if err := os.RemoveAll(h.Path(unpacked)); err != nil {
				t.Fatal(err)
			}
			if served := h.wantGuarded().Heard("gustlock-scratch"); served != (name == "gustlock") {
				t.Errorf("checkout-guard ran: %v", served)
			}
		})
	}
}

// listing tells, for each regular file below dir, whether it can be run.
func listing(t *testing.T, dir string) map[string]bool {
	t.Helper()
	files := map[string]bool{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		files[name] = err == nil && info.Mode()&0o100 != 0
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
