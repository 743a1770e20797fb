package secrets

import (
	"slices"
	"strings"
)

// A sense is what a name says about its value.
type sense int

const (
	notSecret sense = iota
	vagueName       // as often an id or a hash: "token", "maps_key"
	secretName
	passwordName
)

// shortest is the length below which a value is not taken for a secret.
func (s sense) shortest() int {
	switch s {
	case passwordName:
		return 10
	case secretName:
		return 16
	}
	return 20
}

// trailingWords can end a name without changing what it names.
var trailingWords = []string{
	"value", "val", "string", "str", "raw", "plain", "hex", "base", "b", "data", "header",
	"prod", "production", "live", "staging", "dev", "test", "old", "new", "v",
}

// harmlessWords say that a value is public, made up, or a handle.
var harmlessWords = []string{
	"public", "pub", "publishable", "site", "anon", "example", "sample", "fake", "dummy", "mock", "invalid",
	"page", "next", "continuation", "pagination", "cursor", "sync", "idempotency", "csrf", "xsrf",
	"authenticity", "verification", "hashed", "encrypted", "sealed",
}

// grantingWords make a key or a token a credential.
var grantingWords = []string{
	"api", "secret", "access", "private", "priv", "signing", "encryption", "master", "account", "shared",
	"subscription", "license", "app", "application", "auth", "client", "admin", "service", "hmac", "jwt",
	"storage", "refresh", "bearer", "bot", "deploy", "consumer", "webhook", "secretor",
}

// lookupWords make a key an index into something.
var lookupWords = []string{
	"cache", "partition", "sort", "primary", "foreign", "row", "object", "map", "hash", "index", "lookup", "dedupe",
	"gpg", "pgp", "host", "ssh", "project", "issue", "routing", "search", "instrumentation", "verify",
	"verifier", "blob", "kms", "unique",
}

// readName judges a name by its last word, as English does: a "token_id" is an
// id. It also returns the name in lower case without separators.
func readName(name string) (sense, string) {
	var words []string
	for i := 0; i < len(name); {
		end := wordEnd(name, i)
		if letter.has(name[i]) {
			words = append(words, strings.ToLower(name[i:end]))
		}
		i = end
	}
	for len(words) > 1 && slices.Contains(trailingWords, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 || slices.ContainsFunc(words, func(w string) bool { return slices.Contains(harmlessWords, w) }) {
		return notSecret, ""
	}
	joined, last := strings.Join(words, ""), words[len(words)-1]
	granted := func(noun string) bool { return hasAnySuffix(strings.TrimSuffix(joined, noun), grantingWords...) }
	variable := !lower.in(name) && len(words) > 1 // an environment variable's style
	switch {
	case hasAnySuffix(last, "password", "passwd", "passphrase", "requirepass") || last == "pass" || last == "pwd" || last == "pw":
		return passwordName, joined
	case strings.HasSuffix(last, "secret"), last == "authorization":
		return secretName, joined
	case strings.HasSuffix(last, "token"):
		if variable || granted("token") {
			return secretName, joined
		}
		return vagueName, joined
	case strings.HasSuffix(last, "key"):
		switch {
		case granted("key"):
			return secretName, joined
		case last != "key" || len(words) == 1 || slices.Contains(lookupWords, words[len(words)-2]):
			return notSecret, ""
		case variable:
			return secretName, joined
		}
		return vagueName, joined
	case last == "auth", last == "credential", last == "credentials", last == "pat":
		return vagueName, joined
	}
	return notSecret, ""
}

// wordEnd returns the end of the word at i, in any style of name. Whatever is
// not a letter stands alone.
func wordEnd(s string, i int) int {
	if !letter.has(s[i]) {
		return i + 1
	}
	end := i + 1
	if upper.has(s[i]) && end < len(s) && upper.has(s[end]) {
		for end < len(s) && upper.has(s[end]) && (end+1 == len(s) || !lower.has(s[end+1])) {
			end++
		}
		return end
	}
	for end < len(s) && lower.has(s[end]) {
		end++
	}
	return end
}
