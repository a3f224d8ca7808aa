package desktop

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/onceward/onceward/internal/atomicfile"
)

// marks is a durable set of texts. It is a folder with an empty file for each, so
// that another process can add to it, and a look-up costs the same at any size. The zero marks is empty.
type marks struct{ path string }

// has returns an error if it cannot tell.
func (m marks) has(text string) (found bool, err error) {
	if m.path == "" {
		return false, nil
	}
	if _, err = os.Lstat(filepath.Join(m.path, hashOf(text))); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// add returns once the mark is durable.
func (m marks) add(text string) error {
	if found, _ := m.has(text); found || m.path == "" {
		return nil
	}
	if err := os.MkdirAll(m.path, 0o700); err != nil {
		return err
	}
	dir, err := os.OpenRoot(m.path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return errors.Join(dir.WriteFile(hashOf(text), nil, 0o600), atomicfile.SyncDir(dir))
}
