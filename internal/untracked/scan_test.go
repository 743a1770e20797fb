package untracked

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/testrepo"
)

func scan(t *testing.T, h *testrepo.Home, old *Snapshot) *Snapshot {
	t.Helper()
	now, err := Scan(t.Context(), git.Open(h.App), old)
	if err != nil {
		t.Fatal(err)
	}
	return Decode(now.Encode())
}

// change does one random thing. Many fail, such as a file in a missing folder, and that is as good.
func change(h *testrepo.Home, random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	name := func() string {
		return filepath.Join(pick("", "", "a", "b", "src"), pick("", "", "a", "c"), pick("a", "b", "c", "x.txt", "y.tmp", ":z *"))
	}
	first, second := name(), name()
	_ = os.MkdirAll(filepath.Dir(h.Path(first)), 0o755)
	op := pick("write", "write", "write", "mkdir", "remove", "rename", "link", "ignore", "exclude", "global", "add", "unstage", "init", "backdate")
	rules := []byte(pick("", "*.tmp\n", "a/\n", "/b\n", "*\n!*.txt\n", "c\n!a/c\n", "*.txt\n"))
	switch op {
	case "write":
		_ = os.WriteFile(h.Path(first), []byte("x"), 0o644)
	case "mkdir":
		_ = os.Mkdir(h.Path(first), 0o755)
	case "remove":
		_ = os.RemoveAll(h.Path(pick(first, filepath.Join(filepath.Dir(first), ".gitignore"), filepath.Join(first, ".git"))))
	case "rename":
		_ = os.Rename(h.Path(first), h.Path(second))
	case "link":
		_ = os.Symlink(h.Path("docs"), h.Path(first+"-link"))
	case "ignore":
		_ = os.WriteFile(filepath.Join(filepath.Dir(h.Path(first)), ".gitignore"), rules, 0o644)
	case "exclude":
		h.Write(".git/info/exclude", string(rules))
	case "global":
		h.Write("~/.config/git/ignore", string(rules))
	case "add":
		_ = h.Command("git", "--literal-pathspecs", "add", first).Run()
	case "unstage":
		_ = h.Command("git", "--literal-pathspecs", "rm", "-rqf", "--cached", first).Run()
	case "init":
		_ = h.Command("git", "init", "-q", first).Run()
	case "backdate": // As archive tools do.
		if info, err := os.Stat(filepath.Dir(h.Path(first))); err == nil && os.WriteFile(h.Path(first), nil, 0o644) == nil {
			_ = os.Chtimes(filepath.Dir(h.Path(first)), info.ModTime(), info.ModTime())
		}
	}
	return fmt.Sprintf("%s %q %q %q", op, first, second, rules)
}

func TestAlwaysAgreesWithGit(t *testing.T) {
	for seed := range uint64(6) {
		h, random := testrepo.New(t, t.TempDir()).Enter(t), rand.New(rand.NewPCG(seed, 0))
		listed := func() []string {
			return slices.Sorted(slices.Values(list(h.Git("ls-files", "--others", "--exclude-standard", "-z")).names()))
		}
		snapshot, before := scan(t, h, nil), listed()
		for range 100 {
			var done []string
			for range 1 + random.IntN(3) {
				done = append(done, change(h, random))
			}
			if random.IntN(5) == 0 {
				time.Sleep(25 * time.Millisecond) // So that stamps count as settled.
			}
			now, after := scan(t, h, snapshot), listed()
			fresh := slices.DeleteFunc(slices.Clone(after), func(name string) bool { return slices.Contains(before, name) })
			reported := slices.DeleteFunc(now.Since(snapshot, h.App).Untracked, func(name string) bool {
				entries, err := os.ReadDir(h.Path(name))
				return IsFolder(name) && err == nil && len(entries) == 0 // git lists no empty folder.
			})
			if diff := cmp.Diff([][]string{after, fresh}, [][]string{now.untracked.names(), reported}, cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("seed %d, after %q (-git +ours):\n%s", seed, done, diff)
			}
			snapshot, before = now, after
		}
	}
}

func TestNoChangeNeedsNoGit(t *testing.T) {
	h := testrepo.New(t, t.TempDir()).Enter(t)
	snapshot := scan(t, h, nil)
	t.Setenv("PATH", "")
	h.Write("README.md", "changed in place")
	h.Write("node_modules/new/index.js", "ignored")
	h.Write("docs/next", "replaced, as sed -i does")
	if err := os.Rename(h.Path("docs/next"), h.Path("docs/faq.md")); err != nil {
		t.Fatal(err)
	}
	if changes := scan(t, h, snapshot).Since(snapshot, h.App); len(changes.Untracked) > 0 {
		t.Errorf("got %v", changes.Untracked)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add((&Snapshot{folders: []watched{{path: "."}}, untracked: "a\x00"}).Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if s := Decode(data); s != nil && (!slices.Equal(s.Encode(), data) || Decode(data[:len(data)-1]) != nil) {
			t.Error("want the same bytes back, and nothing from a cut-off file")
		}
	})
}
