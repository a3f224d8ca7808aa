package desktop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"
	"github.com/gofrs/flock"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/userpath"
)

// DefaultStateDir returns the folder for a desktop's state in the user's profile.
func DefaultStateDir() string {
	if stateIsData() {
		return filepath.Join(xdg.StateHome, "onceward", "standalone-desktop")
	}
	return filepath.Join(xdg.StateHome, "onceward", "desktop")
}

// stateIsData reports whether the user's state and data directories are one, as on macOS and
// Windows. There onceward/desktop is the state folder of `onceward up`.
func stateIsData() bool { return filepath.Clean(xdg.StateHome) == filepath.Clean(xdg.DataHome) }

// stateDirOf returns the absolute path of the given state folder, or of the default one.
func stateDirOf(given string) (string, error) {
	dir, err := userpath.Absolute(cmp.Or(given, DefaultStateDir()))
	own, ofUp := DefaultStateDir(), filepath.Join(xdg.DataHome, "onceward", "desktop")
	if err != nil || !stateIsData() || dir != own && dir != ofUp {
		return dir, err
	}
	if err := splitState(ofUp, own); err != nil {
		return "", fmt.Errorf("separate the state folders of `up` and `desktop` in %s: %w", filepath.Dir(own), err)
	}
	return dir, nil
}

// splitState migrates the folder that `up` and `desktop` shared in the first release. It runs once: own exists afterwards.
//
// Both keep the policy and the files beside it. The device's identity and journal go to `desktop`,
// unless they are those of `up`. The other of the two starts as a new device, so no call can run twice.
func splitState(shared, own string) error {
	if _, err := os.Lstat(own); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Lstat(shared); errors.Is(err, fs.ErrNotExist) {
		return os.MkdirAll(own, 0o700)
	}
	staged, err := os.MkdirTemp(filepath.Dir(own), ".desktop-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	// This comes before the lock, because Windows cannot read a locked file.
	if err := os.CopyFS(staged, os.DirFS(shared)); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(shared, lockFile), flock.SetPermissions(0o600))
	defer lock.Close()
	if locked, err := lock.TryLock(); !locked {
		return cmp.Or(err, errors.New("a desktop is using it; stop that one first"))
	}
	for _, name := range []string{lockFile, identityFile, journalFile} {
		if err := os.RemoveAll(filepath.Join(staged, name)); err != nil {
			return err
		}
	}
	var moving []string
	if !belongsToUp(shared) {
		moving = []string{identityFile, journalFile}
	}
	for _, name := range moving { // linked and then removed, so that a crash loses neither
		if err := os.Link(filepath.Join(shared, name), filepath.Join(staged, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := os.Rename(staged, own); err != nil {
		return err
	}
	for _, name := range moving {
		if err := os.RemoveAll(filepath.Join(shared, name)); err != nil {
			return err
		}
	}
	return nil
}

// belongsToUp reports whether a state folder was never paired, and last registered with the session that `up` keeps beside it.
func belongsToUp(dir string) bool {
	var stored identity
	text, _ := os.ReadFile(filepath.Join(dir, identityFile)) // a missing or damaged one is nobody's
	token, err := os.ReadFile(filepath.Join(filepath.Dir(dir), "desktop.token"))
	return err == nil && api.Unmarshal(text, &stored) == nil &&
		stored.Pairing == pairing{} && stored.Session == hashOf(strings.TrimSpace(string(token)))
}
