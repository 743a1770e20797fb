package lint

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/testrepo"
)

// files is a project by path. A name that starts with "~/" is in the home folder, and a content of "-> x" is a link.
type files map[string]string

// example is a project and all that must be found in it.
type example struct {
	name  string
	files files
	want  string // "SEVERITY RULE" for each finding in order, parted by ", "; "" for none
	says  string // a text that some finding must hold
	fixed files  // how files must read after --fix, if that is tested; "" for one that is gone
}

func (f files) write(t *testing.T) *testrepo.Home {
	t.Helper()
	h := testrepo.Bare(t, t.TempDir())
	for name, content := range f {
		target, isLink := strings.CutPrefix(content, "-> ")
		if h.Write(name, content); isLink {
			_ = os.Remove(h.Path(name))
			if err := os.Symlink(target, h.Path(name)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return h
}

func summary(findings []*report.Finding) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, fmt.Sprint(f.Severity, " ", f.Rule))
	}
	return strings.Join(parts, ", ")
}

func words(findings []*report.Finding) string {
	var all strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&all, "%s:%d:%d: %s | %s | %s\n", f.File, f.Line, f.Column, f.Message, f.Effect, f.Fix)
	}
	return all.String()
}

// check lints each example: its project, or with files in the home folder, the user's configuration.
func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			h := e.files.write(t)
			target := Target{Root: h.App}
			for name := range e.files {
				if strings.HasPrefix(name, "~/") {
					t.Setenv("HOME", h.Dir)
					target = Target{Root: h.Path("~/.copilot"), User: true}
				}
			}
			found := Run(target).Findings
			if summary(found) != e.want || !strings.Contains(words(found), e.says) {
				t.Fatalf("got  %s\nwant %s, saying %q\n%s", summary(found), e.want, e.says, words(found))
			}
			for _, f := range found {
				if f.Effect == "" || !slices.ContainsFunc(Rules(), func(rule *report.Rule) bool { return rule.ID == f.Rule }) {
					t.Errorf("%s does not say what Copilot will do, or is not among the rules", f.Rule)
				}
			}
			for fixed := found; e.fixed != nil && len(fixed) > 0; found = Run(target).Findings {
				var err error
				if fixed, err = report.Fix(found, h.Dir); err != nil {
					t.Fatal(err)
				}
			}
			for name, want := range e.fixed {
				if got := h.Read(name); got != want || want == "" && fspath.Exists(h.Path(name)) {
					t.Errorf("after the fix %s is\n%q, want\n%q", name, got, want)
				}
			}
		})
	}
}
