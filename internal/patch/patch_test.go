package patch

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const sample = `*** Begin Patch
*** Add File: a b.txt
+one
+*** Delete File: only text
*** Update File: C:\old.go
*** Move to: new.go
@@ func main() {
 *** Add File: context
-gone
+here
*** End of File
*** Delete File: c
*** End Patch
`

func TestParse(t *testing.T) {
	want := []File{
		{Op: Add, Path: "a b.txt", Added: "one\n*** Delete File: only text\n"},
		{Op: Update, Path: `C:\old.go`, MoveTo: "new.go", Added: "here\n", Removed: "gone\n"},
		{Op: Delete, Path: "c"},
	}
	for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n"), strings.TrimSuffix(sample, "\n*** End Patch\n")} {
		if diff := cmp.Diff(want, Parse(text)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

// Whatever text a patch adds must come back as text, never as a header.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range Parse(text) {
			if file.Path == "" {
				t.Error("a file has no path")
			}
		}
		text = strings.ReplaceAll(text, "\r", "")
		got := Parse("*** Add File: a\n+" + strings.ReplaceAll(text, "\n", "\n+"))
		if diff := cmp.Diff([]File{{Path: "a", Added: text + "\n"}}, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}
