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
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/sessionlog"
)

// job is a log with something new in it.
type job struct {
	sessionlog.Log
	*bookmark // nil until the log has been read once, since there may be very many
	damaged   int
	lineage   lineage // only of a log that is read from its start
}

// bookmark is where the reading of a log goes on. It is stored as JSON.
type bookmark struct {
	Cursor sessionlog.Cursor `json:"cursor"`
	transcript
	Spoke bool `json:"spoke,omitempty"`
}

func (j *job) restore(saved string) {
	if json.Unmarshal([]byte(saved), &j.bookmark) != nil {
		j.bookmark = nil // Reading a log again is always safe.
	}
}

func (j *job) unread() int64 {
	if j.bookmark == nil {
		return j.Size
	}
	return max(j.Size-j.Cursor.Offset, 0)
}

// part is some entries of a log, and the place after them.
type part struct {
	session        string
	entries        []entry
	bytes          int64
	size, modified int64 // zero until the last part
	damaged        int
	silent         bool
	bookmark       string
	project        string
	time           int64
}

// scan turns logs into parts, while the store writes the earlier ones.
type scan struct {
	home       copilot.Home
	admissions func(Place) Admission
	keptOut    lineages
	report     *Report
	leftSome   bool // not every log was read, so the next catch-up must look again
}

// admissions remembers the answers of [Store.Admit], each of which reads config files.
func (s *Store) admissions() func(Place) Admission {
	answers := map[Place]Admission{}
	return func(place Place) Admission {
		place.Branch = ""
		admission, known := answers[place]
		if !known && s.Admit != nil {
			admission = s.Admit(place)
			answers[place] = admission
		}
		return admission
	}
}

func (s *scan) run(ctx context.Context, jobs []job, send func(part)) {
	// What a fork has copied belongs to the session that was first.
	for i := range jobs {
		if jobs[i].bookmark == nil || jobs[i].Cursor.Offset == 0 {
			jobs[i].lineage = lineageOf(jobs[i].Log)
		}
	}
	slices.SortFunc(jobs, func(a, b job) int {
		return cmp.Or(cmp.Compare(a.lineage.started, b.lineage.started), cmp.Compare(a.Session, b.Session))
	})
	for i := 0; i < len(jobs) && ctx.Err() == nil; i++ {
		j := jobs[i] // A copy, so that its bookmark is freed.
		j.bookmark = cmp.Or(j.bookmark, new(bookmark))
		admission, err := Excluded, error(nil)
		if !s.keptOut.mayHaveBeenCopiedBy(j.lineage) {
			admission, err = s.read(ctx, &j, send)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			err = nil
		case admission == Excluded:
			s.keptOut.add(j.lineage)
			err = capture.KeepOut(s.home, j.Session)
		case admission == Paused:
			s.report.Paused++
		}
		if err != nil {
			s.report.Unreadable = append(s.report.Unreadable, err)
		}
		s.leftSome = s.leftSome || err != nil || admission != Admitted
	}
}

func (s *scan) read(ctx context.Context, j *job, send func(part)) (Admission, error) {
	const partSize = 128 << 10
	reader, err := sessionlog.Open(j.Path(), j.Cursor)
	if err != nil {
		return Admitted, err
	}
	if reader.Cursor().Offset < j.Cursor.Offset {
		j.Counted = j.Time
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
		if admission := s.admissions(j.Place); admission != Admitted {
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
	saved, _ := json.Marshal(j.bookmark) // Only a figure that is no number cannot be encoded, and then the log is read again.
	p.bookmark = string(saved)
	return p
}

// workspace is the place of a log whose first event is lost, from the file beside it.
func workspace(log sessionlog.Log) Place {
	var file struct {
		Dir    string `yaml:"cwd"`
		Root   string `yaml:"git_root"`
		Branch string `yaml:"branch"`
	}
	content, _ := os.ReadFile(filepath.Join(filepath.Dir(log.Path()), "workspace.yaml"))
	_ = yaml.Unmarshal(content, &file) // Without it, the place stays unknown.
	return placeIn(file.Root, file.Dir, file.Branch)
}
