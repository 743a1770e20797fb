package secrets

import (
	"regexp"
	"strings"
	"sync"
)

// byPosition is compiled on first use, which is only when a call is shown or logged.
var byPosition = sync.OnceValue(func() []*regexp.Regexp {
	const value = `("[^"\n]*"|'[^'\n]*'|[^\s'"]+)`
	var patterns []*regexp.Regexp
	for _, pattern := range []string{
		`(?i)(\s--?[\w-]*(?:token|password|passwd|passphrase|secret|api-?key|access-key|auth)[ =])` + value,
		`(?i)(\b\w*(?:token|password|passwd|secret|_pwd|_pass|_key|apikey)\w*=)` + value,
		`(\b(?:redis|valkey|keydb)-cli\b[^\n;|&]*?\s(?:-a|--pass)\s+)` + value,
		`(\b(?:sqlcmd|osql|bcp)\b[^\n;|&]*?\s-P\s*)` + value,
		`(\b(?:mysql|mariadb)[\w-]*\b[^\n;|&]*?\s-p)` + value,
		`(\b(?:sshpass|mongo\w*|login)\b[^\n;|&]*?\s-p\s*)` + value,
		`(\s(?:-u|--user)[ =]?['"]?[^\s:'"]+:)([^\s'"]+)`,
		`(?i)(\b(?:authorization|[\w-]*(?:token|api-?key)):\s*(?:bearer |basic |token )?)([^\s'"]+)`,
		`(://)([^\s/@'"]+)(?:@)`,
	} {
		patterns = append(patterns, regexp.MustCompile(pattern))
	}
	return patterns
})

// MaskCommand is [Mask] for a command line, where the place of a word marks it
// as a secret, whatever it looks like. It masks too much rather than too little.
func MaskCommand(command string) string {
	for _, pattern := range byPosition() {
		command = pattern.ReplaceAllStringFunc(command, func(match string) string {
			at := pattern.FindStringSubmatchIndex(match)
			if at == nil || strings.HasPrefix(strings.Trim(match[at[4]:], `"`), "$") {
				return match
			}
			return match[:at[4]] + redacted + match[at[5]:]
		})
	}
	return Mask(command)
}

// IsSecretName reports whether a variable's name, or a search for one, speaks of a secret.
func IsSecretName(name string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch word {
		case "key", "apikey", "secret", "token", "password", "passwd", "pass", "pwd", "credentials", "dsn", "akia":
			return true
		}
	}
	return false
}
