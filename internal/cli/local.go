package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"
	"github.com/gofrs/flock"

	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/userpath"
)

// A server leaves its URL in the data folder for the commands on this computer.
// The URL counts only while the lock is held: after a crash, anything may have
// taken the port, and must not be sent the admin key.
const (
	addressFile = "address"
	addressLock = "address.lock"
)

// dataFlag names the data folder.
type dataFlag struct {
	Data localPath `placeholder:"DIR" help:"The local server's data folder (default: ${data})."`
}

func defaultDataDir() string { return filepath.Join(xdg.DataHome, "onceward") }

func (f dataFlag) dir() string { return cmp.Or(string(f.Data), defaultDataDir()) }

// localPath is a path in a flag or variable, where a leading ~ may have reached the program unexpanded.
type localPath string

func (p *localPath) UnmarshalText(text []byte) error {
	expanded, err := userpath.Expand(string(text))
	*p = localPath(expanded)
	return err
}

// announce says that the folder's server is at url, until withdraw. Of several
// nodes that share a folder, the first keeps the lock and its URL.
func announce(ctx context.Context, dir, url string) (withdraw func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// A command that is checking the lock holds it for an instant.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
	defer cancel()
	lock := flock.New(filepath.Join(dir, addressLock))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return func() {}, nil
	} else if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, addressFile)
	if err := os.WriteFile(path, []byte(url+"\n"), 0o600); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return func() { _, _ = os.Remove(path), lock.Close() }, nil // without the lock, a file left behind is ignored
}

// localServer returns the URL of the server that is running on a data folder.
func localServer(dir string) (string, error) {
	url, err := server.ReadKey(dir, addressFile)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("no server is running on %s; start one with `onceward up`, or name one with --server and --key", dir)
	} else if err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, addressLock))
	defer lock.Close()
	if abandoned, err := lock.TryRLock(); err != nil {
		return "", err
	} else if abandoned {
		return "", fmt.Errorf("the server that ran on %s, at %s, is no longer running; start it again", dir, url)
	}
	return url, nil
}
