package secrets

import (
	"strings"
	"sync"
)

// A scanner holds the state of one call.
type scanner struct {
	file  string // without its folder
	text  string
	found []finding

	// How far each matcher has read. It ignores its marks before that point,
	// or a text made of marks would take quadratic time.
	readTo [len(formats) + contextCount]int
	bareTo int // likewise for values without quotes
}

// A context is a rule that needs more than a row in [formats].
type context struct {
	marks []string
	// match reads around the mark at text[start:end] and says how far it read.
	match func(s *scanner, start, end int) int
}

// contextCount is spelt out because len(contexts) would make [scanner] refer to itself.
const contextCount = 13

var contexts = [contextCount]context{
	{[]string{
		"key", "Key", "KEY", "token", "Token", "TOKEN", "secret", "Secret", "SECRET",
		"pass", "Pass", "PASS", "pwd", "Pwd", "PWD", "auth", "Auth", "AUTH",
		"credential", "Credential", "CREDENTIAL", "_PAT", "_pat", "_PW", "_pw",
	}, (*scanner).assignment},
	{[]string{"PRIVATE KEY"}, (*scanner).armouredKey},
	{[]string{"Private-Lines:"}, (*scanner).puttyKey},
	{[]string{"LS0tLS1CRUdJTi"}, (*scanner).encodedKey},
	{[]string{"eyJ"}, (*scanner).jwt},
	{[]string{"://", `:\/\/`}, (*scanner).urlLogin},
	{[]string{"@tcp(", "@unix("}, (*scanner).mysqlLogin},
	{[]string{" -u ", " --user ", " --user="}, (*scanner).curlLogin},
	{[]string{" -p"}, (*scanner).passwordFlag},
	{[]string{"&sig=", "?sig=", ";sig="}, (*scanner).signedURL},
	{[]string{"Bearer ", "bearer "}, (*scanner).bearer},
	{[]string{"Basic ", "basic "}, (*scanner).basic},
	{[]string{"IDENTIFIED BY ", "identified by ", "-SecureString "}, (*scanner).quotedPassword},
}

// gram is how many bytes of a mark the single pass looks at.
const gram = 3

// A trigger ties a mark to its rule.
type trigger struct {
	mark   string
	offset uint8  // of the gram within the mark
	rule   uint16 // counts through formats, then contexts
	next   uint16 // in the same bucket; 0 ends the chain
}

// index finds triggers by the hash of their gram. It is filled on first use,
// and kept small because each page touched costs a fresh process a fault.
var index struct {
	once     sync.Once
	present  [1 << 16 / 64]uint64
	buckets  [1024]uint16
	count    uint16
	triggers [400]trigger // enough for the tables; every test fails if not
}

func hash(a, b, c byte) uint32 { return hashWord(uint32(a) | uint32(b)<<8 | uint32(c)<<16) }

// hashWord gives 16 bits; the factor's zero low byte drops the word's fourth byte.
func hashWord(w uint32) uint32 { return w * 0x9e377b00 >> 16 }

func present(h uint32) bool { return index.present[h>>6&1023]&(1<<(h&63)) != 0 }

// bucket hashes anew, so that a gram which is [present] by accident mostly finds no chain.
func bucket(a, b, c byte) *uint16 {
	return &index.buckets[(uint(a)*961+uint(b)*31+uint(c))%uint(len(index.buckets))]
}

func buildIndex() {
	add := func(rule int, mark string, offset int, third byte) {
		h := hash(mark[offset], mark[offset+1], third)
		first := bucket(mark[offset], mark[offset+1], third)
		index.present[h>>6] |= 1 << (h & 63)
		index.count++
		index.triggers[index.count] = trigger{mark, uint8(offset), uint16(rule), *first}
		*first = index.count
	}
	for rule := range formats {
		for _, mark := range formats[rule].marks {
			if len(mark) >= gram {
				// A prefix mostly ends in punctuation, which makes its end the rarer part.
				add(rule, mark, len(mark)-gram, mark[len(mark)-1])
				continue
			}
			for c := range byte(128) {
				if formats[rule].body.chars.has(c) {
					add(rule, mark, 0, c)
				}
			}
		}
	}
	for i := range contexts {
		for _, mark := range contexts[i].marks {
			add(len(formats)+i, mark, 0, mark[gram-1])
		}
	}
}

func (s *scanner) scan() {
	index.once.Do(buildIndex)
	text := s.text
	for at := nextCandidate(text, 0); at >= 0; at = nextCandidate(text, at+1) {
		for i := *bucket(text[at], text[at+1], text[at+2]); i != 0; i = index.triggers[i].next {
			t := &index.triggers[i]
			start := at - int(t.offset)
			if start < s.readTo[t.rule] || text[start] != t.mark[0] || !strings.HasPrefix(text[start:], t.mark) {
				continue
			}
			if rule, end := int(t.rule), start+len(t.mark); rule < len(formats) {
				s.readTo[rule] = s.token(&formats[rule], start, end)
			} else {
				s.readTo[rule] = contexts[rule-len(formats)].match(s, start, end)
			}
		}
	}
}

// nextCandidate returns the first offset from at on where a gram may lie, or -1.
// Nearly all the time is spent here, hence the unrolling.
func nextCandidate(text string, at int) int {
	for ; at+8 <= len(text); at += 6 {
		b := text[at : at+8]
		w := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		switch {
		case present(hashWord(uint32(w))):
			return at
		case present(hashWord(uint32(w >> 8))):
			return at + 1
		case present(hashWord(uint32(w >> 16))):
			return at + 2
		case present(hashWord(uint32(w >> 24))):
			return at + 3
		case present(hashWord(uint32(w >> 32))):
			return at + 4
		case present(hashWord(uint32(w >> 40))):
			return at + 5
		}
	}
	for ; at+gram <= len(text); at++ {
		if present(hash(text[at], text[at+1], text[at+2])) {
			return at
		}
	}
	return -1
}

// addShape records a secret that is known by its own look.
func (s *scanner) addShape(kind string, start, end int) {
	s.found = append(s.found, finding{Match{kind, start, end, true}, true})
}

// add records a secret that is known by its surroundings.
func (s *scanner) add(kind string, start, end int, certain bool) {
	s.found = append(s.found, finding{Match: Match{kind, start, end, certain}})
}

// at returns the byte at i, or 0 outside the text.
func (s *scanner) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

// skip returns the end of the run of chars that starts at i.
func (s *scanner) skip(i int, chars class) int {
	for i < len(s.text) && chars.has(s.text[i]) {
		i++
	}
	return i
}

// skipBack returns the start of the run of chars that ends at i, up to limit long.
func (s *scanner) skipBack(i int, chars class, limit int) int {
	for stop := max(0, i-limit); i > stop && chars.has(s.text[i-1]); {
		i--
	}
	return i
}

// around returns the text within reach of an offset.
func (s *scanner) around(i, reach int) string {
	return s.text[max(0, i-reach):min(len(s.text), i+reach)]
}

// startsWord reports whether a word starts at i. The end of an escape such as
// \n, %3D or a colour code is no part of one.
func (s *scanner) startsWord(i int) bool {
	return !alnum.has(s.at(i-1)) || s.at(i-2) == '\\' || s.at(i-3) == '%' ||
		s.at(i-1) == 'm' && strings.HasSuffix(strings.TrimRight(s.text[max(i-24, 0):i-1], "0123456789;"), "\x1b[")
}
