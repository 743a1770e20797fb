package secrets

import (
	"path"
	"slices"
	"strings"
)

const (
	shortestPassword = 8
	longestName      = 80
	longestValue     = 4096
)

// A link is what ties a value to a name.
type link int

const (
	unlinked link = iota
	assigned      // name = value, name: value, <name>value
	argument      // f("name", "value"), name("value"), name || "value"
	spaced        // --name value, ENV NAME value
)

// assignment matches a value under a name that holds the mark.
func (s *scanner) assignment(mark, _ int) int {
	nameEnd := s.skip(mark, base64URL)
	i, how := s.link(nameEnd)
	if how == unlinked || nameEnd-mark > longestName {
		return nameEnd
	}
	start, end, quoted := s.value(i, how)
	if end-start < shortestPassword || end-start > longestValue {
		return nameEnd
	}
	// Most values in source code are plain names, and are turned away before any costlier test.
	if value := s.text[start:end]; !digit.in(value) && (len(value) < 12 || !quoted && (s.isCode() || !(base64URL|padded).all(value)) || !random(value)) {
		return nameEnd
	}
	nameStart := s.skipBack(mark, dotted, longestName)
	name := s.text[nameStart:nameEnd]
	sense, joined := readName(name)
	if sense == notSecret || sense == vagueName && s.at(nameEnd) == '(' {
		return nameEnd
	}
	if how == spaced && !quoted && name[0] != '-' && lower.in(name) && sense != passwordName && !(sense == secretName && underscore.in(name)) {
		return nameEnd // prose
	}
	if !quoted {
		if sense == passwordName && how == assigned && s.connectionPassword(nameStart, start, end) {
			return nameEnd
		}
		if end = s.trimBare(start, end, sense); s.isExpression(start, end) {
			return nameEnd
		}
	}
	s.judge(sense, joined, start, end)
	return nameEnd
}

// link reads from the end of a name to where its value may start.
func (s *scanner) link(nameEnd int) (int, link) {
	i := nameEnd
	if s.at(i) == '\\' {
		i++
	}
	closed := quote.has(s.at(i))
	if closed {
		i++
	}
	for i < nameEnd+4 && (s.at(i) == ']' || s.at(i) == '[' || s.at(i) == ')') {
		i++
	}
	i = s.skip(i, blank)
	rest := s.text[i:]
	if len(rest) < 2 {
		return i, unlinked
	}
	switch rest[0] {
	case '=':
		if rest[1] == '=' {
			return s.skip(i, equals), argument
		}
		if rest[1] == '>' {
			i++
		}
		return i + 1, assigned
	case ':':
		if rest[1] == '=' || rest[1] == '-' {
			return i + 2, assigned
		}
		if after, ok := s.afterType(i + 1); ok {
			return after, argument
		}
		return i + 1, assigned
	case '>':
		return i + 1, assigned
	case '?', '|':
		if rest[1] == '=' {
			return i + 2, assigned
		}
		return i + 2, argument
	case '(':
		return i + 1, argument
	case ',':
		if opened := s.skipBack(nameEnd, dotted, longestName) - 1; closed && s.at(s.skipBack(opened, blank, 1)-1) == '(' {
			return i + 1, argument
		}
		return i, unlinked
	case '<':
		if after := s.skipSpace(min(i+len("</key>"), len(s.text))); strings.HasPrefix(rest, "</key>") && strings.HasPrefix(s.text[after:], "<string>") {
			return after + len("<string>"), assigned
		}
		return i, unlinked
	}
	// Kubernetes and .NET put the name and the value into fields of their own.
	if next := s.skipSpace(i); s.at(next) == 'v' && hasAnyPrefix(s.text[next:], "value:", "value=") {
		return next + len("value:"), assigned
	}
	if closed && rest[0] == '{' { // a Terraform variable
		block, _, _ := strings.Cut(rest[:min(len(rest), 200)], "}")
		if field := strings.Index(block, "default "); field >= 0 {
			return s.skip(i+field+len("default "), blank|equals), argument
		}
	}
	if i == nameEnd || closed || !blank.has(s.at(i-1)) {
		return i, unlinked
	}
	if after, ok := s.afterType(i); ok {
		return after, argument
	}
	return i, spaced
}

// afterType reads over the "string =" of a declaration.
func (s *scanner) afterType(i int) (int, bool) {
	i = s.skip(i, blank)
	if s.at(i) == '&' {
		i++
	}
	end := s.skip(i, letter)
	next := s.skip(end, blank)
	return next + 1, end > i && next > end && s.at(next) == '='
}

func (s *scanner) skipSpace(i int) int {
	for blank.has(s.at(i)) || s.at(i) == '\n' || s.at(i) == '\r' {
		i++
	}
	return i
}

// value returns the extent of the value at i, which is empty if there is none.
func (s *scanner) value(i int, how link) (start, end int, quoted bool) {
	i = s.skip(i, blank)
	switch s.at(i) {
	case '\n', '\r': // Formatters move a long string to the next line.
		i, how = s.skipSpace(i), argument
	case '>', '|': // a YAML block
		if next := s.skip(i+1, dash); s.at(next) == '\n' || s.at(next) == '\r' {
			i = s.skipSpace(next)
		}
	}
	start = i
	switch s.at(i) {
	case '\\', '@', 'b', 'r', 'u':
		start++
	case '[':
		if strings.HasPrefix(s.text[i:], "[]byte(") {
			start += len("[]byte(")
		}
	}
	if quoted = quote.has(s.at(start)); quoted {
		if how == spaced && s.text[start] == '`' { // Markdown
			return i, i, false
		}
		if start++; hasAnyPrefix(s.text[start-1:], `"""`, "'''") {
			start += 2
		}
	} else if start = i; how == argument || i < s.bareTo || strings.HasPrefix(s.text[i:], "${") {
		return i, i, false
	}
	if end = s.skip(start, letter); s.at(end) == ' ' && isScheme(s.text[start:end]) {
		start = end + 1
	}
	if quoted {
		if end = s.skip(start, unquoted); !quote.has(s.at(end)) && (s.at(end) != '\\' || !quote.has(s.at(end+1))) {
			return start, start, true // a sentence
		}
		return start, end, true
	}
	for end = start; unquoted.has(s.at(end)) && s.text[end] != ';' && s.text[end] != '<' && !s.startsParameter(end); {
		end++
	}
	s.bareTo = end
	return start, end, false
}

func isScheme(s string) bool {
	switch s {
	case "Token", "token", "Bot", "ApiKey", "Key", "SSWS", "OAuth", "Splunk":
		return true
	}
	return false
}

// startsParameter reports whether &name= or ,name= lies at i.
func (s *scanner) startsParameter(i int) bool {
	if s.text[i] != '&' && s.text[i] != ',' {
		return false
	}
	end := s.skip(i+1, base64URL)
	return s.at(end) == '=' || strings.HasPrefix(s.text[i:], "&amp;")
}

// trimBare returns the end of a value without quotes, less the punctuation around it.
func (s *scanner) trimBare(start, end int, sense sense) int {
	if sense == passwordName {
		return start + len(strings.TrimRight(s.text[start:end], ".,)]}"))
	}
	return start + len(strings.TrimRight(s.text[start:end], ".,:)]}>&"))
}

// isExpression reports whether a value without quotes is code rather than data.
func (s *scanner) isExpression(start, end int) bool {
	value := s.text[start:end]
	if s.isCode() { // Data can still lie in a comment or a long string.
		return len(value) < 20 || !(base64URL | padded).all(value) || symbol.has(s.at(end))
	}
	head := s.skip(start, word|dot)
	return head < end && strings.IndexByte("([{", s.text[head]) >= 0 && (head-start < 12 || !random(s.text[start:head])) &&
		(s.at(end) != '\n' && s.at(end) != 0 || !random(value[head-start:]))
}

func (s *scanner) isCode() bool {
	switch path.Ext(s.file) {
	case ".go", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".py", ".rb", ".php", ".java", ".kt",
		".cs", ".rs", ".swift", ".c", ".h", ".cc", ".cpp", ".scala", ".dart", ".s":
		return true
	}
	return false
}

// connectionPassword matches the password field of JDBC, ADO.NET, ODBC and
// libpq strings, and reports whether it did.
func (s *scanner) connectionPassword(name, start, end int) bool {
	if s.at(start-1) != '=' || !realPassword(s.text[start:end]) {
		return false
	}
	const line = unquoted | blank
	after := s.text[end:min(len(s.text), end+200)]
	if stop := strings.IndexAny(after, "\n\"'"); stop >= 0 {
		after = after[:stop]
	}
	fields := strings.ToLower(s.text[s.skipBack(name, line, 200):name] + after)
	if !containsAny(fields, "jdbc:", "://", "server=", "data source=", "host=", "dbname=", "database=", "user id=", "uid=", "dsn=") ||
		s.at(name-1) == ' ' && strings.Contains(fields, ", ") { // keyword arguments
		return false
	}
	s.add(kindConnection, start, end, true)
	return true
}

// judge decides on the value text[start:end]. The name is as [readName] joins it.
func (s *scanner) judge(sense sense, name string, start, end int) {
	value := s.text[start:end]
	if strings.HasSuffix(name, "auth") && s.encodedLogin(start, end) || s.firebaseWebKey(start) {
		return
	}
	loginFile := slices.Contains([]string{".netrc", "_netrc", ".pypirc", ".npmrc", ".yarnrc.yml", ".my.cnf"}, s.file)
	if loginFile && sense == passwordName && realPassword(value) {
		s.add(kindLoginFile, start, end, true)
		return
	}
	if len(value) < sense.shortest() || !secretValue(value) {
		return
	}
	for _, f := range namedFormats {
		if containsAny(name, f.names...) && f.value.fits(value) {
			s.add(f.kind, start, end, true)
			return
		}
	}
	switch {
	case loginFile:
		s.add(kindLoginFile, start, end, true)
	case sense == passwordName:
		if realPassword(value) {
			s.add(kindPassword, start, end, false)
		}
	case structured(value):
	case strings.HasSuffix(name, "signingkey") && len(value) <= 40 && (digit | upperHex).all(value): // a GPG key's id
	case sense == vagueName && (isUUID(value) || hex.all(value) && !strings.HasSuffix(name, "token")):
	default:
		s.add(kindNamed, start, end, false)
	}
}

// structured reports whether a value with symbols is a list or a record, whose
// other parts would be taken for the secret.
func structured(value string) bool {
	return strings.Count(value, ",") > 2 || strings.Count(value, ":") > 2
}

func isUUID(s string) bool {
	return len(s) == 36 && s[8] == '-' && s[13] == '-' && (hex | dash).all(s)
}
