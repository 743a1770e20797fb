package lint

import (
	"iter"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/spec"
)

var (
	noFrontmatter = &report.Rule{
		ID: "frontmatter", Severity: diag.Error, Summary: "the frontmatter is missing, or not marked off as Copilot expects",
		Help: "The very first line must be three dashes, and so must a later one. Not even a blank line or a comment may come before. A byte order mark and CRLF are fine.",
	}
	yamlSyntax = &report.Rule{
		ID: "yaml-syntax", Severity: diag.Error, Summary: "the frontmatter is not valid YAML",
		Help: "Copilot reads skills and agents with a strict parser. Put a value in quotes if it holds a colon and a space, or starts with one of ` @ * [ { % \". " +
			"In double quotes, a backslash starts an escape. Indent with spaces, and set each key once.",
	}
	cutValue = &report.Rule{
		ID: "cut-value", Severity: diag.Error, Summary: "YAML takes a part of a text for a comment, an anchor or a tag",
		Help: `Without quotes, a space and a # end the value, and a first word that starts with & or ! is lost. The file loads, but the model reads only the rest. ` +
			`Put the value in quotes. If you did mean a comment, give it a line of its own.`,
	}
)

// checkFrontmatter is for skills and agents. It reports whether Copilot can read
// the frontmatter at all; dropped is the sentence for when it cannot.
func checkFrontmatter(file *report.File, head document.Frontmatter, dropped string) bool {
	if !checkEncoding(file, dropped) {
		return false
	}
	checkSecrets(file, head.End)
	switch {
	case head.Fence == document.Unopened:
		explainUnopened(file, head.Body).So("%s", dropped)
	case head.Fence == document.Unclosed:
		file.At(0, noFrontmatter, "the frontmatter is never closed").So("%s", dropped).Hint(`end it with a line of just "---"`)
	case head.Err != nil:
		for _, found := range explainSyntax(file, head) {
			found.So("%s", dropped)
		}
	case head.Root != nil && head.Root.Kind() != document.Object:
		file.At(head.Root.Offset, yamlSyntax, "the frontmatter is %s, not keys and values", head.Root.Kind()).
			So("Copilot reads no key from it.").Hint(`write lines such as "name: value", with a space after the colon`)
	default:
		return true
	}
	return false
}

func explainUnopened(file *report.File, start int) *report.Finding {
	content := file.Content[start:]
	rest := strings.TrimLeft(content, " \t\r\n")
	firstLine, _, _ := strings.Cut(content, "\n")
	switch {
	case rest == "":
		return file.Report(noFrontmatter, "the file is empty")
	case strings.HasPrefix(content, "---\r") && !strings.HasPrefix(content, "---\r\n"):
		return file.Report(badEncoding, "the lines end with CR alone").Hint("end them with LF").Replace(start, len(file.Content), strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(content))
	case document.ParseFrontmatter(rest).Fence == document.Closed:
		return file.At(len(file.Content)-len(rest), noFrontmatter, "there is blank space before the frontmatter").
			Hint(`start the file with "---"`).Replace(start, len(file.Content)-len(rest), "")
	case strings.Contains(firstLine, "--") && strings.Trim(firstLine, "-\\ \t\r") == "" || strings.HasPrefix(firstLine, "---"):
		return file.At(start, noFrontmatter, "the frontmatter opens with %s", text.Quote(strings.TrimSpace(firstLine))).Hint(`open and close it with lines of just "---"`)
	}
	if at := strings.Index(content, "\n---"); at >= 0 && document.ParseFrontmatter(content[at+1:]).Root.Get("description") != nil {
		return file.At(start, noFrontmatter, "this comes before the frontmatter").Hint("move the frontmatter to the very top")
	}
	return file.At(start, noFrontmatter, "there is no frontmatter").Hint(`start the file with "---", its keys, and "---" again`)
}

// field is a top-level key and its value, as lines of text.
type field struct {
	key        string
	start      int // of the key
	value, end int // the end of the last line that belongs to it
}

// fields splits frontmatter by its indentation alone, for where it is not valid YAML.
func fields(content string, head document.Frontmatter) iter.Seq[field] {
	return func(yield func(field) bool) {
		var current field
		at := head.Start
		for line := range strings.Lines(content[head.Start:head.End]) {
			trimmed := strings.TrimRight(line, " \t\r\n")
			key, value, isKey := strings.Cut(trimmed, ":")
			switch {
			case trimmed == "" || trimmed[0] == '#':
			case isKey && key != "" && strings.Trim(key, keyCharacters) == "" && key[0] != '-':
				if current.key != "" && !yield(current) {
					return
				}
				current = field{key, at, at + len(trimmed) - len(strings.TrimLeft(value, " \t")), at + len(trimmed)}
			default:
				current.end = at + len(trimmed)
			}
			at += len(line)
		}
		if current.key != "" {
			yield(current)
		}
	}
}

const keyCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

// proseKeys hold a sentence, so that quoting all of the value is what the author meant.
const proseKeys text.Words = "name description argument-hint title summary license compatibility author when_to_use"

// explainSyntax blames each sentence that needs quotes, or else gives the parser's own words.
func explainSyntax(file *report.File, head document.Frontmatter) []*report.Finding {
	var found []*report.Finding
	for f := range fields(file.Content, head) {
		value := file.Content[f.value:f.end]
		if !proseKeys.Has(f.key) || value == "" || file.Content[f.value-1] == ':' {
			continue
		}
		if _, err := document.ParseYAML(file.Content[f.start:f.end]); err == nil {
			continue
		}
		at, problem, meant := blame(value)
		if problem == "" {
			continue
		}
		finding := file.At(f.value+at, yamlSyntax, "%q %s", f.key, problem).Hint("put all of the value in quotes")
		if isOneText(meant) {
			finding.Replace(f.value, f.end, document.Quote(meant))
		}
		found = append(found, finding)
	}
	if len(found) > 0 {
		return found
	}
	finding := file.At(head.Err.Offset, yamlSyntax, "the frontmatter is not valid YAML: %s", head.Err.Message)
	if strings.HasPrefix(file.Content[head.Err.Offset:], "\t") {
		finding.Hint("indent with spaces")
	} else if line, _, _ := strings.Cut(file.Content[head.Err.Offset:], "\n"); strings.Contains(line, "\u00a0") {
		finding.Hint("this line has a no-break space; type a plain one")
	}
	return []*report.Finding{finding}
}

// isOneText reports a value that quotes would keep as it is. A further line that is not indented, or that looks like a key, is in doubt.
func isOneText(value string) bool {
	lines := strings.Split(value, "\n")
	quoted, err := document.ParseYAML(document.Quote(value))
	return err == nil && quoted != nil && !slices.ContainsFunc(lines[1:], func(line string) bool {
		word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		return strings.TrimSpace(line) != "" && (line[0] != ' ' || strings.HasSuffix(word, ":") || word == "-")
	})
}

// blame says where a value that is no valid YAML goes wrong, and what text was meant.
func blame(value string) (at int, problem, meant string) {
	first, last := value[0], value[len(value)-1]
	isQuoted := (first == '"' || first == '\'') && len(value) > 1 && last == first
	switch {
	case isQuoted && first == '"' && strings.Contains(value, `\`) && !strings.Contains(value[1:len(value)-1], `"`):
		return strings.IndexByte(value, '\\'), "has a backslash within double quotes, where it starts an escape", value[1 : len(value)-1]
	case isQuoted && first == '\'' && strings.Count(value, "'") == 3:
		return strings.IndexByte(value[1:], '\'') + 1, "has an apostrophe within single quotes", value[1 : len(value)-1]
	case isQuoted:
		return 0, "", ""
	case (first == '"' || first == '\'') && strings.Count(value, string(first))%2 == 0:
		return strings.IndexByte(value[1:], first) + 2, "goes on after its closing quote", value
	case strings.IndexByte("`@*[{%,]}", first) >= 0:
		return 0, "starts with " + text.Quote(string(first)) + ", which has a meaning in YAML", value
	case strings.IndexByte(`"'|>`, first) >= 0:
		return 0, "", ""
	}
	for at := range len(value) {
		if value[at] == ':' && (at == len(value)-1 || strings.IndexByte(" \t\r\n", value[at+1]) >= 0) {
			return at, "has a colon, which YAML takes for the start of another key", value
		}
	}
	return 0, "", ""
}

// rawValue is a top-level key's value as it is written, up to the next key.
func rawValue(file *report.File, head document.Frontmatter, key string) (f field, ok bool) {
	for f := range fields(file.Content, head) {
		if f.key == key {
			return f, true
		}
	}
	return f, false
}

// checkCut reports a text of which YAML keeps only a part.
func checkCut(file *report.File, head document.Frontmatter, key string) {
	value := head.Root.Get(key)
	if value.Kind() != document.String || !value.Plain || !strings.ContainsAny(file.Content[value.Offset:head.End], "#&!") {
		return
	}
	f, ok := rawValue(file, head, key)
	if !ok {
		return
	}
	raw := strings.TrimLeft(file.Content[f.value:f.end], " \t\r\n")
	start := f.end - len(raw)
	anchor, _, _ := strings.Cut(raw, " ")
	var found *report.Finding
	if at := strings.Index(strings.ReplaceAll(raw, "\t", " "), " #"); at >= 0 && !strings.HasPrefix(raw, "#") {
		found = file.At(start+at+1, cutValue, "%q is cut at the #, which starts a comment", key)
		// A spaced # after a whole sentence or a wide gap is a comment on purpose, as often as not.
		if comment := raw[at+2:]; (comment == "" || comment[0] == ' ') && strings.IndexByte(".!? \t\n", raw[at-1]) >= 0 {
			found.Milder(diag.Warning).So("Copilot reads only %s.", text.Quote(tail(value.Text()))).Hint("put the value in quotes, or the comment on a line of its own")
			return
		}
	} else if strings.HasPrefix(raw, "&") && !strings.Contains(file.Content[f.end:head.End], "*"+anchor[1:]) || strings.HasPrefix(raw, "!") && !strings.HasPrefix(raw, "!!str ") {
		found = file.At(start, cutValue, "the first word of %q is taken for YAML's own", key)
	} else {
		return
	}
	found.So("Copilot reads only %s.", text.Quote(tail(value.Text()))).Hint("put all of the value in quotes")
	if isOneText(raw) && !strings.Contains(raw, " # ") { // That may be a comment after all.
		found.Replace(start, f.end, document.Quote(raw))
	}
}

func tail(value string) string {
	if characters := []rune(secrets.Mask(value)); len(characters) > 60 {
		return "…" + string(characters[len(characters)-50:])
	}
	return value
}

// checkFields holds frontmatter to its schema, and reports whether it passes.
func checkFields(file *report.File, head document.Frontmatter, schema spec.Schema, dropped string) bool {
	root := head.Root
	if root == nil {
		root, _ = document.ParseYAML("{}")
	}
	violations := schema.Check(root)
	for _, v := range violations {
		found := reportViolation(file, v).So("%s", dropped)
		if len(v.Path) == 1 && v.Keyword == "type" {
			mendType(found, file, head, v)
		}
	}
	return len(violations) == 0
}

// mendType offers quotes for a text that YAML takes for something else, and takes them off a boolean.
func mendType(found *report.Finding, file *report.File, head document.Frontmatter, v spec.Violation) {
	f, ok := rawValue(file, head, v.Path[0])
	raw := file.Content[f.value:f.end]
	if !ok || raw == "" || strings.ContainsAny(raw, "\n#") {
		return
	}
	boolean := map[string]string{"true": "true", "yes": "true", "on": "true", "false": "false", "no": "false", "off": "false"}[strings.ToLower(v.Node.Str())]
	switch {
	case boolean != "" && v.Wanted == "true or false":
		found.Hint("write %s, without quotes", boolean).Replace(f.value, f.end, boolean)
	case proseKeys.Has(f.key) && v.Node.Kind() != document.Null:
		found.Hint("put the value in quotes").Replace(f.value, f.end, document.Quote(raw))
	}
}
