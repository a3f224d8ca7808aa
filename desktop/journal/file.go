package journal

import (
	"io"
	"os"

	"github.com/onceward/onceward/internal/atomicfile"
)

// File is Storage in one file that only its owner can read. The caller sees to
// it that no other process uses it.
type File struct {
	dir  *os.Root
	name string
	file *os.File // nil until needed
	// size is the file's length, or 0 if a crash or a failure may have left more.
	size int64
	// named is set once the file's name is known to be durable.
	named bool
}

// NewFile returns the storage called name in dir. It is created when first used.
func NewFile(dir *os.Root, name string) *File { return &File{dir: dir, name: name} }

func (f *File) open() (err error) {
	if f.file == nil {
		f.file, err = f.dir.OpenFile(f.name, os.O_RDWR|os.O_CREATE, 0o600)
	}
	return err
}

// ReadAt implements Storage.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.open(); err != nil {
		return 0, err
	}
	return f.file.ReadAt(p, offset)
}

// Append implements Storage.
func (f *File) Append(offset int64, frame []byte) error {
	if err := f.prepare(offset); err != nil {
		return err
	}
	f.size = 0
	if _, err := f.file.WriteAt(frame, offset); err != nil {
		return err
	}
	if err := f.file.Sync(); err != nil {
		return err
	}
	f.size = offset + int64(len(frame))
	return nil
}

func (f *File) prepare(offset int64) error {
	if err := f.open(); err != nil {
		return err
	}
	if !f.named {
		if err := atomicfile.SyncDir(f.dir); err != nil {
			return err
		}
		f.named = true
	}
	if f.size == offset {
		return nil
	}
	// Synced apart, or a crash could leave the old tail behind a new frame that is torn.
	if err := f.file.Truncate(offset); err != nil {
		return err
	}
	return f.file.Sync()
}

// Replace implements Storage.
func (f *File) Replace(fill func(io.Writer) error) error {
	return atomicfile.Replace(f.dir, f.name, 0o600, func(next *os.File) error {
		defer f.Close() // Windows cannot rename over an open file
		return fill(next)
	})
}

// Close releases the file. Everything appended is already durable.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // see above
	}
	f.file, f.size, f.named = nil, 0, false
}
