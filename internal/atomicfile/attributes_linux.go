package atomicfile

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// replaceable reports whether the file has no other name, which a rename would leave with the old content.
func replaceable(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink == 1 }

// attributes are what a file has besides its content and its times. Its ACL is one of the extended ones.
type attributes struct {
	uid, gid, mode uint32
	// flags are those of chattr, or zero if the file system has none.
	flags    uint32
	extended map[string]string
}

// copyAttributes makes the attributes of next those of old, or fails.
func copyAttributes(old, next *os.File) error {
	want, err := attributesOf(old)
	if err != nil {
		return err
	}
	// Any of these may be refused, or ignored. Only the comparison below counts.
	fd := int(next.Fd())
	_ = unix.Fchown(fd, int(want.uid), int(want.gid))
	for name, value := range want.extended {
		_ = unix.Fsetxattr(fd, name, []byte(value), 0)
	}
	_ = unix.Fchmod(fd, want.mode)

	got, err := attributesOf(next)
	if err == nil && (got.uid != want.uid || got.gid != want.gid || got.mode != want.mode || got.flags != want.flags || !maps.Equal(got.extended, want.extended)) {
		return errAttributes
	}
	return err
}

func attributesOf(file *os.File) (attributes, error) {
	const (
		maxExtended = 64 << 10 // Linux's limit on a value, and on the list of names
		// layoutFlags (extents and inline data) say how the content is stored, so they follow its size.
		layoutFlags = 0x00080000 | 0x10000000
	)
	fd := int(file.Fd())
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return attributes{}, err
	}
	flags, _ := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
	found := attributes{stat.Uid, stat.Gid, stat.Mode &^ unix.S_IFMT, flags &^ layoutFlags, map[string]string{}}

	buffer := make([]byte, maxExtended)
	n, err := unix.Flistxattr(fd, buffer)
	if errors.Is(err, unix.ENOTSUP) {
		return found, nil
	} else if err != nil {
		return found, err
	}
	for name := range strings.FieldsFuncSeq(string(buffer[:n]), func(r rune) bool { return r == 0 }) {
		if n, err = unix.Fgetxattr(fd, name, buffer); err != nil {
			return found, err
		}
		found.extended[name] = string(buffer[:n])
	}
	return found, nil
}
