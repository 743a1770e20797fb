package curator

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/text"
)

// State is where a skill is in its life.
type State string

// The states.
const (
	Active    State = "active"
	Stale     State = "stale"
	Archived  State = "archived"
	Candidate State = "candidate" // only ever set by hand
)

// entry is one skill in the usage file. A zero time is null.
type entry struct {
	Uses, Lessons        int
	LastUsed, LastLesson time.Time
	Pinned               bool
	State                State
	ArchivedAt           time.Time
	ActiveSince          time.Time // when it was first seen unused, restored or promoted
	LastInvoked          time.Time // the latest use that came from Copilot's logs
}

// field ties a key to its place in an entry. Those of our own are written only once they are set.
type field struct {
	key    string
	value  any
	isOurs bool
}

func (e *entry) fields() []field {
	return []field{
		{"uses", &e.Uses, false}, {"last_used", &e.LastUsed, false}, {"lessons_logged", &e.Lessons, false}, {"last_lesson_at", &e.LastLesson, false},
		{"pinned", &e.Pinned, false}, {"state", &e.State, false}, {"archived_at", &e.ArchivedAt, false},
		{"active_since", &e.ActiveSince, true}, {"last_invoked", &e.LastInvoked, true},
	}
}

func (f field) decode(from gjson.Result) error {
	if from.Type == gjson.Null {
		return nil
	}
	ok, want := false, ""
	switch to := f.value.(type) {
	case *int:
		*to, want = int(from.Int()), "a whole number"
		ok = from.Type == gjson.Number && from.Num == float64(*to) && *to >= 0
	case *bool:
		*to, ok, want = from.Bool(), from.IsBool(), "true or false"
	case *State:
		*to, ok, want = State(from.Str), text.Words("active stale archived candidate").Has(from.Str), "active, stale, archived or candidate"
	case *time.Time:
		parsed, err := time.Parse(time.RFC3339, from.Str)
		*to, ok, want = parsed.UTC(), err == nil, "a time such as 2026-05-20T09:00:00Z"
	}
	if !ok {
		return fmt.Errorf("%q must be %s, not %s", f.key, want, text.Clip(from.Raw, 60))
	}
	return nil
}

func (f field) encode() string {
	if t, ok := f.value.(*time.Time); ok && t.IsZero() {
		return "null"
	} else if ok {
		return `"` + timestamp(*t) + `"`
	}
	encoded, _ := json.Marshal(f.value) // Numbers, booleans and strings always encode.
	return string(encoded)
}

// object is JSON as it was written, so that unknown keys and their order survive.
type object [][2]string // the key, decoded, and the value, raw

func objectOf(value gjson.Result) object {
	var o object
	value.ForEach(func(key, value gjson.Result) bool {
		o = append(o, [2]string{key.Str, value.Raw})
		return true
	})
	return o
}

func (o *object) set(key, raw string) {
	for i := range slices.Backward(*o) { // Of duplicates, the last counts.
		if (*o)[i][0] == key {
			(*o)[i][1] = raw
			return
		}
	}
	*o = append(*o, [2]string{key, raw})
}

func (o object) String() string {
	members := make([]string, len(o))
	for i, member := range o {
		key, _ := json.Marshal(member[0]) // Strings always encode.
		members[i] = string(key) + ":" + member[1]
	}
	return "{" + strings.Join(members, ",") + "}"
}

// usage is .dojo/skill-usage.json.
type usage struct {
	exists  bool
	lastRun time.Time
	entries map[string]*entry

	// As it was read.
	root, skills object
	lastRunWas   time.Time
	were         map[string]entry
}

const emptyUsage = `{"version":1,"generated_at":null,"skills":{}}`

func loadUsage(path string) (*usage, error) {
	content, err := os.ReadFile(path)
	exists := !errors.Is(err, fs.ErrNotExist)
	if !exists {
		content, err = []byte(emptyUsage), nil
	}
	u := &usage{exists: exists, entries: map[string]*entry{}, were: map[string]entry{}}
	if err == nil {
		err = u.decode(strings.TrimPrefix(string(content), jsontext.BOM))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w. Nothing was changed; mend it, use curator rollback, or delete it to start counting anew", path, err)
	}
	return u, nil
}

func (u *usage) decode(content string) error {
	members, err := jsontext.Parse(content)
	if err != nil {
		return err
	}
	skills := members.Get("skills")
	if version := members.Get("version"); version.Exists() && version.Raw != "1" {
		return fmt.Errorf("it has version %s, and this curator knows only 1", text.Clip(version.Raw, 20))
	}
	if !skills.IsObject() {
		return errors.New(`"skills" is not an object`)
	}
	if err := (field{key: "last_run_at", value: &u.lastRun}).decode(members.Get("last_run_at")); err != nil {
		return err
	}
	u.root, u.skills, u.lastRunWas = objectOf(gjson.Parse(content)), objectOf(skills), u.lastRun
	for _, member := range u.skills {
		e, stored := &entry{State: Active}, gjson.Parse(member[1])
		if !stored.IsObject() {
			return fmt.Errorf("the skill %s is not an object", text.Quote(member[0]))
		}
		values := jsontext.Members(stored)
		for _, f := range e.fields() {
			if err := f.decode(values.Get(f.key)); err != nil {
				return fmt.Errorf("for the skill %s, %w", text.Quote(member[0]), err)
			}
		}
		u.entries[member[0]], u.were[member[0]] = e, *e
	}
	return nil
}

// peek returns a skill's entry without making one.
func (u *usage) peek(name string) entry {
	if e := u.entries[name]; e != nil {
		return *e
	}
	return entry{State: Active}
}

// of returns the entry to change.
func (u *usage) of(name string) *entry {
	if u.entries[name] == nil {
		u.entries[name] = &entry{State: Active}
	}
	return u.entries[name]
}

func (u *usage) isChanged() bool {
	return !u.lastRun.Equal(u.lastRunWas) || !maps.EqualFunc(u.entries, u.were, func(now *entry, was entry) bool { return *now == was })
}

// encode rewrites only the values that have changed.
func (u *usage) encode(now time.Time) []byte {
	at := make(map[string]int, len(u.skills))
	for i, member := range u.skills {
		at[member[0]] = i
	}
	for _, name := range slices.Sorted(maps.Keys(u.entries)) {
		e := u.entries[name]
		was, isKnown := u.were[name]
		if !isKnown {
			at[name], u.skills = len(u.skills), append(u.skills, [2]string{name, "{}"})
		} else if *e == was {
			continue
		}
		stored, before := objectOf(gjson.Parse(u.skills[at[name]][1])), was.fields()
		for i, f := range e.fields() {
			if raw := f.encode(); raw != before[i].encode() || !isKnown && !f.isOurs || f.key == "state" {
				stored.set(f.key, raw)
			}
		}
		u.skills[at[name]][1] = stored.String()
	}
	u.root.set("generated_at", field{value: &now}.encode())
	u.root.set("skills", u.skills.String())
	if !u.lastRun.Equal(u.lastRunWas) {
		u.root.set("last_run_at", field{value: &u.lastRun}.encode())
	}
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(u.root.String()+"\n"), "", "  ") // It is made of valid pieces.
	return out.Bytes()
}
