package lint

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/spec"
)

// The rules that several areas share.
var (
	misplaced = &report.Rule{
		ID: "misplaced", Severity: diag.Warning, Summary: "a file is where Copilot does not look",
		Help: "Copilot reads each kind of file from a few fixed places, and says nothing of one that is elsewhere. The finding names the right place.",
	}
	shadowed = &report.Rule{
		ID: "shadowed", Severity: diag.Warning, Summary: "two things have one name",
		Help: "Copilot takes the first that it finds, or lists both, and says nothing. Rename or remove one.",
	}
	badValue = &report.Rule{
		ID: "bad-value", Severity: diag.Error, Summary: "a value has a type or form that Copilot refuses, or is missing",
		Help: "Copilot drops the entry, and often the whole file. In YAML, 42, true, [x] and an empty value are not text unless they are in quotes, " +
			`and "true" and yes are not booleans. The schemas in spec/ give the types.`,
	}
	misspeltKey = &report.Rule{
		ID: "misspelt-key", Severity: diag.Error, Summary: "a key is nearly one that Copilot knows",
		Help: "Copilot ignores a key that it does not know, so what you set has no effect. Letter case, hyphens and underscores count.",
	}
	badEncoding = &report.Rule{
		ID: "encoding", Severity: diag.Error, Summary: "a file is not UTF-8, or ends its lines with CR alone",
		Help: "Copilot reads every file as UTF-8. It cannot read UTF-16, which Windows PowerShell's > writes, and garbles the accents of Latin-1. Save the file as UTF-8.",
	}
	secretInConfig = &report.Rule{
		ID: "secret", Severity: diag.Error, Summary: "a configuration file holds a secret",
		Help: "Everyone who can read the file has the secret, and so has the agent. Revoke it, and take the new one from an environment variable.",
	}

	commonRules = []*report.Rule{report.Unreadable, badEncoding, noFrontmatter, yamlSyntax, cutValue, jsonSyntax, badValue, misspeltKey, noEffect, unexpanded, secretInConfig, misplaced, shadowed}
)

// reportMisplaced says that Copilot does not read a file or folder, and where it would.
func (p *project) reportMisplaced(path, rightPlace string) *report.Finding {
	return p.about(path).Report(misplaced, "Copilot does not look here").So("It is never loaded.").Hint("move it to %s", rightPlace)
}

// checkEncoding reports whether the file is worth reading on. dropped says what Copilot does with one that it cannot read.
func checkEncoding(file *report.File, dropped string) bool {
	content := file.Content
	switch {
	case strings.HasPrefix(content, "\xff\xfe") || strings.HasPrefix(content, "\xfe\xff") || strings.Count(content[:min(len(content), 16)], "\x00") > 3:
		file.Report(badEncoding, "the file is in UTF-16").So("%s", dropped).Hint("save it as UTF-8")
		return false
	case !utf8.ValidString(content):
		at := 0
		for r, size := utf8.DecodeRuneInString(content); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRuneInString(content[at:]) {
			at += size
		}
		file.At(at, badEncoding, "this byte is not UTF-8").So("Copilot reads a question mark for each such character.").Hint("save the file as UTF-8")
	}
	return true
}

// checkSecrets looks at the file up to an offset.
func checkSecrets(file *report.File, end int) {
	for _, secret := range secrets.Find(file.Path, file.Content[:end]) {
		file.At(secret.Start, secretInConfig, "this is a secret (%s)", secret.Kind).
			So("Everyone who can read this file has it.").Hint("revoke it, and take the new one from an environment variable")
	}
}

// reportViolation words a breach of a schema, with a fix where the author's meaning is plain.
func reportViolation(file *report.File, v spec.Violation) *report.Finding {
	at := v.Node.Offset
	if v.Key != nil && (v.Node.Kind() == document.Null || v.Keyword == "required") {
		at = v.Key.Offset
	}
	found := file.At(at, badValue, "%s", v.Message)
	if v.Hint != "" {
		found.Hint("%s", v.Hint)
	}
	return found
}

// misspelling returns the known key that an unknown one was meant to be, unless that is set as well.
func misspelling(object *document.Node, key string, known []string) (string, bool) {
	if slices.Contains(known, key) {
		return "", false
	}
	bare := func(s string) string {
		return strings.Map(func(r rune) rune {
			if r == '-' || r == '_' || r == ' ' {
				return -1
			}
			return unicode.ToLower(r)
		}, s)
	}
	a := bare(key)
	for _, candidate := range known {
		b := bare(candidate)
		// Short keys that differ by a letter are often different words, as name and game are.
		isNear := a == b || a+"s" == b || a == b+"s" || len(b) >= 5 && len(a) <= len(b)+2 && len(b) <= len(a)+2 && text.Distance(a, b) <= min(len(b)/5, 2) || text.IsSwap(a, b)
		if isNear && object.Get(candidate) == nil {
			return candidate, true
		}
	}
	return "", false
}

// reportMisspelt reports a key that should be another, which --fix writes in its place.
func reportMisspelt(file *report.File, key *document.Node, meant string) *report.Finding {
	found := file.At(key.Offset, misspeltKey, "Copilot does not know the key %s", text.Quote(key.Text())).So("It is ignored.").Hint("did you mean %q?", meant)
	if len(meant) < 7 && len(key.Text()) <= len(meant) && !strings.EqualFold(key.Text(), meant) && !text.IsSwap(key.Text(), meant) && key.Text()+"s" != meant {
		return found // It may be another word, as mode is beside model.
	}
	if start := key.Offset + len(file.Content[key.Offset:]) - len(strings.TrimLeft(file.Content[key.Offset:], `"'`)); strings.HasPrefix(file.Content[start:], key.Text()) {
		found.Replace(start, start+len(key.Text()), meant)
	}
	return found
}

// checkSpelling reports the misspelt keys of a mapping, and returns the keys that they were meant to be.
func checkSpelling(file *report.File, object *document.Node, known []string) (meantKeys []string) {
	for _, member := range object.Members() {
		if meant, ok := misspelling(object, member.Key.Text(), known); ok && !slices.Contains(meantKeys, meant) {
			reportMisspelt(file, member.Key, meant)
			meantKeys = append(meantKeys, meant)
		}
	}
	return meantKeys
}
