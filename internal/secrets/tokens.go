package secrets

import (
	"encoding/base64"
	"strings"
)

// token matches a vendor's format whose mark is text[start:markEnd].
func (s *scanner) token(f *format, start, markEnd int) int {
	inside := f.lead.max > 0
	if !inside && !f.address && !s.startsWord(start) || f.alone && (dotted|plus|slash).has(s.at(start-1)) {
		return start
	}
	read := s.skip(markEnd, f.body.chars)
	end := read
	for end > markEnd && strings.IndexByte(".,;)]}>", s.text[end-1]) >= 0 { // the sentence's, not the token's
		end--
	}
	body := s.text[markEnd:end]
	if !f.body.fits(body) || alnum.has(s.at(end)) || f.dots > 0 && strings.Count(body, ".") != f.dots {
		return read
	}
	switch {
	case inside:
		first := s.skipBack(start, f.lead.chars, f.lead.max)
		lead := s.text[first:start]
		if !f.lead.fits(lead) || !strings.HasPrefix(lead, f.leadStarts) {
			return read
		}
		start, body = first, strings.TrimPrefix(lead, f.leadStarts)+body
	case f.address:
		start = markEnd
	}
	if genuine(body) && !s.firebaseWebKey(start) && !s.insideBlob(start, markEnd, end) {
		s.addShape(f.kind, start, end)
	}
	return read
}

func (r run) fits(s string) bool {
	return len(s) >= r.min && len(s) <= r.max && r.chars.all(s)
}

// insideBlob reports whether a token is a chance stretch of base64 data, in
// which any mark without punctuation turns up sooner or later.
func (s *scanner) insideBlob(start, markEnd, end int) bool {
	if markEnd-start > 5 || !base64Std.all(s.text[start:end]) {
		return false
	}
	const long = 40
	after := s.text[end:min(len(s.text), end+long)]
	return s.at(start-1) == '+' || s.at(end) == '+' || s.at(end) == '=' ||
		start-s.skipBack(start, base64Std, long) == long || len(after) == long && base64Std.all(after)
}

// firebaseWebKey reports whether a Google key at start is part of a Firebase
// client configuration, which is shipped to every user by design.
func (s *scanner) firebaseWebKey(start int) bool {
	return strings.HasPrefix(s.text[start:], "AIza") &&
		(s.file == "google-services.json" || s.file == "GoogleService-Info.plist" ||
			containsAny(s.around(start, 300), "authDomain", "messagingSenderId"))
}

func (s *scanner) jwt(start, _ int) int {
	if !s.startsWord(start) {
		return start
	}
	read := s.skip(start, dotted)
	token := strings.TrimRight(s.text[start:read], ".")
	// A dot before it makes it the tail of another format.
	if strings.Count(token, ".") == 2 && s.at(start-1) != '.' && privateJWT(token) {
		s.addShape(kindJWT, start, start+len(token))
	}
	return read
}

// privateJWT reports whether a token is signed and is neither a tutorial's nor
// Supabase's anonymous key, which is public.
func privateJWT(token string) bool {
	_, rest, _ := strings.Cut(token, ".")
	payload, signature, _ := strings.Cut(rest, ".")
	if len(payload) < 10 || len(signature) < 20 || !genuine(signature) {
		return false
	}
	claims, _ := base64.RawURLEncoding.DecodeString(payload)
	return !containsAny(string(claims), `"1234567890"`, "John Doe", `"some":"payload"`, `"anon"`, "supabase-demo")
}

// decodeText returns what s encodes, if it is base64 for printable text.
func decodeText(s string) (string, bool) {
	b, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(s, "="))
	text := strings.TrimSuffix(string(b), "\n")
	return text, err == nil && text != "" && (unquoted | quote | blank).all(text)
}
