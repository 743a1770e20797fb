package document

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPlainScalarsHaveCopilotsKinds(t *testing.T) {
	for kind, scalars := range map[Kind]string{
		String: "yes no on 017 1_000 2026-01-01 12:30 1.2.3 = << 0x 0xg inf nan 1e999 +-1 tRUE",
		Number: "0 -1 +1 1. .5 1e3 0x1f 0o17 0b11 .inf -.INF .NaN", Bool: "true True FALSE", Null: "~ null Null",
	} {
		for scalar := range strings.FieldsSeq(scalars) {
			if root, err := ParseYAML("x: " + scalar); err != nil || root.Get("x").Kind() != kind {
				t.Errorf("%s is %v, want %v (%v)", scalar, root.Get("x").Kind(), kind, err)
			}
		}
	}
}

func TestOffsetsCountBytesFromTheFilesStart(t *testing.T) {
	content := "\uFEFF--- \r\né: [漢字, here]\r\n---\r\nbody"
	head := ParseFrontmatter(content)
	item := head.Root.Get("é").Items()[1]
	if content[item.Offset:item.End] != "here" || content[head.Body:] != "body" {
		t.Errorf("got %q and %q", content[item.Offset:], content[head.Body:])
	}
}

func TestLaxitiesAreFoundExactly(t *testing.T) {
	content := "\uFEFF// a\r\n{\"x\" /* b */: [\"//no\" /*c*/, /* d */],}\n// e"
	_, laxities, err := ParseJSON(content)
	var got []string
	for _, laxity := range laxities {
		got = append(got, content[laxity.Start:laxity.End])
	}
	if diff := cmp.Diff([]string{"\uFEFF", "// a", "/* b */", "/*c*/", ",", "/* d */", ",", "// e"}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	if _, _, err := ParseJSON("{\n  \"a\": 1\n  \"b\": 2}"); err == nil || err.Offset != 13 {
		t.Errorf("got %+v", err)
	}
}

func within(t *testing.T, n *Node, size int) {
	if n == nil {
		return
	}
	if n.Offset < 0 || n.Offset > size || n.End > size {
		t.Fatalf("%+v lies outside %d bytes", n, size)
	}
	for _, item := range n.Items() {
		within(t, item, size)
	}
	for _, member := range n.Members() {
		within(t, member.Key, size)
		within(t, member.Value, size)
	}
}

func FuzzFrontmatter(f *testing.F) {
	f.Add("name: &a x\nb: [*a, {c: !!int 1}]\nd: |\n  é\xe9\n")
	f.Fuzz(func(t *testing.T, yaml string) {
		content := "---\n" + yaml + "\n---\n"
		head := ParseFrontmatter(content)
		if within(t, head.Root, len(content)); head.Fence != Closed || head.Err != nil && head.Err.Offset > len(content) {
			t.Errorf("%+v", head)
		}
		if _, err := json.Marshal(head.Root.Value()); err != nil {
			t.Error(err)
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add("{\"a\": [1e3, \"\\u00e9\", null,], /* b */ \"c\": true} // d")
	f.Fuzz(func(t *testing.T, content string) {
		root, laxities, err := ParseJSON(content)
		within(t, root, len(content))
		if isStrict := err == nil && len(laxities) == 0; isStrict != json.Valid([]byte(content)) && strings.Count(content, "[")+strings.Count(content, "{") < 1000 {
			t.Errorf("strict: %v (%v %v)", isStrict, laxities, err)
		}
	})
}
