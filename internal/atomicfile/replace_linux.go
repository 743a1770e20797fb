package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// replaceUnsynced swaps the names, because ext4 writes a file out when it is renamed
// over another, which takes a quarter of a millisecond: a tenth of a hook.
func replaceUnsynced(temp, path string) error {
	if unix.Renameat2(unix.AT_FDCWD, temp, unix.AT_FDCWD, path, unix.RENAME_EXCHANGE) != nil {
		return os.Rename(temp, path) // There is none to swap with.
	}
	return os.Remove(temp)
}
