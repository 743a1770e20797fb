package lintonedit

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/text"
)

// maxReport leaves room for other policies in the host's 10 KB.
const maxReport = 7000

// changes holds files as they were and as they are. "" stands for a missing one.
type changes struct {
	before, after map[string]string
	read          time.Time
}

func newChanges() changes { return changes{map[string]string{}, map[string]string{}, time.Now()} }

// check returns what the changes have introduced, errors first.
func (c *checker) check(ch changes, wholePackagesToo bool) []finding {
	var all []finding
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(ch.after)), func(abs string) bool {
		return ch.after[abs] == ch.before[abs] || ch.after[abs] == "" && !hadSiblings(abs, ch)
	})
	for _, abs := range files {
		all = append(all, c.newSyntaxError(abs, ch.before[abs], ch.after[abs])...)
	}
	unparsed := map[string]bool{}
	for _, f := range all {
		unparsed[f.File] = true
	}
	// What is left of the time is for the answer, and for the policies after this one.
	deadline, _ := c.ctx.Deadline()
	ctx, cancel := context.WithTimeout(c.ctx, time.Until(deadline)*4/5)
	defer cancel()
	jobs := c.jobs(slices.DeleteFunc(files, func(abs string) bool { return unparsed[abs] }), wholePackagesToo)
	results := make([][]finding, len(jobs))
	var running sync.WaitGroup
	for i, j := range jobs {
		running.Go(func() { results[i] = c.newFindings(ctx, j, ch) })
	}
	running.Wait()
	all = slices.Concat(append(results, all)...)
	slices.SortStableFunc(all, func(a, b finding) int {
		rank := map[bool]int{true: 1}
		return cmp.Or(rank[a.Warning]-rank[b.Warning], cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule))
	})
	return all
}

func (c *checker) newFindings(ctx context.Context, j *job, ch changes) (fresh []finding) {
	slow := c.store("slow")
	if c.e.Writes != nil && slow.Read(state.Key(j.name+j.dir)) != nil { // It has the end of the turn, where there is more time.
		return nil
	}
	found, err := c.lint(ctx, j, c.env.Root, j.files)
	if err != nil {
		if c.tellOnce(j, err.Error()); ctx.Err() != nil {
			c.failed(slow.Write(state.Key(j.name+j.dir), []byte(j.name)))
		}
		return nil
	}
	if j.scope == eachFile {
		maps.DeleteFunc(found, func(abs string, _ []finding) bool { return !slices.Contains(j.files, abs) })
	}
	was, known := c.oldFindings(ctx, j, ch, found)
	unseen := func(list []finding) bool { return slices.ContainsFunc(list, isSyntax) }
	packageUnseen := j.scope != eachFile && slices.ContainsFunc(slices.Collect(maps.Values(was)), unseen)
	for abs, list := range found {
		before, changed := ch.before[abs]
		after := ch.after[abs]
		if !changed {
			after = smallfile.Text(abs)
			before = after
		}
		// Code that does not compile has hidden nothing: it says so before, or it is new.
		blind := !known || (packageUnseen || unseen(was[abs])) && (j.scope == eachFile || !unseen(list))
		fresh = append(fresh, introduced(before, after, was[abs], list, blind)...)
	}
	if j.scope == eachFile {
		for _, abs := range j.files {
			if !fspath.ChangedSince(abs, ch.read) { // Or the linter may have seen another edit.
				c.failed(c.remembered(j, abs).Save(result{j.digest(ch.after[abs]), found[abs]}))
			}
		}
	}
	return dropMoved(fresh, ch, was, found)
}

// result is a file's findings, kept so that the next edit needs only one run.
type result struct {
	Digest   string    `json:"digest"`
	Findings []finding `json:"findings"`
}

func (c *checker) remembered(j *job, abs string) state.Value[result] {
	return state.Value[result]{Folder: c.store("results"), Name: state.Key(j.name + " " + abs)}
}

func (j *job) digest(content string) string {
	config, _ := smallfile.Read(j.config) // Some need none.
	return fmt.Sprint(j.program.Path, len(content), crc32.ChecksumIEEE([]byte(config)), crc32.ChecksumIEEE([]byte(content)))
}

// oldFindings runs the linter on the old files, unless there is nothing to excuse or it has seen them.
func (c *checker) oldFindings(ctx context.Context, j *job, ch changes, found map[string][]finding) (was map[string][]finding, known bool) {
	was = map[string][]finding{}
	var files []string
	for _, abs := range j.files {
		switch {
		case j.scope != eachFile:
			if len(found) > 0 && (ch.before[abs] != "" || j.scope == project || hadSiblings(abs, ch)) {
				files = append(files, abs)
			}
		case len(found) == 0 || ch.before[abs] == "":
		default:
			if last := c.remembered(j, abs).Load(); last.Digest == j.digest(ch.before[abs]) {
				was[abs] = last.Findings
			} else {
				files = append(files, abs)
			}
		}
	}
	if len(files) == 0 {
		return was, true
	}
	top, remove, err := mirror(c.env.Root, ch.before, j.needsCopy)
	if remove != nil {
		defer remove()
	}
	if c.failed(err) {
		return was, false
	}
	old, err := c.lint(ctx, j, top, files)
	maps.Copy(was, old)
	return was, err == nil
}

// hadSiblings reports whether a file's package has others, which were there before.
func hadSiblings(abs string, ch changes) bool {
	entries, _ := os.ReadDir(fspath.Dir(abs)) // It may have been deleted.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		before, changed := ch.before[fspath.Dir(abs)+"/"+entry.Name()]
		return path.Ext(entry.Name()) == path.Ext(abs) && (!changed || before != "")
	})
}

// list writes one line for each finding, as far as there is room.
func (c *checker) list(found []finding) string {
	var lines strings.Builder
	for i, f := range found {
		name, inside := fspath.Rel(f.File, c.env.Dir)
		if !inside {
			name = f.File
		}
		line := fmt.Sprintf("%s:%d:%d: %s", name, f.Line, f.Column, text.Clip(f.Message, 300))
		if f.Rule != "" {
			line += " [" + f.Rule + "]"
		}
		if line = text.Printable(line); lines.Len()+len(line) > maxReport {
			fmt.Fprintf(&lines, "… and %d more.\n", len(found)-i)
			break
		}
		lines.WriteString(line + "\n")
	}
	return lines.String()
}
