// Package secrets finds credentials in text.
//
// One pass looks for short marks, such as a vendor's prefix or the word
// "token", and a matcher reads only what surrounds each. A hook is a new
// process for every call, so nothing is compiled and all tables are static.
// Every function is safe for concurrent use and takes linear time.
package secrets

import (
	"slices"
	"strings"
)

// Match is one secret.
type Match struct {
	Kind       string // for people: "GitHub personal access token"
	Start, End int    // byte offsets of the secret itself
	// Certain is set for a vendor's format, a private key with a body and a
	// password in a connection string, but not for a value that is merely
	// random and under a secret-like name.
	Certain bool
}

// The kinds that belong to no vendor.
const (
	kindPEM        = "private key"
	kindOpenSSH    = "OpenSSH private key"
	kindPGP        = "PGP private key"
	kindPuTTY      = "PuTTY private key"
	kindEncodedPEM = "base64-encoded private key"
	kindJWT        = "signed JSON Web Token"
	kindURL        = "password in a URL"
	kindConnection = "password in a connection string"
	kindCommand    = "password on a command line"
	kindLoginFile  = "password in a login file"
	kindSignedURL  = "Azure shared access signature"
	kindBasic      = "Basic authentication login"
	kindBearer     = "bearer token"
	kindPassword   = "password"
	kindNamed      = "random value under a secret-like name"
)

const redacted = "[redacted]"

// Find returns the secrets in text, sorted and not overlapping. The name is
// the path of the file that holds the text, or "".
func Find(name, text string) []Match {
	s := scanner{file: name[strings.LastIndexAny(name, `/\`)+1:], text: text}
	s.scan()
	return merge(s.found)
}

// Mask replaces each secret in text by "[redacted]".
func Mask(text string) string {
	// In pasted output, a colour code can stand anywhere in a secret or after its name.
	if plain := withoutColours(text); len(plain) < len(text) && len(Find("", plain)) > 0 {
		text = plain
	}
	// Removing one secret can lay bare another that was glued to it. The
	// rounds are limited to keep the time linear.
	for range 4 {
		matches := Find("", text)
		if len(matches) == 0 {
			break
		}
		var b strings.Builder
		end := 0
		for _, m := range matches {
			b.WriteString(text[end:m.Start])
			b.WriteString(redacted)
			end = m.End
		}
		b.WriteString(text[end:])
		text = b.String()
	}
	return text
}

func withoutColours(text string) string {
	if !strings.Contains(text, "\x1b[") {
		return text
	}
	pieces := strings.Split(text, "\x1b[")
	for i := 1; i < len(pieces); i++ {
		if rest := strings.TrimLeft(pieces[i], "0123456789;:"); strings.HasPrefix(rest, "m") || strings.HasPrefix(rest, "K") {
			pieces[i] = rest[1:]
		}
	}
	return strings.Join(pieces, "")
}

// A finding is a match before overlaps are settled.
type finding struct {
	Match
	byShape bool // known by its own look, which says more than its surroundings
}

// merge joins findings that overlap, under the most telling kind, so that
// masking leaves no part of either. Of two formats that start together, the
// one found later has matched more fixed text.
func merge(found []finding) []Match {
	slices.SortStableFunc(found, func(a, b finding) int { return a.Start - b.Start })
	var matches []Match
	byShape := false
	for _, f := range found {
		if len(matches) == 0 || f.Start >= matches[len(matches)-1].End {
			matches, byShape = append(matches, f.Match), f.byShape
			continue
		}
		last := &matches[len(matches)-1]
		last.End = max(last.End, f.End)
		if f.byShape && (!byShape || f.Start == last.Start) || f.Certain && !last.Certain {
			last.Kind, last.Certain, byShape = f.Kind, f.Certain, f.byShape
		}
	}
	return matches
}
