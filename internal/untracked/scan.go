package untracked

import (
	"cmp"
	"context"
	"hash/fnv"
	"os"
	"path"
	"slices"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

// maxPathspecs is where listing the whole checkout becomes cheaper.
const maxPathspecs = 300

type scanner struct {
	ctx      context.Context
	repo     *git.Repo
	root     *os.File
	old, new *Snapshot

	known   map[string]bool // folders, watched or ignored
	ignored []string
	pending []string        // new folders, not yet known to be either
	reread  map[string]bool // folders whose own files are listed afresh
	gone    map[string]bool // folders
	ask     []string        // paths to list afresh

	rulesChanged bool
}

// Scan looks at the checkout. If it is as old says, old itself is returned and
// no process is started. old may be nil.
func Scan(ctx context.Context, repo *git.Repo, old *Snapshot) (*Snapshot, error) {
	root, err := os.Open(repo.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // It was only read.
	s := &scanner{ctx: ctx, repo: repo, root: root, old: old}
	s.begin()
	if old == nil || !s.rulesHold() {
		return s.afresh()
	}
	first := slices.IndexFunc(old.folders, func(f watched) bool { return !s.holds(f) })
	if first < 0 && s.new.index == old.index && s.new.worktrees == old.worktrees && !slices.ContainsFunc(old.rules, func(f watched) bool { return !s.holds(f) }) {
		return old, nil
	}
	s.update(first)
	if err := s.explore(); err != nil {
		return nil, err
	}
	if s.rulesChanged {
		return s.afresh()
	}
	return s.new, s.list(len(s.ask) > maxPathspecs || s.new.index != old.index)
}

// begin takes stamps before anything is read, so that a change in between shows next time.
func (s *scanner) begin() {
	s.new = &Snapshot{taken: time.Now().UnixNano(), index: stampOf(s.root, s.repo.GitDir+"/index")}
	s.known, s.reread, s.gone = map[string]bool{}, map[string]bool{}, map[string]bool{}
	s.ignored, s.pending, s.ask = nil, nil, nil
	entries, _ := os.ReadDir(s.repo.CommonDir + "/worktrees") // Most repositories have none.
	for _, entry := range entries {
		s.new.worktrees += list(entry.Name() + "\x00")
	}
	if s.old != nil {
		s.new.News = s.old.News
	}
}

func (s *scanner) holds(w watched) bool {
	return stampOf(s.root, w.path) == w.stamp && w.stamp.settled(s.old.taken)
}

func (s *scanner) watchRule(file string) watched {
	taken := stampOf(s.root, file)
	content, _ := smallfile.Read(fspath.Join(s.repo.Root, file)) // A missing file ignores nothing.
	return watched{path: file, stamp: taken, digest: digest(content)}
}

func (s *scanner) rulesHold() bool {
	for _, rule := range s.old.rules {
		now := rule
		if !s.holds(rule) {
			now = s.watchRule(rule.path)
		}
		if s.new.rules = append(s.new.rules, now); now.digest != rule.digest {
			return false
		}
	}
	return true
}

func (s *scanner) afresh() (*Snapshot, error) {
	s.begin()
	files, err := s.repo.IgnoreSettings(s.ctx)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		s.new.rules = append(s.new.rules, s.watchRule(fspath.Real(file)))
	}
	s.read(watched{path: ".", stamp: stampOf(s.root, ".")})
	if err := s.explore(); err != nil {
		return nil, err
	}
	return s.new, s.list(true)
}

// update carries over the folders that hold, and reads the others, of which the first is given.
func (s *scanner) update(first int) {
	s.known = s.old.ignored.set()
	for _, folder := range s.old.folders {
		s.known[folder.path] = true
	}
	for i, folder := range s.old.folders { // Parents come before their children.
		if i < first || first < 0 {
			s.new.folders = append(s.new.folders, folder)
			continue
		}
		switch now := stampOf(s.root, folder.path); {
		case s.gone[path.Dir(folder.path)] || !now.isDir:
			s.gone[folder.path] = true
		case now == folder.stamp && now.settled(s.old.taken):
			s.new.folders = append(s.new.folders, folder)
		default:
			folder.stamp = now
			s.read(folder)
		}
	}
	s.ignored = slices.DeleteFunc(s.old.ignored.names(), func(dir string) bool {
		return s.gone[path.Dir(dir)] || s.reread[path.Dir(dir)] && !stampOf(s.root, dir).isDir
	})
}

// nestedRepo is the digest of a folder that git does not look into.
const nestedRepo = 1

// read lists a folder whose stamp is new, and notes what to ask git if its names are.
func (s *scanner) read(folder watched) {
	abs := fspath.Join(s.repo.Root, folder.path)
	entries, _ := os.ReadDir(abs) // git too passes over what it cannot read.
	before := folder.digest
	folder.digest, folder.entries = digest(""), len(entries)
	for _, entry := range entries {
		folder.digest += digest(entry.Name()) * (uint64(entry.Type()) + 1)
	}
	if folder.path != "." && slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == ".git" }) && git.Open(abs) != nil {
		folder.digest, entries = nestedRepo, nil
	}
	s.new.folders = append(s.new.folders, folder)
	if folder.digest == before {
		return
	}
	s.rulesChanged = s.rulesChanged || before != 0 && (before == nestedRepo) != (folder.digest == nestedRepo)
	s.reread[folder.path] = true
	if before == 0 && folder.digest == nestedRepo {
		s.ask = append(s.ask, folder.path)
	}
	for _, entry := range entries {
		switch name := path.Join(folder.path, entry.Name()); {
		case entry.Name() == ".git":
		case entry.IsDir() && !s.known[name]:
			s.pending = append(s.pending, name)
		case !entry.IsDir():
			if s.ask = append(s.ask, name); entry.Name() == ".gitignore" && !slices.ContainsFunc(s.new.rules, func(rule watched) bool { return rule.path == name }) {
				s.new.rules = append(s.new.rules, s.watchRule(name))
				s.rulesChanged = s.rulesChanged || before != 0
			}
		}
	}
}

// explore reads new folders level by level, so that it never enters an ignored one.
func (s *scanner) explore() error {
	for len(s.pending) > 0 {
		level := s.pending
		s.pending = nil
		names, err := s.repo.Ignored(s.ctx, level)
		if err != nil {
			return err
		}
		s.ignored = append(s.ignored, names...)
		ignored := text.Set(names)
		for _, dir := range level {
			if !ignored[dir] && s.ctx.Err() == nil {
				s.read(watched{path: dir, stamp: stampOf(s.root, dir)})
			}
		}
	}
	s.new.ignored = listOf(s.ignored)
	return context.Cause(s.ctx)
}

// list asks git about everything, or about what has changed.
func (s *scanner) list(everything bool) error {
	args := []string{"--literal-pathspecs", "ls-files", "--others", "--exclude-standard", "-z", "--"}
	var names []string
	if !everything {
		args = append(args, s.ask...)
		names = slices.DeleteFunc(s.old.untracked.names(), func(name string) bool {
			dir := path.Dir(name) // Of a nested repository, "name/", that is itself.
			return s.gone[dir] || s.reread[dir]
		})
	}
	if everything || len(s.ask) > 0 {
		out, err := s.repo.Run(s.ctx, s.repo.Root, args...)
		if err != nil {
			return err
		}
		names = append(names, list(out).names()...)
	}
	slices.Sort(names)
	s.new.untracked = listOf(slices.Compact(names))
	if s.old != nil && s.old.index == s.new.index {
		s.new.staged = s.old.staged
		return nil
	}
	staged, err := s.repo.Inspect(s.ctx, s.repo.Root, "diff", "--cached", "--name-only", "--diff-filter=A", "--find-renames", "--ita-visible-in-index", "--no-relative", "-z")
	s.new.staged = list(staged)
	return err
}

// digest is never 0, which stands for a folder that has not been read.
func digest(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // A hash cannot fail.
	return cmp.Or(hash.Sum64(), 2)
}
