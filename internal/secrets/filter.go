package secrets

import (
	"net/url"
	"strings"
)

// standInWords mark a value that is to be replaced, in any case of letters.
var standInWords = []string{
	"example", "sample", "placeholder", "changeme", "change_me", "change-me", "replace", "redacted", "dummy",
	"insert", "notreal", "notareal", "xxxxx", "deadbeef", "qwerty", "123456789", "abcdefg", "foobar",
}

// shortStandInWords would turn up in random text if any case of letters counted.
var shortStandInWords = []string{"your", "YOUR", "Your", "fake", "FAKE", "Fake", "mock", "MOCK", "TODO"}

// syntax belongs to references, templates, elisions and regular expressions.
var syntax = []string{
	"${", "$(", "{{", "#{", "<%", "%(", "...", "***",
	"[A-Z", "[a-z", "[0-9", "[a-f", "[^", "(?:", "(.*", "(.+",
}

// documented holds a telling part of each example credential that vendors and
// standards publish. Parts will do, and do not alarm other scanners.
var documented = []string{
	"4eC39HqLyjWD", "BQokikJOvBiI", "26PHem9AhJZv", "Gx4mWEgHtCMr", // Stripe's test keys
	"16C7e42F292c", "1B4a2e77838347", "e72e16c7e42f", // GitHub
	"Eby8vdM02xNO", "C2y6yDjf5/R+", // Azure's storage and Cosmos DB emulators
	"SflKxwRJSMeK", "dBjftJeZ4CVP", // jwt.io, RFC 7515
	"mF_9.B5f-4", "2YotnFZFEjr1", "tGzv3JOkF0XG", "7Fjfp0ZBr1Kt", "gX1fBat3bV", // RFC 6749, RFC 6750
	"AAHdqTcvCH1v", "ABC-DEF1234", "AAFD39kkdpWt", // Telegram
	"DaGmWKa4JsXZ", "1fFAGRNJru1F", // Google
	"0685bd9184jf", "ad180jjd733k", "45ghiukldjah", "kd94hf93k423", "pfkkdhi9sl3r", // RFC 5849, RFC 7009
	"ac0974bec39a", // the first account of Hardhat and Anvil
	"3ax6xnjp29jd", // Mailgun
}

// notCredentials start values that are public, hashed, encrypted or mere names.
var notCredentials = []string{
	"pk_", "pk.", "pk-", "phc_", "pub", "sb_publishable_", "age1", "ssh-", "AAAAB3Nza", "AAAAC3Nza", "MIIBIj", "MFkwEw", "LS0tLS1",
	"sha1", "sha256", "sha384", "sha512", "SHA256", "md5", "h1:", "$2a$", "$2b$", "$2y$", "$1$", "$5$", "$6$", "$y$", "$apr1$",
	"$argon2", "$scrypt", "$pbkdf2", "pbkdf2", "scrypt:", "SCRAM-", "{SHA", "{SSHA", "{bcrypt}", "{cipher}", "ENC[", "ENC(",
	"encrypted:", "vault:", "arn:", "urn:", "projects/",
	"tok_", "pm_", "pi_", "price_", "cus_", "acct_", "./", "../", "~/",
}

// stockWords make up the passwords of tutorials and local containers.
var stockWords = []string{
	"pass", "pwd", "secret", "postgres", "mysql", "maria", "mongo", "redis", "rabbit", "minio", "oracle", "elastic",
	"admin", "root", "guest", "user", "test", "demo", "local", "default", "docker", "hunter", "letmein", "sesame", "token",
}

// placeholder is the filter that every rule applies to its value.
func placeholder(s string) bool {
	if s == "" || patterned(s) {
		return true
	}
	switch s[:1] + s[len(s)-1:] {
	case "<>", "{}", "[]", "()", "%%", "@@", "__":
		return true
	}
	if s[0] == '$' && word.all(s[1:]) && (!lower.in(s) || !upper.in(s)) || strings.HasPrefix(s, "$env:") {
		return true
	}
	return !token68.all(s) && containsAny(s, syntax...) || strings.Contains(s, "...") ||
		containsAny(strings.ToLower(s), standInWords...) || containsAny(s, shortStandInWords...) || containsAny(s, documented...)
}

// genuine reports whether s could be the random part of a live credential.
func genuine(s string) bool { return random(s) && !placeholder(s) }

// secretValue is [genuine] for a value whose format is not known, and so might be anything.
func secretValue(s string) bool {
	switch {
	case !random(s), hasAnyPrefix(s, notCredentials...), strings.Contains(s, "://"), isPath(s):
		return false
	case len(s) == 42 && strings.HasPrefix(s, "0x"): // the address of an Ethereum token
		return false
	case strings.HasPrefix(s, "eyJ") && strings.Contains(s, "."), strings.HasPrefix(s, "eyJhbGci"):
		return privateJWT(s)
	}
	if text, ok := decodeText(s); ok { // Kubernetes wants even "changeme" in base64.
		return realPassword(text)
	}
	return !placeholder(s)
}

func isPath(s string) bool {
	return hasAnyPrefix(s, "/etc/", "/run/", "/var/", "/tmp/", "/home/", "/usr/", "/opt/") ||
		hasAnySuffix(s, ".pem", ".key", ".json", ".txt", ".p8", ".p12", ".js", ".html", ".png", ".yml", ".yaml")
}

// realPassword judges a value in a place where only a password can stand.
// There it need not be random, only more than a stock word.
func realPassword(s string) bool {
	if decoded, err := url.PathUnescape(s); err == nil {
		s = decoded
	}
	if len(s) < shortestPassword || !letter.in(s) || !unquoted.all(s) || placeholder(s) {
		return false
	}
	if containsAny(strings.Map(undisguise, strings.ToLower(s)), stockWords...) {
		return len(s) >= 24 && random(s)
	}
	if !digit.in(s) {
		return len(s) >= 12 && upper.in(s) && lower.in(s) && random(s)
	}
	return random(s) || upper.in(s) && lower.in(s) && !strings.ContainsAny(s, "({[")
}

// undisguise reads "p@ssw0rd" as "password".
func undisguise(r rune) rune {
	if i := strings.IndexRune("@4310$5", r); i >= 0 {
		return rune("aaeioss"[i])
	}
	return r
}
