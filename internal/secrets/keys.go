package secrets

import (
	"encoding/base64"
	"strings"
)

const (
	shortestKey = 60 // an Ed25519 key in PKCS #8 has 64 characters
	fullLine    = 32 // writers wrap at 64 or more, people sometimes earlier
)

// armouredKey matches PEM, OpenSSH and PGP keys.
func (s *scanner) armouredKey(start, end int) int {
	label := s.text[s.skipBack(start, upper|digit|blank, 30):start]
	if !strings.Contains(label, "BEGIN ") {
		return end
	}
	kind := kindPEM
	switch {
	case strings.Contains(label, "OPENSSH"):
		kind = kindOpenSSH
	case strings.Contains(label, "PGP"):
		kind = kindPGP
	}
	if strings.HasPrefix(s.text[end:], " BLOCK") {
		end += len(" BLOCK")
	}
	return s.keyBody(kind, s.skip(end, dash|blank), shortestKey)
}

func (s *scanner) puttyKey(_, end int) int {
	return s.keyBody(kindPuTTY, s.skip(end, blank|digit), 40)
}

// keyBody matches lines of base64 from i on. Between them it allows whatever
// a language needs to continue a string, but no more than a few letters.
func (s *scanner) keyBody(kind string, i, need int) int {
	var start, end, evidence, stray int
	for gap := i; i < len(s.text) && i-gap < 200 && stray <= 24; {
		rest := s.text[i:]
		if hasAnyPrefix(rest, "----", "Private-") {
			break
		}
		switch {
		case rest[0] == '\\' && s.at(i+1) != '\\' && s.at(i+1) != '/':
			i = min(i+2, len(s.text))
		case start == 0 && hasAnyPrefix(rest, "Proc-Type:", "DEK-Info:", "Version:", "Comment:"):
			i = s.skip(i, unquoted|blank)
			gap = i
		case padded.has(rest[0]):
			line := s.text[i:s.skip(i, padded)]
			switch {
			case len(line) >= fullLine:
				if start == 0 {
					start = i
				}
				if !hex.all(line) && genuine(line) {
					evidence += len(line)
				}
				end, gap, stray = i+len(line), i+len(line), 0
			case start > 0 && stray == 0 && len(line) > 1 && (strings.Contains(line, "=") || s.beforeFooter(i+len(line))):
				end = i + len(line)
			case alnum.in(line):
				stray += len(line)
			}
			i += len(line)
		default:
			i++
		}
	}
	shortened := evidence < 200 && containsAny(s.text[end:min(len(s.text), end+8)], "...", "…")
	if evidence >= need && !shortened {
		s.addShape(kind, start, end)
	}
	return max(end, i-len("PRIVATE KEY"))
}

func (s *scanner) beforeFooter(i int) bool {
	return containsAny(s.text[i:min(len(s.text), i+40)], "--END", "- END", "Private-MAC")
}

// encodedKey matches a PEM key in a second layer of base64, as Kubernetes stores it.
func (s *scanner) encodedKey(start, _ int) int {
	end := s.skip(start, padded)
	if end-start >= 140 {
		header, _ := base64.StdEncoding.DecodeString(s.text[start : start+64])
		if strings.Contains(string(header), "PRIVATE KEY") {
			s.addShape(kindEncodedPEM, start, end)
		}
	}
	return end
}
