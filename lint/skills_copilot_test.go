package lint

import (
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/skillspec"
)

// madeUpSkill puts a skill together of pieces that YAML has a meaning for.
func madeUpSkill(random *rand.Rand, name string) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	rarely := func(usual string, others ...string) string {
		if random.IntN(12) > 0 {
			return usual
		}
		return pick(others...)
	}
	prose := func() string {
		var b strings.Builder
		for range 1 + random.IntN(4) {
			b.WriteString(rarely("", "\n  ", "\n", "\t", "\n\n  ", "\n\t", "\u00a0", "\u2028", "\x01", "\xe9") + pick("sorts", "bills ", "it. ", "漢", "😀", "1", "0", "e3", "true", "null", " ", ".",
				pick(":", ": ", " #", "#", `"`, "'", `\`, `\n`, `\/`, `\u00e9`, "`", "@", "*", "&", "!", "%", "[", "]", "{", "}", ",", "- ", "-", "? ", "?", "|", ">", "<", "~", "---", "_", "0x", "+")))
		}
		return b.String()
	}
	value := func() string {
		long := strings.Repeat(pick("a", "漢", "😀"), 509+512*random.IntN(2)+random.IntN(6))
		return pick(prose(), prose(), prose(), "Sorts "+prose(), `"`+prose()+`"`, "'"+prose()+"'", pick("|", ">", "|-", ">+", "|2")+"\n  "+prose(),
			rarely("Sorts bills.", long, "["+prose()+"]", "{"+prose()+"}", "\n  - "+prose(), ""))
	}
	lines := []string{"description" + rarely(": ", ":", " : ", ":\t") + value()}
	if random.IntN(10) > 0 {
		lines = append(lines, "name: "+rarely(name, name+prose(), prose()+name, `"`+name+prose()+`"`, name+strings.Repeat("x", 56+random.IntN(8))))
	}
	for range random.IntN(2) {
		lines = append(lines, rarely("", " ", "\t", "# ")+pick("allowed-tools", "argument-hint", "user-invocable", "disable-model-invocation", "license", "metadata", "description")+": "+
			pick(value(), "true", "False", "yes", "[a, b]", "", "\n  a: 1\n  "+pick("a", "b")+": 2"))
	}
	random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	text := rarely("", "\uFEFF", "\n", " ", "# T\n") + rarely("---", "--- ", "----", "---yaml") + "\n" + strings.Join(lines, "\n") + "\n" + rarely("---", "---\t", "...", "", " ---") + "\n" + rarely("Body\n", "")
	return strings.ReplaceAll(text, "\n", rarely("\n", "\r\n", "\r\n", "\r"))
}

// listedSkills returns the description of each skill that the real CLI loads, by its folder's name.
func listedSkills(t *testing.T, h *testrepo.Home) map[string]string {
	t.Helper()
	out, err := copilottest.Session{Home: h}.Command(copilottest.Path(t), "http://127.0.0.1:9", "skill", "list", "--json").Output()
	if err != nil {
		t.Fatal(err)
	}
	listed := map[string]string{}
	for _, skill := range gjson.ParseBytes(out).Array() {
		listed[path.Base(strings.TrimSuffix(skill.Get("path").Str, "/"+skillspec.FileName))] = skill.Get("description").Str
	}
	return listed
}

func TestOurVerdictOnSkillsIsCopilots(t *testing.T) {
	t.Parallel()
	random, project := rand.New(rand.NewPCG(1, 7)), files{}
	for i := range 1500 {
		name := fmt.Sprintf("s%04d", i)
		project[".github/skills/"+name+"/SKILL.md"] = madeUpSkill(random, name)
	}
	h := project.write(t)
	compare := func() (loaded int) {
		listed := listedSkills(t, h)
		for name := range project {
			skill, _ := skillspec.Read(h.Path(name))
			loads := CheckSkill(skill)
			description, isListed := listed[skill.Folder()]
			ours := skill.Root.Get("description")
			switch said := words(skill.Findings); {
			case loads != isListed || loads == strings.Contains(said, skillDropped):
				t.Errorf("Copilot lists it: %v\n%.300q\n%s", isListed, skill.Content, said)
			case loads && ours != nil && strings.TrimSpace(ours.Text()) != strings.TrimSpace(description) && !strings.Contains(said, "not UTF-8"):
				t.Errorf("Copilot reads %.100q, and we %.100q, in\n%.300q", description, ours.Text(), skill.Content)
			case loads:
				loaded++
			}
		}
		return loaded
	}
	before := compare()
	for range 3 {
		if _, err := report.Fix(Run(Target{Root: h.App}).Findings, h.App); err != nil {
			t.Fatal(err)
		}
	}
	if after := compare(); before < len(project)/5 || after < before+len(project)/20 || after > len(project)*9/10 {
		t.Errorf("of %d skills %d load, and after the fixes %d: too one-sided to prove much", len(project), before, after)
	}
}

func TestTheBudgetIsCopilots(t *testing.T) {
	t.Parallel()
	random, project := rand.New(rand.NewPCG(2, 2)), files{".github/copilot/settings.json": `{"skillDirectories": ["more"]}`}
	for i := range 100 {
		description := strings.Repeat([]string{"漢", "a<b> & ", `it''s "x" `, "😀 "}[i%4], 1+random.IntN(16))
		project[fmt.Sprintf("%s/s%d/SKILL.md", []string{".github/skills", ".claude/skills", "more"}[i%3], i)] = fmt.Sprintf("---\nname: s%d\ndescription: '%s'\ndisable-model-invocation: %v\n---\n", i, description, i%10 == 0)
	}
	h := project.write(t)
	model := copilottest.NewModel()
	server := httptest.NewServer(model)
	defer server.Close()
	if out, err := (copilottest.Session{Home: h, Env: []string{"COPILOT_ALLOW_ALL=true"}}).Command(copilottest.Path(t), server.URL, "-p", "go").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	found := Run(Target{Root: h.App}).Findings
	at := slices.IndexFunc(found, func(f *report.Finding) bool { return f.Rule == skillBudget.ID })
	if at < 0 {
		t.Fatal("all skills fit")
	}
	_, late, _ := strings.Cut(strings.ReplaceAll(found[at].Message, `"`, ""), "characters: ")
	if !model.Heard("(invoke by name): " + late) {
		t.Errorf("these are not the ones that the model got by name alone: %s", late)
	}
}
