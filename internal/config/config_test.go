package config_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v5"
	"go.yaml.in/yaml/v4"

	"github.com/gustlock/gustlock/internal/config"
)

var names = config.Names{Policies: []string{"security-shield"}, Rules: []string{"git-clean", "git-discard"}}

const sample = `# Ours.
policies:
  security-shield: on
rules:
  git-discard: ask
paths:
  protected: ["data/**"]
  disposable:
    - "~/scratch"
`

func TestSavedAnyWay(t *testing.T) {
	want := &config.File{
		Path: "f", Policies: map[string]bool{"security-shield": true}, Rules: map[string]string{"git-discard": "ask"},
		Protected: []string{"data/**"}, Disposable: []string{"~/scratch"},
	}
	for name, content := range map[string]string{
		"clean":       sample,
		"BOM, CRLF":   "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"UTF-16":      "\xff\xfe" + strings.Join(strings.Split(sample, ""), "\x00") + "\x00",
		"markers":     "---\n" + sample + "---\n",
		"letter case": strings.NewReplacer(": on", ": True", "ask", "ASK", "rules", "Rules").Replace(sample),
		"quoted":      strings.NewReplacer(": on", `: "on"`, "git-discard", "'git-discard'").Replace(sample),
		"lone value":  strings.Replace(sample, `["data/**"]`, "data/**", 1),
	} {
		if diff := cmp.Diff(want, config.Parse("f", []byte(content), names)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

var mistakes = map[string]string{
	"tests: {command: [make]}":                        "f:1:18: expected a shell command",
	"commands:\n  - match: make deploy":               `f:2:5: a command needs an "id"`,
	"commands:\n  - {id: a, match: b, verdict: pass}": "f:2:32: expected ask or deny",
	"wrappers: [two words]":                           "f:1:12: expected the name of a program",
	"rules:\n  git-discrd: ask":                       `f:2:3: unknown rule "git-discrd"; did you mean "git-discard"?`,
	"rules:\n  git-clean: allow":                      "f:2:14: expected pass, ask or deny",
	"policy: {}":                                      `f:1:1: unknown setting "policy"; did you mean "policies"?`,
	"policies:\n  security-shield: 0":                 "f:2:20: expected on or off",
	"policies: [security-shield]":                     `f:1:11: expected lines of the form "name: value"`,
	"paths:\n  protected: [{a: b}]":                   "f:2:15: expected a path pattern",
	"paths:\n  protected: ['a\\b']":                   "f:2:15: write the pattern",
	"\npaths: [a\nrules: {}":                          "f:2:8: while parsing a flow sequence",
	"rules:\n\tgit-clean: ask":                        "f:2:1: ",
	"paths:\n  protected: ['a[']":                     "f:2:15: the pattern",
	"rules: {}\n---\npaths: {}":                       "f:3:1: a second YAML document",
	"rules:\n  git-clean: ask\n  git-clean: deny":     `f:3:3: rule "git-clean" is set twice`,
}

func TestMistakesHaveAPlace(t *testing.T) {
	for content, want := range mistakes {
		file := config.Parse("f", []byte(content), names)
		if len(file.Problems) != 1 || !strings.HasPrefix(file.Problems[0].String(), want) || !file.TightenOnly {
			t.Errorf("%q gives %v, want %q", content, file.Problems, want)
		}
	}
}

// Editors check a config by the schema, so it must agree with the parser.
func TestSchema(t *testing.T) {
	schema := jsonschema.MustCompile("../../spec/gustlock.schema.json")
	validate := func(content string) error {
		var document any
		if err := yaml.Unmarshal([]byte(content), &document); err != nil {
			return err
		}
		encoded, _ := json.Marshal(document)
		_ = json.NewDecoder(bytes.NewReader(encoded)).Decode(&document)
		return schema.Validate(document)
	}
	if err := validate(sample); err != nil {
		t.Error(err)
	}
	for content, want := range mistakes {
		beyondSchemas := strings.Contains(want, "unknown rule") || strings.Contains(want, ": the pattern") || strings.Contains(want, "second YAML")
		if validate(content) == nil && !beyondSchemas {
			t.Errorf("the schema accepts %q", content)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("a: &a [*a]\nrules: *a")
	f.Fuzz(func(t *testing.T, content string) {
		for _, problem := range config.Parse("f", []byte(content), names).Problems {
			if problem.Line < 1 || problem.Column < 1 {
				t.Errorf("%v has no place", problem)
			}
		}
	})
}
