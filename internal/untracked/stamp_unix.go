//go:build unix

package untracked

import (
	"os"

	"golang.org/x/sys/unix"
)

// stampOf takes a path from the open folder root, which spares the kernel most
// of the way there. It does not follow a link.
func stampOf(root *os.File, path string) stamp {
	var stat unix.Stat_t
	if unix.Fstatat(int(root.Fd()), path, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return stamp{}
	}
	// Archive tools put a folder's mtime back; its ctime they cannot.
	return stamp{changed: stat.Ctim.Nano(), others: stat.Mtim.Nano() ^ int64(stat.Ino)<<20 ^ stat.Size, isDir: stat.Mode&unix.S_IFMT == unix.S_IFDIR}
}
