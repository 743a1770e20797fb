package lint

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

var (
	applyToIgnored = &report.Rule{
		ID: "apply-to", Severity: diag.Error, Summary: "Copilot finds no applyTo in an instruction file",
		Help: `Without one, the file is sent with every request. Give it a pattern, several parted by commas, or a list; "**" says that you mean every file. ` +
			`Where the frontmatter is not valid YAML, Copilot reads only what follows "applyTo:" on the same line.`,
	}
	excludedFromCLI = &report.Rule{
		ID: "exclude-agent", Severity: diag.Warning, Summary: "excludeAgent hides instructions from the CLI too, or is ignored",
		Help: "Copilot CLI counts itself as coding-agent and cloud-agent. The only other value is code-review.",
	}
)

const alwaysSent = "Copilot sends these instructions with every request."

var (
	scopeKeys = []string{"applyTo", "paths"}
	// foreignScopeKeys are other programs' words for applyTo.
	foreignScopeKeys = []string{"globs", "glob", "appliesTo", "fileMatchPattern"}
)

// checkScope looks at which files an instruction file is sent for.
func checkScope(p *project, file *report.File, at shelf) {
	head := document.ParseFrontmatter(file.Content)
	checkSecrets(file, head.End)
	if head.Fence != document.Closed && hidesScope(file.Content[head.Body:]) {
		checkFrontmatter(file, head, alwaysSent)
		return
	}
	checkExcludeAgent(file, head)
	patterns, isSet := readScope(file, head)
	if !isSet && !reportLostScope(file, head) && at.source != claudeRules {
		file.At(0, applyToIgnored, `there is no "applyTo"`).Milder(diag.Warning).So(alwaysSent).Hint(`name the files that they are for, or write applyTo: "**"`)
	}
	isSound := true
	for _, pattern := range patterns {
		isSound = checkPattern(file, pattern, len(patterns)) && isSound
	}
	// The user's instructions and a collection are for other projects' files.
	if isSound && len(patterns) > 0 && at.source != "" && !p.User {
		checkMatches(p, file, patterns, at.scope)
	}
}

// hidesScope reports a text that has an applyTo in what was meant as its frontmatter, and not in an example.
func hidesScope(content string) bool {
	before, _, ok := strings.Cut("\n"+strings.ReplaceAll(content, "\r", "\n"), "\napplyTo:")
	return ok && !strings.Contains(before, "```") && !strings.Contains(before, "~~~")
}

// readScope returns the patterns as Copilot reads them, and whether it finds the key. A value that holds none is reported.
func readScope(file *report.File, head document.Frontmatter) (patterns []written, isSet bool) {
	for _, key := range scopeKeys {
		if member := head.Root.Member(key); member.Key != nil {
			if patterns = valueItems(file, head, member.Value); len(patterns) == 0 {
				file.At(member.Key.Offset, applyToIgnored, "%q holds no pattern", key).So(alwaysSent).Hint(`write one in quotes, such as "src/**", or "**" for every file`)
			}
			return patterns, true
		}
		if head.Err != nil {
			if f, ok := rawValue(file, head, key); ok {
				return readScopeLine(file, head, f), true
			}
		}
	}
	return nil, false
}

// readScopeLine does what Copilot does where the frontmatter is not valid YAML.
func readScopeLine(file *report.File, head document.Frontmatter, f field) []written {
	line, _, isLonger := strings.Cut(file.Content[f.value:f.end], "\n")
	line = strings.TrimSpace(line)
	isList := strings.HasPrefix(line, "[") && (isLonger || strings.HasSuffix(line, "]"))
	if line == "" || isList || strings.Trim(line, "|>+-") == "" {
		found := file.At(f.start, applyToIgnored, "%q is misread, since the frontmatter is not valid YAML: %s", f.key, head.Err.Message).
			So("Copilot never sends these instructions.").Hint("put each pattern in quotes, and any other value that has a colon in it")
		if line == "" {
			found.So(alwaysSent)
		}
		return nil
	}
	if len(line) > 1 && strings.ContainsAny(line[:1], `"'`) && line[0] == line[len(line)-1] {
		line = line[1 : len(line)-1]
	} else {
		line, _, _ = strings.Cut(line, " #")
	}
	if strings.Contains(line, `"`) || strings.HasPrefix(line, "'") || strings.Contains(line, "',") {
		return locateItems(file, f.value, f.end, line) // One mistake, however many commas it spans.
	}
	patterns := locateItems(file, f.value, f.end, commaParts(line)...)
	if len(patterns) == 0 {
		file.At(f.start, applyToIgnored, "%q holds no pattern", f.key).So(alwaysSent).Hint(`write "**" for every file`)
	}
	return patterns
}

// reportLostScope reports whether something was meant as applyTo that Copilot does not take for it.
func reportLostScope(file *report.File, head document.Frontmatter) bool {
	for f := range fields(file.Content, head) {
		_, isNear := misspelling(nil, f.key, scopeKeys[:1])
		switch {
		case slices.Contains(scopeKeys, f.key):
			file.At(f.value, applyToIgnored, "there is no space after the colon").So(alwaysSent).Hint("add one").Replace(f.value, f.value, " ")
		case isNear || slices.Contains(foreignScopeKeys, f.key) && f.value < f.end:
			found := file.At(f.start, misspeltKey, "Copilot does not know the key %s", text.Quote(f.key)).So(alwaysSent)
			written{f.key, f.start, true}.suggest(found, "applyTo")
		default:
			continue
		}
		return true
	}
	if at := strings.Index(file.Content[:head.End], "applyTo"); at >= 0 && head.Err != nil {
		file.At(at, applyToIgnored, `"applyTo" is not found, since the frontmatter is not valid YAML: %s`, head.Err.Message).So(alwaysSent).Hint(`start a line with "applyTo: "`)
		return true
	}
	return false
}

func checkExcludeAgent(file *report.File, head document.Frontmatter) {
	const key = "excludeAgent"
	if head.Err != nil {
		if f, ok := rawValue(file, head, key); ok {
			file.At(f.start, excludedFromCLI, "%q is not read, since the frontmatter is not valid YAML: %s", key, head.Err.Message).
				So("Copilot CLI ignores it.").Hint("put the other values in quotes")
		}
		return
	}
	checkSpelling(file, head.Root, []string{key})
	value := head.Root.Get(key)
	for _, excluded := range append([]*document.Node{value}, value.Items()...) {
		switch name := excluded.Str(); name {
		case "", "code-review":
		case "coding-agent", "cloud-agent":
			file.At(excluded.Offset, excludedFromCLI, "%s means Copilot CLI too", text.Quote(name)).So("The CLI never sends these instructions.").Hint("remove it if they are meant for the CLI")
		default:
			file.At(excluded.Offset, excludedFromCLI, "there is no agent %s to exclude", text.Quote(name)).
				So("It is ignored.").Hint("%s", text.Suggest(name, []string{"code-review", "coding-agent", "cloud-agent"}))
		}
	}
}
