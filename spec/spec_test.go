package spec

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/document"
)

func TestEverySchemaCompilesAndWantsAMapping(t *testing.T) {
	names, _ := fs.Glob(files, "*.json")
	list, _ := document.ParseYAML("[1]")
	for _, name := range names {
		if got := Named(name).Check(list); len(got) == 0 || !strings.Contains(got[0].Message, "must be a mapping") {
			t.Errorf("%s: %+v", name, got)
		}
	}
	if len(names) < 9 {
		t.Errorf("only %q are embedded", names)
	}
}
