package skillspec

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/parallel"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

// Shelved is a skill in a dojo.
type Shelved struct {
	*Skill
	Shelf    string        // SkillsDir or OptionalDir
	Entries  []fs.DirEntry // of its folder
	Readable bool
}

// IsParsed reports frontmatter that has keys.
func (s *Skill) IsParsed() bool { return len(s.Root.Members()) > 0 }

// IsAgentMade reports a parsed "created_by: agent".
func (s *Skill) IsAgentMade() bool { return s.value("created_by") == "agent" }

// value is the text under a key, without the line break that ends a YAML block.
func (s *Skill) value(key string) string { return strings.TrimSpace(s.Root.Get(key).Str()) }

// ShelfOf is the folder in which the skills of a tier belong.
func ShelfOf(tier string) string {
	if tier == "optional" {
		return OptionalDir
	}
	return SkillsDir
}

// Collection is the live skills of a dojo.
type Collection struct {
	Root     Root
	Skills   []*Shelved     // by shelf, then by folder
	Problems []*report.File // folders that cannot be read or hold no skill
}

// Load reads the skills as Copilot would find them, so none in a dot folder such as .archive.
// It hands each to visit, unless that is nil, from several goroutines.
func (r Root) Load(visit func(*Shelved)) *Collection {
	all := &Collection{Root: r}
	for _, shelf := range []string{SkillsDir, OptionalDir} {
		if dir := r.Path(shelf); fspath.Exists(dir) {
			all.add(search{shelf, visit, new(sync.Map)}.folder(dir, nil))
		}
	}
	return all
}

func (c *Collection) add(other Collection) {
	c.Skills, c.Problems = append(c.Skills, other.Skills...), append(c.Problems, other.Problems...)
}

func (c *Collection) problem(path string) *report.File {
	c.Problems = append(c.Problems, &report.File{Path: path})
	return c.Problems[len(c.Problems)-1]
}

type search struct {
	shelf   string
	visit   func(*Shelved)
	entered *sync.Map // real paths, since links can lead to one folder in very many ways
}

// folder searches dir, which lies in the folders with the real paths above; a shelf has none.
func (s search) folder(dir string, above []string) (found Collection) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		found.problem(dir).ReportUnreadable(err).Hint("mend or remove it")
		return found
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == FileName }) {
		if above != nil {
			skill, ok := Read(dir + "/" + FileName)
			found.Skills = []*Shelved{{skill, s.shelf, entries, ok}}
			if s.visit != nil {
				s.visit(found.Skills[0])
			}
			return found
		}
		found.problem(dir+"/"+FileName).Report(noSkill, "this file makes the whole folder one skill").
			So("Copilot never sees the skills below it.").Hint("move it into a folder of its own")
	}
	target := fspath.Real(dir)
	if slices.ContainsFunc(above, func(outer string) bool { return fspath.Within(outer, target) }) {
		found.problem(dir).Report(report.Unreadable, "this link leads in a circle").So("What is below it is not checked again.").Hint("remove the link")
		return found
	}
	if _, again := s.entered.LoadOrStore(target, true); again {
		return found
	}
	below, route := make([]Collection, len(entries)), append(slices.Clone(above), target)
	parallel.Each(len(entries), func(i int) {
		e, path := entries[i], dir+"/"+entries[i].Name()
		switch {
		case isIncidental(e.Name()):
		case e.IsDir() || e.Type()&fs.ModeSymlink != 0 && !isFile(path):
			below[i] = s.folder(path, route)
		case e.Name() != FileName && strings.EqualFold(e.Name(), FileName):
			below[i].problem(path).Report(noSkill, "this file is not called %s", FileName).So("Copilot never sees it.").Hint("rename it")
		}
	})
	for _, one := range below {
		found.add(one)
	}
	return found
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// isIncidental reports a name that is hidden, or that tools leave behind.
func isIncidental(name string) bool {
	return name[0] == '.' || text.Words("__pycache__ node_modules").Has(name)
}
