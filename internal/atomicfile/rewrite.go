package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// errAttributes says that a new file cannot stand in for an old one.
var errAttributes = errors.New("the file's attributes cannot be copied")

// Rewrite gives new content to old, the open regular file name in dir, and changes
// nothing else about it: not its hard links, owner, mode or extended attributes.
//
// If a new file can be made the same in all of those, Rewrite is atomic, like Replace.
// Otherwise it writes in place, and a crash can leave a mix of the old and the new.
func Rewrite(dir *os.Root, name string, old *os.File, content []byte) error {
	info, err := old.Stat()
	if err != nil {
		return err
	}
	if !replaceable(info) {
		return overwrite(dir, name, info, content)
	}
	err = Replace(dir, name, 0o600, func(next *os.File) error {
		if _, err := next.Write(content); err != nil {
			return err
		}
		if copyAttributes(old, next) != nil { // after the write, which would clear a setuid bit
			return errAttributes
		}
		return nil
	})
	switch {
	case err == nil:
		return SyncDir(dir)
	// The folder may be read-only, or the file a mount point, as it often is in a container.
	case errors.Is(err, errAttributes), errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS), errors.Is(err, syscall.EBUSY):
		return overwrite(dir, name, info, content)
	default:
		return err
	}
}

func overwrite(dir *os.Root, name string, old fs.FileInfo, content []byte) error {
	file, err := dir.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !os.SameFile(old, info) {
		return errors.Join(errors.New("another program replaced the file meanwhile"), err)
	}
	// What makes the file longer goes first, so that a full disk is met while the old content is whole.
	overlap := min(info.Size(), int64(len(content)))
	if _, err := file.WriteAt(content[overlap:], overlap); err != nil {
		return errors.Join(err, file.Truncate(info.Size()))
	}
	if _, err = file.WriteAt(content[:overlap], 0); err == nil {
		err = errors.Join(file.Truncate(int64(len(content))), file.Sync())
	}
	if err != nil {
		return fmt.Errorf("the file may be partly written: %s", err.Error())
	}
	return nil
}
