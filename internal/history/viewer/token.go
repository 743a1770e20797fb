package viewer

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gustlock/gustlock/internal/atomicfile"
)

// shortestToken is the length that holds 128 bits in base 32.
const shortestToken = 26

// LoadToken returns the token that is kept in folder, so that bookmarks survive
// a restart. It makes one if there is none, or only the stump of one.
func LoadToken(folder string) (string, error) {
	path := filepath.Join(folder, "viewer-token")
	content, err := os.ReadFile(path)
	token := strings.TrimSpace(string(content))
	switch {
	case len(token) >= shortestToken:
		err = os.Chmod(path, 0o600)
	case err == nil || errors.Is(err, fs.ErrNotExist):
		token = rand.Text()
		if err = os.MkdirAll(folder, 0o700); err == nil {
			err = atomicfile.Write(path, []byte(token+"\n"), 0o600)
		}
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep the viewer's token: %w", err)
	}
	return token, nil
}
