package sessionlog

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func said(text string) string {
	return `{"type":"user.message","data":{"content":"` + text + `"},"id":"` + fmt.Sprintf("%.8s", strings.Fields(text)[0]) + `","timestamp":"2026-05-20T09:00:00.000Z"}`
}

// readAll returns the content of each event after the cursor.
func readAll(t *testing.T, path, content string, from Cursor) ([]string, Cursor) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	reader, err := Open(path, from)
	if err != nil {
		t.Fatal(err)
	}
	var contents []string
	for e, ok := reader.Next(); ok; e, ok = reader.Next() {
		contents = append(contents, e.Data.Get("content").Str)
	}
	cursor := reader.Cursor()
	if err := reader.Close(); err != nil {
		t.Fatal(err)
	}
	return contents, cursor
}

func TestEveryWholeEventIsKept(t *testing.T) {
	a, b, huge := said("a"), said("b"), strings.Repeat("x", 20<<20)
	for name, test := range map[string]struct {
		log     string
		want    []string
		damaged int
	}{
		"clean":                      {a + "\n" + b + "\n", []string{"a", "b"}, 0},
		"BOM, CRLF and blank lines":  {"\uFEFF" + a + "\r\n\r\n" + b + "\r\n", []string{"a", "b"}, 0},
		"no last line break":         {a + "\n" + b, []string{"a", "b"}, 0},
		"still being written":        {a + "\n" + b[:30], []string{"a"}, 0},
		"U+2028":                     {said("a\u2028b") + "\n", []string{"a\u2028b"}, 0},
		"unknown type":               {`{"type":"from.the.future","data":7}` + "\n" + a + "\n", []string{"", "a"}, 0},
		"20 MB":                      {said(huge) + "\n" + b + "\n", []string{huge, "b"}, 0},
		"trailing NULs":              {a + "\n" + strings.Repeat("\x00", 1728), []string{"a"}, 1},
		"NULs straight after":        {a + "\x00\x00", []string{"a"}, 1},
		"NULs, and then a resume":    {a + "\n\x00\x00\x00" + b + "\n", []string{"a", "b"}, 1},
		"NULs within":                {a[:43] + "\x00\x00" + a[43:] + "\n" + b + "\n", []string{"b"}, 1},
		"cut off":                    {a[:30] + "\n" + b + "\n", []string{"b"}, 1},
		"glued to a cut key":         {`{"type":"x","da` + a + "\n" + b + "\n", []string{"a", "b"}, 1},
		"glued within a string":      {`{"type":"x","data":{"content":"abc` + a + "\n", []string{"a"}, 1},
		"glued as a value":           {`{"type":"x","data":` + a + "\n", []string{"a"}, 1},
		"two whole ones on a line":   {a + b + "\n", []string{"a", "b"}, 1},
		"split by raw line breaks":   {said("a\n\n42\n\tz") + "\n" + b + "\n", []string{"a\n\n42\n\tz", "b"}, 1},
		"cut off, and then split":    {a[:30] + "\n" + said("b\nz") + "\n", []string{"b\nz"}, 2},
		"an attachment is no event":  {`{"type":"x","data":{"files":[{"type":"file","path":"p"},{"type":"user.message","data":{}}` + "\n", nil, 1},
		"JSON that is no event":      {"[1]\n" + a + "\n{}\n", []string{"a"}, 2},
		"nested a million deep":      {strings.Repeat(`{"a":`, 1<<20) + "\n" + a + "\n", []string{"a"}, 1},
		"many cut off on one line":   {strings.Repeat(`{"type":"x","da`, 5000) + a + "\n", []string{"a"}, 1},
		"keys in an unusual order":   {`{"ty{"data":{"content":"a"},"type":"user.message"}` + "\n", []string{"a"}, 1},
		"glued, and no line's break": {`{"type":"x","da` + a, []string{"a"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			got, cursor := readAll(t, filepath.Join(t.TempDir(), "log"), test.log, Cursor{})
			if !slices.Equal(got, test.want) || cursor.Damaged != test.damaged {
				t.Errorf("got %.40q with %d damaged, want %.40q with %d", got, cursor.Damaged, test.want, test.damaged)
			}
		})
	}
}

func TestALogThatChangedIsReadAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	_, cursor := readAll(t, path, said("a")+"\n"+said("b")+"\n", Cursor{})
	for log, want := range map[string][]string{
		said("a") + "\n" + said("b") + "\n" + said("c") + "\n": {"c"},
		said("a") + "\n": {"a"},
		said("a") + "\n" + said("x") + "\n" + said("y") + "\n": {"a", "x", "y"},
	} {
		if got, _ := readAll(t, path, log, cursor); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALogThatGrowsByteByByteGivesEachEventOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var log string
		var want, got []string
		for i := range 20 {
			want = append(want, fmt.Sprint(i, " 连接 ", strings.Repeat("z", random.IntN(300))))
			log += said(want[i]) + "\n"
		}
		var cursor Cursor
		for size := 0; size < len(log); {
			size = min(size+1+random.IntN(200), len(log))
			var more []string
			more, cursor = readAll(t, path, log[:size], cursor)
			got = append(got, more...)
		}
		if diff := cmp.Diff(want, got); diff != "" || cursor.Damaged != 0 {
			t.Fatalf("seed %d: %d damaged\n%s", seed, cursor.Damaged, diff)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{`{"type":"x","da`, "\x00\x00", said("a\nb"), `{"type":"x","data":{"content":"\u12`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, damage string) {
		log := said("first") + "\n" + damage + "\n" + said("last") + "\n"
		got, cursor := readAll(t, filepath.Join(t.TempDir(), "log"), log, Cursor{})
		if len(got) < 2 || got[0] != "first" || got[len(got)-1] != "last" || cursor.Offset != int64(len(log)) {
			t.Errorf("got %q, up to %d of %d", got, cursor.Offset, len(log))
		}
	})
}
