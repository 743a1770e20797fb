package markdown

import (
	"fmt"
	"strings"
	"testing"
)

func TestOutline(t *testing.T) {
	for source, want := range map[string]string{
		"":                                   "",
		"% a\n\n%\n":                         `0"% a" 0"%"`,
		"    code\n\n# A #\nb\r\nc\r\n":      `1"A" 0"b\r\nc"`,
		"A\n---\n\n---\n> ## B\n- c\n  - d":  `2"A" >2"B" >0"c" >0"d"`,
		"```\n# a\n\n```\n<!--\n\n# b\n-->c": "",
		"- a\n\n  ```\n  b\n\n# C\n```\n# d": `>0"a" 1"C"`,
	} {
		const head = "skipped\n"
		blocks, _ := Outline(head+source, len(head))
		var got []string
		for _, b := range blocks {
			got = append(got, fmt.Sprintf("%s%d%q", map[bool]string{true: ">"}[b.Nested], b.Level, b.Text(head+source)))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %s, want %s", source, got, want)
		}
	}
}
