//go:build unix

package sandbox

import (
	"os"

	"golang.org/x/sys/unix"
)

// stampOf returns the zero stamp for a path that is missing. isOwn says whether this user owns the file.
func stampOf(path string) (s stamp, isOwn bool) {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return stamp{}, false
	}
	return stamp{inode: stat.Ino, size: stat.Size, changedAt: stat.Ctim.Nano()}, int(stat.Uid) == os.Geteuid()
}

func mayRead(path string) bool { return unix.Access(path, unix.R_OK) == nil }
