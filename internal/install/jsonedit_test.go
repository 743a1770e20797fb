package install

import (
	"testing"

	"github.com/gustlock/gustlock/internal/copilot"
)

func flagEdit() *jsonEdit {
	return &jsonEdit{Path: []string{"enabledFeatureFlags", "EXTENSIONS"}, Value: "true"}
}

func FuzzEditIsUndone(f *testing.F) {
	for _, seed := range []string{
		"{}", "{\n}\n", "\uFEFF{\r\n\t\"a\": 1,\r\n}\r\n", "// mine\n{ /* x */ \"a\": [1] // y\n} // end",
		`{"enabledFeatureFlags": {}}`, `{"enabledFeatureFlags": {"A": true, "EXTENSIONS": false}}`,
		`{"enabledFeatureFlags": 1, "enabledFeatureFlags": {/**/}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, before string) {
		edit := flagEdit()
		if _, err := copilot.ParseSettings([]byte(before)); err != nil {
			return
		}
		during, err := edit.apply([]byte(before))
		if err != nil {
			return
		}
		if settings, err := copilot.ParseSettings(during); err != nil || !settings.ExtensionsFlagged() {
			t.Fatalf("extensions are not on in %q: %v", during, err)
		}
		if after, err := edit.undo(during); err != nil || string(after) != before {
			t.Errorf("got back %q, %v", after, err)
		}
	})
}

func TestUndoKeepsLaterChanges(t *testing.T) {
	for later, want := range map[string]string{
		`{"a": 1, "enabledFeatureFlags": {"EXTENSIONS": true}}`:      `{"a": 1}`,
		`{"enabledFeatureFlags": {"EXTENSIONS": true,"B": true}}`:    `{"enabledFeatureFlags": {"B": true}}`,
		`{"enabledFeatureFlags": {"EXTENSIONS": false}}`:             `{"enabledFeatureFlags": {"EXTENSIONS": false}}`,
		`{/*why*/"enabledFeatureFlags": {"EXTENSIONS": true},"a":1}`: `{/*why*/"a":1}`,
	} {
		edit := flagEdit()
		edit.Added = 2
		if got, err := edit.undo([]byte(later)); err != nil || string(got) != want {
			t.Errorf("undoing in %s gives %s, %v; want %s", later, got, err, want)
		}
	}
}
