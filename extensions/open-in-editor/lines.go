package openineditor

import (
	"bytes"
	"hash/fnv"
	"strings"
)

// fingerprint is a short hash of each line of a file. It finds the changed line
// where a tool's arguments cannot, as for a deletion, and keeps no text on disk.
type fingerprint []byte

const bytesPerLine = 3

func fingerprintOf(content string) fingerprint {
	var f fingerprint
	hash := fnv.New32a()
	for line := range strings.Lines(content) {
		hash.Reset()
		_, _ = hash.Write([]byte(strings.TrimRight(line, "\r\n"))) // A hash cannot fail.
		f = hash.Sum(f)[:len(f)+bytesPerLine]
	}
	return f
}

// firstChange is the first line that differs from before, or else the last line.
// A file with no change, as after a move, gives 1.
func (f fingerprint) firstChange(before fingerprint) int {
	if bytes.Equal(f, before) {
		return 1
	}
	same := 0
	for same < min(len(f)-1, len(before)) && f[same] == before[same] {
		same++
	}
	return same/bytesPerLine + 1
}
