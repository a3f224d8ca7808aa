package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/onceward/onceward/api"
)

// Computer is what a state folder says of its desktop, to other programs on this computer.
type Computer struct {
	// StateDir is absolute.
	StateDir string
	// DeviceID is empty if no desktop has used the folder.
	DeviceID string
	// Server and Token are empty unless the folder is paired. Send Token to no other server.
	Server, Token string
}

// ReadComputer reads a state folder, or with "" the default one. A desktop may be using it.
func ReadComputer(stateDir string) (Computer, error) {
	dir, err := stateDirOf(stateDir)
	if err != nil {
		return Computer{}, err
	}
	var id identity
	stored, err := os.ReadFile(filepath.Join(dir, identityFile))
	if err == nil {
		id, err = parseIdentity(stored)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Computer{}, fmt.Errorf("state folder %s: %w", dir, err)
	}
	return Computer{StateDir: dir, DeviceID: id.DeviceID, Server: id.Pairing.Server, Token: id.Pairing.Token}, nil
}

// IsRunning reports whether a desktop is using the state folder.
func (c Computer) IsRunning() bool {
	lock := flock.New(filepath.Join(c.StateDir, lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Answers returns where to record an answer that the person gives on this computer.
func (c Computer) Answers() *AnswerFolder { return answersIn(c.StateDir) }

// Sharing is the folders that a desktop shares.
type Sharing struct {
	// Roots are absolute.
	Roots []string
	// ByDefault is set if nobody named a root, so that it is the working directory.
	ByDefault bool
	// HoldsHome is set if that default is the home folder, or lies above it.
	HoldsHome bool
}

// Shares returns what Run would share, or the error with which it would refuse the options or their policy.
func Shares(options Options) (Sharing, error) {
	s, err := options.setup()
	if err = cmp.Or(checkServer(options.Server), err); err != nil {
		return Sharing{}, err
	}
	return Sharing{Roots: s.policy.Roots, ByDefault: s.defaultRoot, HoldsHome: s.defaultRoot && holdsHome(s.policy.Roots[0])}, nil
}

// Pair does what Run does to sign in, and no more, so that a later Run needs neither Server nor PairingCode.
func Pair(ctx context.Context, options Options) error {
	dir, err := stateDirOf(options.StateDir)
	if err = cmp.Or(checkServer(options.Server), err); err != nil {
		return err
	}
	state, err := openState(dir)
	if err != nil {
		return err
	}
	defer state.close()
	_, err = state.join(ctx, &options)
	return err
}

// join completes options.Server, and returns the token for it.
func (s *state) join(ctx context.Context, options *Options) (token string, err error) {
	if options.Server = cmp.Or(options.Server, s.identity.Pairing.Server); options.Server == "" {
		return "", errors.New("give the server's URL")
	}
	return s.signIn(ctx, options.Server, options.Token, options.PairingCode)
}

func parseIdentity(stored []byte) (id identity, err error) {
	err = api.Unmarshal(stored, &id)
	switch {
	case id.Version > identityVersion:
		return id, fmt.Errorf("%s has version %d and this release reads up to %d; upgrade Onceward", identityFile, id.Version, identityVersion)
	case err != nil || id.DeviceID == "":
		return id, fmt.Errorf("%s is damaged; move the folder away to start afresh as a new device", identityFile)
	}
	return id, nil
}
