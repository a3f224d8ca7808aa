//go:build !linux

package atomicfile

import (
	"io/fs"
	"os"
)

// replaceable is false because a file here has an ACL, a creation time and flags
// that are not among its extended attributes, and that a new file would lose.
func replaceable(fs.FileInfo) bool { return false }

func copyAttributes(_, _ *os.File) error { return errAttributes }
