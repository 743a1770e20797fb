package secrets

import "strings"

const longestLogin = 400

// urlLogin matches the password in scheme://user:password@host.
func (s *scanner) urlLogin(_, start int) int {
	end := s.skip(start, unquoted&^slash)
	authority := s.text[start:min(end, start+longestLogin)]
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		s.login(kindURL, start, start+at)
	} else if _, port, ok := strings.Cut(authority, ":"); ok && alnum.all(port) && letter.in(port) {
		// No port has letters: this is a password in base64 whose slashes nobody escaped.
		if at := s.skip(end, padded); s.at(at) == '@' && random(s.text[end-len(port):at]) {
			s.login(kindURL, start, at)
		}
	}
	return end - 1 // the next mark's colon may have been read
}

// mysqlLogin matches user:password@tcp(host), the form of Go's MySQL driver.
func (s *scanner) mysqlLogin(start, end int) int {
	s.login(kindConnection, s.skipBack(start, unquoted&^(slash|equals), 100), start)
	return end + 30
}

func (s *scanner) curlLogin(mark, start int) int {
	start = s.skip(start, quote)
	end := s.skip(start, unquoted)
	if strings.Contains(s.text[start:end], ":") && strings.Contains(s.around(mark, 300), "curl") {
		s.login(kindCommand, start, end)
	}
	return end
}

// login matches the password in text[start:end], which is user:password.
func (s *scanner) login(kind string, start, end int) {
	user, password, _ := strings.Cut(s.text[start:end], ":")
	afterPort := strings.TrimLeft(password, "0123456789")
	if afterPort != password && hasAnyPrefix(afterPort, "?", ",", ";") && containsAny(afterPort, "=", ":") {
		return // host:port, with an @ somewhere in the parameters
	}
	if !strings.Contains(user, "${") && password != user && realPassword(password) {
		s.add(kind, end-len(password), end, true)
	}
}

// passwordFlag matches -p for the few programs where it is not a port or a path.
func (s *scanner) passwordFlag(mark, end int) int {
	start := s.skip(s.skip(end, blank), quote)
	end = s.skip(start, unquoted)
	if end-start < 8 {
		return end
	}
	line := s.text[s.skipBack(mark, unquoted|blank|quote, 120):mark]
	if value := s.text[start:end]; containsAny(line, "mysql", "mariadb", "sshpass", " login") &&
		!containsAny(value, ":", "/") && genuine(value) && realPassword(value) {
		s.add(kindCommand, start, end, false)
	}
	return end
}

// quotedPassword matches the string after a phrase that announces a password.
func (s *scanner) quotedPassword(_, end int) int {
	start := s.skip(end, quote)
	end = s.skip(start, unquoted)
	if quote.has(s.at(end)) && realPassword(s.text[start:end]) {
		s.add(kindPassword, start, end, false)
	}
	return end
}

func (s *scanner) bearer(_, start int) int {
	read := s.skip(start, token68)
	value := strings.TrimRight(s.text[start:read], ".")
	if len(value) >= 16 && secretValue(value) {
		s.add(kindBearer, start, start+len(value), false)
	}
	return start + len(value) - len("Bearer")
}

func (s *scanner) basic(_, start int) int {
	end := s.skip(start, padded)
	s.encodedLogin(start, end)
	return start
}

// encodedLogin matches user:password in base64, as HTTP, Docker and npm write
// it. It reports whether the text has that form, secret or not.
func (s *scanner) encodedLogin(start, end int) bool {
	if end-start < 12 {
		return false
	}
	text, ok := decodeText(s.text[start:end])
	user, password, found := strings.Cut(text, ":")
	if !ok || !found {
		return false
	}
	// Some services take their key as the user's name.
	if password != user && realPassword(password) || len(user) >= 20 && secretValue(user) {
		s.add(kindBasic, start, end, true)
	}
	return true
}

// signedURL matches the signature that makes an Azure URL a credential.
func (s *scanner) signedURL(mark, start int) int {
	end := start
	for padded.has(s.at(end)) || s.at(end) == '%' {
		end++
	}
	if end-start >= 40 && containsAny(s.around(mark, 300), "sv=", "sr=") && genuine(s.text[start:end]) {
		s.add(kindSignedURL, start, end, true)
	}
	return end
}
