package history

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/sessionlog"
)

// job is a log with something new in it.
type job struct {
	sessionlog.Log
	progress
	damaged int
	origin  string // the id of its first event, which a fork shares
	started time.Time
}

// progress is stored as JSON.
type progress struct {
	Cursor sessionlog.Cursor `json:"cursor"`
	transcript
	Spoke bool `json:"spoke,omitempty"`
}

func (j *job) restore(saved string) {
	if json.Unmarshal([]byte(saved), &j.progress) != nil {
		j.progress = progress{} // Reading a log again is always safe.
	}
}

func (j *job) unread() int64 { return max(j.Size-j.Cursor.Offset, 0) }

// part is some entries of a log, and the place after them.
type part struct {
	session        string
	entries        []entry
	bytes          int64
	size, modified int64 // zero until the last part
	damaged        int
	silent         bool
	progress       string
	project        string
	time           int64
}

// scan turns logs into parts. It does not touch the database.
type scan struct {
	*Store
	report         *Report
	admissions     admissions
	keptOutOrigins func() map[string]bool
}

func (s *Store) newScan(keptOut []sessionlog.Log, report *Report) *scan {
	return &scan{s, report, admissions{}, sync.OnceValue(func() map[string]bool {
		origins := map[string]bool{}
		for _, log := range keptOut {
			origin, _ := originOf(log)
			origins[origin] = true
		}
		return origins
	})}
}

// admissions remembers the answers of [Store.Admit], each of which reads config files.
type admissions map[Place]Admission

func (a admissions) of(s *Store, place Place) Admission {
	place.Branch = ""
	admission, known := a[place]
	if !known && s.Admit != nil {
		admission = s.Admit(place)
		a[place] = admission
	}
	return admission
}

func originOf(log sessionlog.Log) (id string, started time.Time) {
	reader, err := sessionlog.Open(log.Path, sessionlog.Cursor{})
	if err != nil {
		return "", started
	}
	defer func() { _ = reader.Close() }() // The reading proper reports what is wrong.
	first, _ := reader.Next()
	if first.IsUnique() {
		id = stored(first.ID)
	}
	return id, first.Time
}

func (s *scan) run(ctx context.Context, jobs []job, send func(part)) {
	// What a fork has copied belongs to the session that was first.
	for i := range jobs {
		if jobs[i].Cursor.Offset == 0 {
			jobs[i].origin, jobs[i].started = originOf(jobs[i].Log)
		}
	}
	slices.SortFunc(jobs, func(a, b job) int { return cmp.Or(a.started.Compare(b.started), cmp.Compare(a.Session, b.Session)) })
	for i := 0; i < len(jobs) && ctx.Err() == nil; i++ {
		j := jobs[i] // A copy, so that its transcript is freed.
		admission, err := Excluded, error(nil)
		if j.origin == "" || !s.keptOutOrigins()[j.origin] {
			admission, err = s.read(ctx, &j, send)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			err = nil
		case admission == Excluded:
			err = capture.KeepOut(s.home, j.Session)
			if j.origin != "" {
				s.keptOutOrigins()[j.origin] = true
			}
		case admission == Paused:
			s.report.Paused++
		}
		if err != nil {
			s.report.Unreadable = append(s.report.Unreadable, err)
		}
	}
}

func (s *scan) read(ctx context.Context, j *job, send func(part)) (Admission, error) {
	const partSize = 128 << 10
	reader, err := sessionlog.Open(j.Path, j.Cursor)
	if err != nil {
		return Admitted, err
	}
	j.Cursor, j.Time = reader.Cursor(), cmp.Or(j.Time, j.Modified.UnixMilli())
	var entries []entry
	size, events, busy := 0, 0, false
	for event, ok := reader.Next(); ok && ctx.Err() == nil; event, ok = reader.Next() {
		e, adds := j.read(event)
		if events++; j.Place.Dir == "" && events == 1 {
			j.Place = workspace(j.Log)
			e.place = j.Place
		}
		// A session that was opened and left has only events about itself.
		busy = busy || !slices.ContainsFunc([]string{"session.", "hook.", "system.", "tool.", "mcp."}, func(kind string) bool { return strings.HasPrefix(event.Type, kind) })
		if admission := s.admissions.of(s.Store, j.Place); admission != Admitted {
			return admission, reader.Close()
		}
		if adds {
			e.key = event.Key(j.Session)
			entries, size = append(entries, e), size+e.size()
			j.Spoke = j.Spoke || len(e.messages) > 0
		}
		if size > partSize && reader.Settled() {
			send(j.cut(entries, reader.Cursor()))
			entries, size = nil, 0
		}
	}
	last := j.cut(entries, reader.Cursor())
	if err := reader.Close(); err != nil || ctx.Err() != nil {
		return Admitted, err
	}
	last.size, last.modified = j.Size, j.Modified.UnixNano()
	if j.unread() > 0 && time.Since(j.Modified) > time.Minute { // Nobody is finishing that last line.
		last.damaged++
	}
	s.report.Damaged += max(last.damaged-j.damaged, 0)
	if last.silent = !j.Spoke && (busy || last.damaged > 0); last.silent {
		s.report.Silent++
	}
	send(last)
	return Admitted, nil
}

func (e entry) size() int {
	size := 300
	for _, m := range e.messages {
		size += len(m.text) + len(m.grams)
	}
	for _, a := range e.actions {
		size += len(a.text)
	}
	return size
}

func (j *job) cut(entries []entry, at sessionlog.Cursor) part {
	p := part{session: j.Session, entries: entries, bytes: at.Offset - j.Cursor.Offset, damaged: at.Damaged, project: j.Place.Project, time: j.Time}
	j.Cursor = at
	saved, _ := json.Marshal(j.progress) // Only a figure that is no number cannot be encoded, and then the log is read again.
	p.progress = string(saved)
	return p
}

// workspace is the place of a log whose first event is lost, from the file beside it.
func workspace(log sessionlog.Log) Place {
	var file struct {
		Dir    string `yaml:"cwd"`
		Root   string `yaml:"git_root"`
		Branch string `yaml:"branch"`
	}
	content, _ := os.ReadFile(filepath.Join(filepath.Dir(log.Path), "workspace.yaml"))
	_ = yaml.Unmarshal(content, &file) // Without it, the place stays unknown.
	return placeIn(file.Root, file.Dir, file.Branch)
}
