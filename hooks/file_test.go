package hooks_test

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gustlock/gustlock/extensions"
	"github.com/gustlock/gustlock/hooks"
)

func TestReadyFileIsWhatInstallWrites(t *testing.T) {
	ready, err := os.ReadFile(hooks.FileName)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(hooks.RepoFile(extensions.All())), string(ready)); diff != "" {
		t.Errorf("hooks/gustlock.json differs from what gustlock install --repo writes (-want +got):\n%s", diff)
	}
}
