package desktop

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/atomicfile"
)

// The files of a state folder.
const (
	lockFile     = "desktop.lock"
	identityFile = "device.json"
	journalFile  = "journal"
	policyFile   = "policy.toml"

	identityVersion = 1
)

// state is a state folder that this process alone is using.
type state struct {
	dir      *os.Root
	lock     *flock.Flock
	identity identity
}

type identity struct {
	Version  int    `json:"version"`
	DeviceID string `json:"deviceId"`
	// Session is a hash of the token with which DeviceID last registered.
	Session string  `json:"session,omitzero"`
	Pairing pairing `json:"pairing,omitzero"`
}

// pairing is a token, which is sent to no server but the one that issued it.
type pairing struct {
	Server string `json:"server"`
	Code   string `json:"code"` // spent
	Token  string `json:"token"`
}

func openState(path string) (_ *state, err error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("make the state folder: %w", err)
	}
	s := &state{lock: flock.New(filepath.Join(path, lockFile), flock.SetPermissions(0o600))}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the state folder: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("another desktop is already using the state folder %s; stop it, or give this one its own", path)
	}
	if s.dir, err = os.OpenRoot(path); err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	if err := s.load(); err != nil {
		s.close()
		return nil, fmt.Errorf("state folder %s: %w", path, err)
	}
	return s, nil
}

func (s *state) load() error {
	leftovers, _ := fs.Glob(s.dir.FS(), atomicfile.TempPattern) // the pattern is well formed
	for _, name := range leftovers {
		_ = s.dir.Remove(name) // at worst it wastes disk space
	}
	stored, err := s.dir.ReadFile(identityFile)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.Join(s.makePrivate(), s.renew())
	} else if err != nil {
		return err
	}
	if s.identity, err = parseIdentity(stored); err != nil {
		return err
	}
	// Without its journal, a device could run a call again, or deny one that it ran.
	if _, err := s.dir.Stat(journalFile); errors.Is(err, fs.ErrNotExist) && s.identity.Session != "" {
		return s.renew()
	}
	return nil
}

// makePrivate closes a folder that was made by hand to others, unless it has other uses.
func (s *state) makePrivate() error {
	entries, err := fs.ReadDir(s.dir.FS(), ".")
	if err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != lockFile && e.Name() != policyFile }) {
		return err
	}
	return s.dir.Chmod(".", 0o700)
}

// renew makes this a new device.
func (s *state) renew() error {
	s.identity.DeviceID, s.identity.Session = uuid.NewString(), ""
	return s.save()
}

func (s *state) save() error {
	s.identity.Version = identityVersion
	stored, err := api.Marshal(s.identity)
	if err != nil {
		return err
	}
	err = atomicfile.Replace(s.dir, identityFile, 0o600, func(file *os.File) error {
		_, err := file.Write(append(stored, '\n'))
		return err
	})
	return errors.Join(err, atomicfile.SyncDir(s.dir))
}

// signIn returns the session token to use. A code that was traded before is not
// traded again, so that the same command line works after a restart.
func (s *state) signIn(ctx context.Context, server, token, code string) (string, error) {
	server, token, code = strings.TrimRight(server, "/"), strings.TrimSpace(token), strings.TrimSpace(code)
	paired := s.identity.Pairing
	switch {
	case token != "" && code != "":
		return "", errors.New("give a token or a pairing code, not both")
	case token != "":
		return token, nil
	case paired.Server == server && (code == "" || strings.EqualFold(code, paired.Code)):
		return paired.Token, nil
	case code == "":
		return "", fmt.Errorf("this computer is not paired with %s; get a code with `onceward devices pair` and give it with --pair, or give a token", server)
	}
	token, err := client.Pair(ctx, server, code)
	if err != nil {
		return "", fmt.Errorf("pair with %s: %w", server, err)
	}
	s.identity.Pairing = pairing{Server: server, Code: code, Token: token}
	return token, s.save()
}

// registered notes that the device has registered with token.
func (s *state) registered(token string) error {
	if !s.isNewSession(token) {
		return nil
	}
	s.identity.Session = hashOf(token)
	return s.save()
}

func (s *state) isNewSession(token string) bool { return s.identity.Session != hashOf(token) }

func hashOf(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

func (s *state) close() { _, _ = s.dir.Close(), s.lock.Close() } // nothing is buffered
