// Package atomicfile writes a file so that a crash leaves the old one or the new, never a mix.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// TempPattern matches the files that a crash can leave behind.
const TempPattern = ".onceward-*.tmp"

// Replace has fill write a new file in dir, and puts it in name's place. After
// an error name is as it was. The change survives a power cut only after SyncDir.
func Replace(dir *os.Root, name string, mode fs.FileMode, fill func(*os.File) error) error {
	return write(dir, mode, fill, func(temp string) error { return dir.Rename(temp, name) })
}

// Create has fill write a file that only its owner can read. The file appears at path
// only when it is whole and on disk. If path exists, the error is fs.ErrExist.
func Create(path string, fill func(*os.File) error) error {
	if _, err := os.Lstat(path); err == nil {
		return &fs.PathError{Op: "create", Path: path, Err: fs.ErrExist}
	}
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	name := filepath.Base(path)
	err = write(dir, 0o600, fill, func(temp string) error {
		// A link cannot replace a file that appeared meanwhile, but FAT and some network drives have none.
		if err := dir.Link(temp, name); err == nil || errors.Is(err, fs.ErrExist) {
			_ = dir.Remove(temp) // at worst a second name stays
			return err
		}
		return dir.Rename(temp, name)
	})
	if err != nil {
		return err
	}
	return SyncDir(dir)
}

// write fills and syncs a temporary file, and then has publish give it its name.
func write(dir *os.Root, mode fs.FileMode, fill func(*os.File) error, publish func(temp string) error) error {
	temp := ".onceward-" + rand.Text() + ".tmp"
	file, err := dir.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = publish(temp)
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
