package lint

import "testing"

func TestExtensions(t *testing.T) {
	const code = "import { joinSession } from \"@github/copilot-sdk/extension\";\n"
	check(t, []example{
		{name: "good", files: files{".github/extensions/a/extension.mjs": code, ".github/extensions/b/extension.js": code, ".github/extensions/shared/index.mjs": "export {}"}},
		{name: "index", files: files{".github/extensions/a/index.mjs": code}, want: "error extension-file"},
		{name: "TypeScript", files: files{".github/extensions/a/extension.ts": code}, want: "error extension-file"},
		{name: "loose", files: files{".github/extensions/a.mjs": code}, want: "error extension-file"},
		{name: "too deep", files: files{".github/extensions/a/b/extension.mjs": code}, want: "error extension-file"},
		{name: "misplaced", files: files{".copilot/extensions/a/extension.mjs": code}, want: "warning misplaced"},
		{name: "catalogue", files: files{"extensions/a/extension.mjs": code, "extensions/editor/extension.ts": "export {}"}},
		{name: "broken catalogue", files: files{"extensions/a/main.mjs": code}, want: "error extension-file"},
		{name: "switched off", files: files{"~/.copilot/extensions/a/extension.mjs": code}, want: "warning no-effect"},
		{name: "switched on", files: files{"~/.copilot/extensions/a/extension.mjs": code, "~/.copilot/settings.json": `{"experimental": true}`}},
	})
}
