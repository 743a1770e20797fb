package architecture

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/jsregexp"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

// RulesFile is the name of the rules, at the top of a project.
const RulesFile = ".copilot-architecture.json"

// Rules is a project's rules file. Files may be checked against it concurrently.
type Rules struct {
	root     string
	content  string
	list     []*rule
	mistakes []diag.Diagnostic
}

type rule struct {
	number, offset     int // where it is in the file
	from, cannotImport *pattern
	reason             string
}

// Load reads the rules of the project at root. Whatever is wrong with them is in [Rules.Mistakes].
func Load(root string) *Rules {
	content, err := smallfile.Read(fspath.Join(root, RulesFile))
	r := &Rules{root: root, content: strings.TrimPrefix(content, jsontext.BOM)}
	var entries []hujson.Value
	if err == nil {
		entries, err = ruleEntries(r.content)
	}
	if err != nil {
		r.mistakes = []diag.Diagnostic{{Severity: diag.Error, Rule: badRule.ID, File: RulesFile, Message: "no rule applies: " + text.Clip(err.Error(), 200)}}
	}
	for i, entry := range entries {
		one := &rule{number: i + 1, offset: entry.StartOffset}
		if err := one.read(entry); err != nil {
			r.mistakes = append(r.mistakes, r.mistake(one, err))
		} else {
			r.list = append(r.list, one)
		}
	}
	return r
}

func ruleEntries(content string) ([]hujson.Value, error) {
	if strings.HasPrefix(content, "\xFF\xFE") || strings.HasPrefix(content, "\xFE\xFF") {
		return nil, errors.New("it is saved as UTF-16; save it as UTF-8")
	}
	if err := jsontext.CheckDepth(content); err != nil {
		return nil, err
	}
	top, err := hujson.Parse([]byte(content + "\n")) // It wants a line end after a closing comment.
	if err != nil {
		cause := strings.TrimPrefix(err.Error(), "hujson: ")
		if strings.Contains(cause, "invalid literal") && strings.Contains(cause, `\`) {
			cause += "; write each backslash twice"
		}
		return nil, fmt.Errorf("it is not valid JSON: %s", cause)
	}
	if rules := top.Find("/rules"); rules != nil {
		if list, ok := rules.Value.(*hujson.Array); ok {
			return list.Elements, nil
		}
	}
	return nil, errors.New(`it needs a list named "rules"`)
}

func (r *rule) read(entry hujson.Value) (err error) {
	object, ok := entry.Value.(*hujson.Object)
	if !ok {
		return errors.New("it is not an object")
	}
	known := []string{"from", "cannotImport", "reason"}
	fields, hint := map[string]string{}, ""
	for _, member := range object.Members {
		key, _ := stringOf(member.Name)
		if value, ok := stringOf(member.Value); !slices.Contains(known, key) {
			hint = fmt.Sprintf("; it has %s: %s", text.Quote(key), text.Suggest(key, known))
		} else if ok {
			fields[key] = value
		}
	}
	compile := func(key string) (*pattern, error) {
		source, ok := fields[key]
		if !ok {
			return nil, fmt.Errorf("it needs a string named %q%s", key, hint)
		}
		compiled, err := newPattern(source)
		if err != nil {
			return nil, fmt.Errorf("%s is neither a regex nor a glob: %w", text.Quote(source), err)
		}
		return compiled, nil
	}
	r.reason = fields["reason"]
	if r.from, err = compile("from"); err == nil {
		r.cannotImport, err = compile("cannotImport")
	}
	return err
}

func stringOf(value hujson.Value) (string, bool) {
	literal, ok := value.Value.(hujson.Literal)
	if !ok || literal.Kind() != '"' {
		return "", false
	}
	return literal.String(), true
}

// Mistakes names the rules that do not apply. That one is too slow shows only in use.
func (r *Rules) Mistakes() []diag.Diagnostic {
	mistakes := slices.Clone(r.mistakes)
	for _, one := range r.list {
		for _, p := range []*pattern{one.from, one.cannotImport} {
			if p.tooSlow.Load() {
				mistakes = append(mistakes, r.mistake(one, fmt.Errorf("%s: %w", text.Quote(p.source), jsregexp.ErrTooSlow)))
			}
		}
	}
	return mistakes
}

func (r *Rules) mistake(in *rule, cause error) diag.Diagnostic {
	line, column := diag.Position(r.content, in.offset)
	return diag.Diagnostic{
		Severity: diag.Error, Rule: badRule.ID, File: RulesFile, Line: line, Column: column,
		Message: fmt.Sprintf("rule %d is skipped: %v", in.number, cause),
	}
}
