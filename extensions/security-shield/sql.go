package shield

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

// withoutQuoted blanks strings and drops comments, so that text which only
// mentions a statement is none. A name in double quotes or backquotes stays.
func withoutQuoted(code, lineComment string) string {
	var b strings.Builder
	for code != "" {
		var closer string
		kept, opener := " ", 1
		switch {
		case strings.HasPrefix(code, lineComment):
			closer, kept = "\n", "\n"
		case strings.HasPrefix(code, "/*"):
			closer, opener = "*/", 2
		case strings.HasPrefix(code, "$$"):
			closer, opener, kept = "$$", 2, " '' "
		case code[0] == '\'' || code[0] == '"' || code[0] == '`':
			closer, kept = code[:1], " '' "
		default:
			b.WriteByte(code[0])
			code = code[1:]
			continue
		}
		inside, rest, _ := strings.Cut(code[opener:], closer)
		if (closer == `"` || closer == "`") && !strings.ContainsAny(inside, " ;(") {
			kept = inside
		}
		b.WriteString(kept)
		code = rest
	}
	return b.String()
}

// destructiveSQL words the first statement that drops or empties lasting data.
func destructiveSQL(sql string, isProduction bool) string {
	var created []string
	found, inTransaction := "", false
	for statement := range strings.SplitSeq(withoutMetaCommands(withoutQuoted(sql, "--")), ";") {
		words := strings.FieldsFunc(strings.ToLower(statement), func(r rune) bool { return strings.ContainsRune(" \t\r\n(),", r) })
		if at := slices.IndexFunc(words, text.Words("delete update").Has); len(words) > 0 && words[0] == "with" && at > 0 && words[at-1] != "for" {
			words = words[at:]
		}
		if len(words) == 0 {
			continue
		}
		switch words[0] {
		case "begin", "start":
			inTransaction = found == ""
		case "commit", "end":
			inTransaction = false
		case "rollback":
			if inTransaction {
				found = ""
			}
		case "create":
			if !slices.Contains(words, "exists") {
				created = append(created, objectName(words[1:]))
			}
		case "use", `\c`:
			if isTestName(objectName(words[1:])) {
				return found
			}
		}
		does, names := lossBy(words)
		for _, name := range names {
			if found == "" && (isProduction || !isTestName(name)) && !slices.Contains(created, name) && !strings.HasPrefix(name, "#") {
				found = does + " " + name
			}
		}
	}
	return found
}

// withoutMetaCommands ends a statement at a client's own commands, which need no semicolon.
func withoutMetaCommands(sql string) string {
	var b strings.Builder
	for line := range strings.Lines(sql) {
		b.WriteString(line)
		if trimmed := strings.TrimSpace(line); strings.IndexAny(trimmed, `\.`) == 0 || strings.EqualFold(trimmed, "go") {
			b.WriteByte(';')
		}
	}
	return b.String()
}

const (
	dataObjects text.Words = "database schema table keyspace owned measurement dataset"
	sqlFillers  text.Words = "if not exists only from by temp temporary unlogged or replace " + dataObjects
)

func objectName(words []string) string {
	if i := slices.IndexFunc(words, func(word string) bool { return !sqlFillers.Has(word) }); i >= 0 {
		return words[i]
	}
	return ""
}

func lossBy(words []string) (does string, names []string) {
	names = slices.DeleteFunc(slices.Clone(words[1:]), (sqlFillers + " cascade restrict restart continue identity with force on cluster sync").Has)
	if len(names) == 0 {
		return "", nil
	}
	switch words[0] {
	case "drop":
		if dataObjects.Has(words[1]) {
			return "drop the " + strings.Replace(words[1], "owned", "objects of", 1), names
		}
	case "truncate":
		return "empty the table", names
	case "delete":
		if touchesAllRows(words) {
			return "delete every row of", names[:1]
		}
	case "update":
		if touchesAllRows(words) && slices.Contains(words, "set") {
			return "overwrite every row of", names[:1]
		}
	case "alter":
		const holdsNoRows text.Words = "constraint index key primary foreign check default not identity expression trigger"
		if at := slices.Index(words, "drop"); words[1] == "table" && at > 0 && at+1 < len(words) && !holdsNoRows.Has(words[at+1]) {
			return "drop a column or partition of", names[:1]
		}
	}
	return "", nil
}

func touchesAllRows(words []string) bool {
	at := slices.Index(words, "where")
	if at < 0 {
		return !slices.ContainsFunc(words, text.Words("limit top join using").Has)
	}
	return text.Words("1=1 true 1").Has(strings.Join(words[at+1:], ""))
}
