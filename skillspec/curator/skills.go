package curator

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/parallel"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
)

// skill is a folder on one of the shelves. Its name is the folder's.
type skill struct {
	name, rel, dir string
	isArchived     bool
	isLink         bool
	read           func() *skillspec.Skill // nil if the folder has no SKILL.md
	survey         func() survey
	digest         func() string
	hasNamesake    bool
}

func newSkill(root skillspec.Root, shelf string, e fs.DirEntry) *skill {
	s := &skill{name: e.Name(), rel: shelf + "/" + e.Name(), isArchived: strings.HasSuffix(shelf, archiveName), isLink: e.Type()&fs.ModeSymlink != 0}
	s.dir = root.Path(s.rel)
	s.read = sync.OnceValue(func() *skillspec.Skill {
		file, ok := skillspec.Read(s.dir + "/" + skillspec.FileName)
		if !ok && !fspath.Exists(file.Path) {
			return nil
		}
		return file
	})
	s.survey = sync.OnceValue(func() survey { return surveyFolder(s.dir) })
	s.digest = sync.OnceValue(func() string { return treeDigest(s.dir, nil) })
	return s
}

// inventory is the skills by name. Of namesakes it has the first on the shelves.
type inventory struct {
	byName  map[string]*skill
	bundled map[string]bool
}

func (l Layout) inventory() (inventory, error) {
	all := inventory{byName: map[string]*skill{}}
	for _, shelf := range l.shelves() {
		entries, err := os.ReadDir(l.Root.Path(shelf))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return all, err
		}
		for _, e := range entries {
			switch first := all.byName[e.Name()]; {
			case strings.HasPrefix(e.Name(), "."):
			case first != nil && first.read() != nil:
				first.hasNamesake = true
			case !e.Type().IsRegular():
				all.byName[e.Name()] = newSkill(l.Root, shelf, e)
			}
		}
	}
	manifest, err := os.ReadFile(l.Root.Path(skillspec.ManifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	} else if slices.Contains(manifest, 0) {
		err = fmt.Errorf("%s is not UTF-8 text, so it cannot tell which skills are bundled", l.Root.Path(skillspec.ManifestFile))
	}
	all.bundled = text.Set(skillspec.ManifestNames(string(manifest)))
	return all, err
}

// sorted reads them all.
func (all inventory) sorted() []*skill {
	skills := slices.SortedFunc(maps.Values(all.byName), func(a, b *skill) int { return strings.Compare(a.name, b.name) })
	parallel.Each(len(skills), func(i int) {
		if file := skills[i].read(); file != nil && file.IsAgentMade() && !skills[i].isArchived {
			skills[i].survey()
		}
	})
	return slices.DeleteFunc(skills, func(s *skill) bool { return s.read() == nil })
}

func (all inventory) find(name string) (*skill, error) {
	if s := all.byName[name]; s != nil && s.read() != nil {
		return s, nil
	}
	if near, ok := text.Nearest(name, slices.Sorted(maps.Keys(all.byName))); ok && near != name {
		return nil, fmt.Errorf("there is no skill %s; did you mean %s?", text.Quote(name), text.Quote(near))
	}
	return nil, fmt.Errorf("there is no skill %s; curator status lists them", text.Quote(name))
}

// Exemption is why a skill is never moved.
type Exemption string

// The exemptions, each of which completes "it is …".
const (
	NotExempt  Exemption = ""
	Unparsed   Exemption = "unparsable"
	HumanMade  Exemption = "not agent-made"
	Bundled    Exemption = "bundled"
	Pinned     Exemption = "pinned"
	LinkedFrom Exemption = "a link" // which would lead nowhere from the archive
	Host       Exemption = "the folder of a human's skill too"
	Namesake   Exemption = "not the only one of its name" // so that the usage file cannot tell them apart
)

func (r *run) exemption(s *skill) Exemption {
	switch file := s.read(); {
	case file == nil || !file.IsParsed():
		return Unparsed
	case !file.IsAgentMade():
		return HumanMade
	case r.skills.bundled[s.name]:
		return Bundled
	case r.usage != nil && r.usage.peek(s.name).Pinned:
		return Pinned
	case s.isLink:
		return LinkedFrom
	case s.survey().holdsHumans:
		return Host
	case s.hasNamesake:
		return Namesake
	}
	return NotExempt
}

// entry is a skill's entry as it would be after a move by hand has been noticed: the disk is right.
func (r *run) entry(s *skill) entry {
	e := r.usage.peek(s.name)
	if s.isArchived {
		e.State = Archived
	} else if e.State == Archived {
		e.State, e.ArchivedAt, e.ActiveSince = Active, time.Time{}, r.now
	}
	return e
}

// update returns that entry to be changed.
func (r *run) update(s *skill) *entry {
	e := r.usage.of(s.name)
	*e = r.entry(s)
	return e
}
