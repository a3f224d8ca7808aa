// Package atomicfile replaces a file so that a crash leaves the old one or the new, never a mix.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"runtime"
)

// TempPattern matches the files that a crash can leave behind.
const TempPattern = ".onceward-*.tmp"

// Replace has fill write a new file in dir, and puts it in name's place. After
// an error name is as it was. The change survives a power cut only after SyncDir.
func Replace(dir *os.Root, name string, mode fs.FileMode, fill func(*os.File) error) error {
	temp := ".onceward-" + rand.Text() + ".tmp"
	file, err := dir.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = dir.Rename(temp, name)
	}
	if err != nil {
		_ = dir.Remove(temp) // the first error is the one to tell
	}
	return err
}

// SyncDir makes the names in dir durable.
func SyncDir(dir *os.Root) error {
	if runtime.GOOS == "windows" { // which cannot flush a directory opened for reading
		return nil
	}
	self, err := dir.Open(".")
	if err != nil {
		return err
	}
	return errors.Join(self.Sync(), self.Close())
}
