package curator

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/skillspec"
)

var (
	start = time.Date(2026, 5, 20, 9, 0, 0, 0, time.UTC)
	ctx   = context.Background()
)

// dojo is a curator in a scratch root, with a clock of its own. Its methods fail the test on an error.
type dojo struct {
	*Curator
	*testrepo.Home
	t           *testing.T
	time        time.Time
	out, warned strings.Builder
}

func newDojo(t *testing.T) *dojo {
	t.Helper()
	return openDojo(t, testrepo.Bare(t, t.TempDir()))
}

func openDojo(t *testing.T, h *testrepo.Home) *dojo {
	d := &dojo{Home: h, t: t, time: start}
	d.Curator = &Curator{
		Layout: Layout{skillspec.Root(h.App), skillspec.SkillsDir}, Settings: defaults, Home: copilot.Home(h.Path("~/.copilot")), Out: &d.out,
		Clock: func() time.Time { return d.time }, Warnf: func(format string, args ...any) { fmt.Fprintf(&d.warned, format+"\n", args...) },
	}
	return d
}

func (d *dojo) logs() copilot.Home { return d.Curator.Home }

// skillText passes the house rules.
func skillText(name, creator string, more ...string) string {
	template, _ := gustlock.Content.ReadFile(skillspec.TemplateFile)
	return strings.NewReplacer("name: example", strings.Join(append([]string{"name: " + name}, more...), "\n"),
		"# Example Skill", "# "+skillspec.Title(name), "\ncreated_by: human", "\ncreated_by: "+creator).Replace(string(template))
}

// write dates the file by the dojo's clock.
func (d *dojo) write(path, content string) {
	d.t.Helper()
	d.Write(path, content)
	d.must(os.Chtimes(d.Path(path), d.time, d.time))
}

// add makes skills of an agent's.
func (d *dojo) add(names ...string) {
	for _, name := range names {
		d.write("skills/"+name+"/SKILL.md", skillText(name, "agent"))
	}
}

func (d *dojo) wait(days int) { d.time = d.time.AddDate(0, 0, days) }

func (d *dojo) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// says runs a verb and returns what it printed.
func (d *dojo) says(err error) string {
	d.t.Helper()
	d.must(err)
	defer d.out.Reset()
	return d.out.String()
}

func (d *dojo) refuses(err error, want string) {
	d.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		d.t.Errorf("want an error with %q, got %v", want, err)
	}
}

func (d *dojo) equal(want, got any) {
	d.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		d.t.Errorf("-want +got:\n%s", diff)
	}
}

func (d *dojo) contains(text string, wanted ...string) {
	d.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			d.t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func (d *dojo) stored(path string) string { return gjson.Get(d.Read(usagePath), path).String() }

// places lists where the skills are.
func (d *dojo) places() string {
	found, _ := filepath.Glob(d.Path("*skills/*/SKILL.md"))
	archived, _ := filepath.Glob(d.Path("skills/.archive/*/SKILL.md"))
	var places []string
	for _, path := range append(found, archived...) {
		places = append(places, strings.TrimPrefix(d.Root.Rel(filepath.Dir(path)), "skills/"))
	}
	return strings.Join(places, " ")
}

// snapshot is the mode and the bytes or target of everything below the paths.
func (d *dojo) snapshot(paths ...string) map[string]string {
	all := map[string]string{}
	for _, top := range paths {
		_ = filepath.WalkDir(d.Path(top), func(path string, e fs.DirEntry, err error) error {
			if err == nil {
				info, _ := e.Info()
				content, _ := os.Readlink(path)
				if e.Type().IsRegular() {
					content = d.Read(d.Root.Rel(path))
				}
				all[d.Root.Rel(path)] = info.Mode().String() + content
			}
			return nil
		})
	}
	return all
}

func (d *dojo) reasons() string {
	var reasons []string
	for _, backup := range d.Backups() {
		reasons = append(reasons, backup.Reason)
	}
	return strings.Join(reasons, ", ")
}
