package lintonedit

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/config"
	"github.com/gustlock/gustlock/internal/detach"
	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// job is one run of a linter.
type job struct {
	*linter
	program     detach.Program
	dir, config string
	files       []string
}

func (c *checker) listLinters() []linter {
	all := builtIn()
	for _, own := range c.env.Linters {
		if all = slices.DeleteFunc(all, func(l linter) bool { return strings.EqualFold(l.name, own.Name) }); !own.Off {
			all = append(all, linter{name: own.Name, own: own.Command, read: readLines, runsCode: true, covers: func(abs string) bool { return c.env.Matches(own.Files, abs) }})
		}
	}
	return all
}

// isCovered starts no process.
func (c *checker) isCovered(abs string) bool {
	relative, inside := fspath.Rel(abs, c.env.Root)
	if !inside || slices.ContainsFunc(strings.Split(relative, "/"), func(dir string) bool { return dir == ".git" || filekind.IsGeneratedDir(dir) }) {
		return false
	}
	return c.syntaxCheck(abs) != nil || slices.ContainsFunc(c.linters(), func(l linter) bool { return l.checks(abs) })
}

func (c *checker) isBelow(folders text.Words, abs string) bool {
	name, _ := fspath.Rel(abs, c.env.Root)
	return slices.ContainsFunc(strings.Split(name, "/"), folders.Has)
}

func (c *checker) isOff(name string) bool {
	return slices.ContainsFunc(c.env.Linters, func(own config.Linter) bool { return own.Off && strings.EqualFold(own.Name, name) })
}

// upward calls found for dir and each folder above it in the project, until it answers.
func (c *checker) upward(dir string, found func(dir string) string) string {
	for ; fspath.Within(dir, c.env.Root); dir = fspath.Dir(dir) {
		if answer := found(dir); answer != "" || fspath.IsRoot(dir) {
			return answer
		}
	}
	return ""
}

func (c *checker) findFile(dir string, names text.Words) string {
	return c.upward(dir, func(dir string) string {
		for entry := range strings.FieldsSeq(string(names)) {
			name, mark, marked := strings.Cut(entry, ":")
			if file := fspath.Join(dir, name); fspath.Exists(file) && (!marked || holds(file, mark)) {
				return file
			}
		}
		return ""
	})
}

func holds(file, mark string) bool {
	content, _ := smallfile.Read(file) // What cannot be read configures nothing.
	return strings.Contains(content, mark)
}

// findProgram prefers the project's own copy, which only a trusted project may run.
func (c *checker) findProgram(name, dir string) (program detach.Program, withheld bool) {
	if strings.Contains(name, "/") && !strings.HasPrefix(name, "~/") { // From the config.
		name = fspath.Join(c.env.Root, name)
	}
	local := c.upward(dir, func(dir string) string {
		for _, bin := range []string{"node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"} {
			if program, err := exec.LookPath(filepath.Join(dir, bin, name)); err == nil {
				return program
			}
		}
		return ""
	})
	distrusted := c.env.Distrusted()
	if local != "" && distrusted == "" {
		name = local
	}
	program, err := detach.Find(name, distrusted)
	return program, err != nil && local != ""
}

// place works out how a linter would run for the files of a folder; nil if the project does not use it there.
func (c *checker) place(l *linter, dir string) (j *job, withheld bool) {
	j = &job{linter: l, dir: c.env.Root}
	if l.configs != "" {
		if j.config = c.findFile(dir, l.configs); j.config == "" {
			return nil, false
		}
		j.dir = fspath.Dir(cmp.Or(c.findFile(dir, text.Words(l.runsIn)), j.config))
	}
	j.program, withheld = c.findProgram(l.words()[0], dir)
	return j, withheld || l.runsCode && !c.env.Trusted()
}

// jobs gathers the files that one run can check.
func (c *checker) jobs(files []string, wholePackagesToo bool) []*job {
	var jobs []*job
	placed := map[spot]*job{}
	linters := c.linters()
	for _, abs := range files {
		exists := fspath.Exists(abs) // A deletion can break only a package.
		var served []string
		for i := range linters {
			l := &linters[i]
			if !l.checks(abs) || c.isBelow(l.skips, abs) || !exists && l.scope == eachFile || l.role != "" && slices.Contains(served, l.role) {
				continue
			}
			here := spot{l, fspath.Dir(abs)}
			j, known := placed[here]
			if !known {
				j = c.runnable(here)
				placed[here] = j
			}
			if j == nil {
				continue
			}
			if served = append(served, l.role); l.scope != eachFile && !wholePackagesToo {
				continue
			}
			at := slices.IndexFunc(jobs, func(other *job) bool {
				return other.linter == l && other.dir == j.dir && other.program.Path == j.program.Path
			})
			if at < 0 {
				at, jobs = len(jobs), append(jobs, j)
			}
			jobs[at].files = append(jobs[at].files, abs)
		}
	}
	return jobs
}

// spot is a linter and a folder, all of whose files it treats alike.
type spot struct {
	linter *linter
	dir    string
}

// runnable is [checker.place], but nil too for a linter that cannot run, of which it tells.
func (c *checker) runnable(here spot) *job {
	switch j, withheld := c.place(here.linter, here.dir); {
	case j == nil:
	case withheld:
		if c.claimTrustNotice() {
			c.tellOnce(j, "is not run, because Copilot does not trust this folder; tell the user so")
		}
	case j.program.Path != "":
		return j
	case j.config != "" || j.own != nil:
		c.tellOnce(j, "is configured, but "+text.Quote(j.words()[0])+" is not installed")
	}
	return nil
}

func (c *checker) claimTrustNotice() bool {
	return c.e.Kind != policy.AgentStop && state.OfCheckout(c.env.Root).Claim("lint-untrusted")
}

// warnOfTrust speaks at the start of a session, when the host shows a hook's words to the user.
func (c *checker) warnOfTrust() {
	var names []string
	for _, l := range c.linters() {
		if l.configs == "" || c.findFile(c.env.Dir, l.configs) == "" {
			continue
		}
		if _, withheld := c.place(&l, c.env.Dir); withheld {
			names = append(names, l.name)
		}
	}
	if len(names) > 0 && c.claimTrustNotice() {
		c.findings = append(c.findings, lintUntrusted.Findingf("lint-on-edit does not run %s here, since that would run the repository's code and Copilot does not trust this folder.", strings.Join(names, " or ")))
	}
}
