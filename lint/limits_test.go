package lint

import (
	"strings"
	"testing"
)

func TestHostileFilesGetAnAnswer(t *testing.T) {
	token := "github" + "_pat_" + "11QHXKTRW0Zq7Xw2Lk9Vb4_Nc6Rt1Yh8Jm3Pd5Sf0Ga2Ue4Kx7Qw1Zr9Tb3Vn5Mc8Hj2Lp6Ds4Fg0YaWeB"
	check(t, []example{
		{name: "a deep script", files: files{".github/hooks/h.json": `{"hooks": {"sessionStart": [{"bash": "` + strings.Repeat("(", 900_000) + `"}]}}`}},
		{name: "many comments", files: files{oneSkill: "---\nname: sort\ndescription: a" + strings.Repeat(" #b", 300_000) + "\n---\n"}, want: "error cut-value"},
		{name: "deep quotes", files: files{oneSkill: skillText("sort") + strings.Repeat(">", 500_000) + " a\n\n[x](gone)"}, want: "warning broken-link"},
		{name: "many links", files: files{oneSkill: skillText("sort") + strings.Repeat("[a](n) ", 100_000)}, want: strings.Repeat(", error broken-link", 200)[2:], says: "not shown"},
		{name: "a script with CRLF, and one that is missing", want: "error hook-script, error hook-script", says: "CRLF", files: files{
			".github/hooks/h.json": `{"hooks": {"preToolUse": [{"bash": "./a.sh"}, {"bash": "\"$COPILOT_HOOK_DIR/no.sh\""}]}}`, "a.sh": "#!/bin/bash\r\n",
		}},
		{"a key that may be another word", files{".github/copilot/settings.json": `{"mode": "plan"}`}, "error misspelt-key", "", files{".github/copilot/settings.json": `{"mode": "plan"}`}},
		{name: "a long alias", files: files{oneSkill: skillText("sort", "a: &a "+strings.Repeat("x", 50_000), "b: ["+strings.Repeat("*a,", 5000)+"]")}, want: "error yaml-syntax"},
	})
	found := Run(Target{Root: files{oneSkill: "---\nname: sort\nuser-invocable: see also my key " + token + "\ndescription: " + token + " #1\n---\n"}.write(t).App}).Findings
	if said := words(found); len(found) != 4 || strings.Contains(said, "11QHXKT") || strings.Contains(said, "Fg0YaWeB") {
		t.Errorf("a piece of the token is in:\n%s", said)
	}
}
