// Package e2e runs the onceward binary as real processes, for the tests of this
// package and of others. Each process gets folders of its own and a free port on
// loopback, and none outlives its test.
package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/need"
)

var (
	root = sync.OnceValues(func() (string, error) {
		dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/onceward/onceward").Output()
		return strings.TrimSpace(string(dir)), err
	})
	binary = sync.OnceValues(func() (string, error) { return Build("./cmd/onceward") })
)

// Root returns the folder of the module's source.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := root()
	require.NoError(t, err)
	return dir
}

// Binary returns the path of the onceward binary, which it builds once a test binary.
func Binary(t testing.TB) string {
	t.Helper()
	need.Time(t, "it runs the onceward binary")
	path, err := binary()
	require.NoError(t, err)
	return path
}

// Build compiles one of the module's commands. It always writes to the same
// path, so that Go skips the link if nothing has changed.
func Build(command string) (string, error) {
	dir, err := root()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "bin", "e2e", filepath.Base(command))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock") // packages are tested at the same time
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	compile := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", path, command)
	compile.Dir = dir
	if output, err := compile.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return path, dependOnSource(dir)
}

// dependOnSource reads each folder of the source, so that `go test` does not
// reuse a cached result once the binary would differ.
func dependOnSource(dir string) error {
	return filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "bin" || entry.Name() == "node_modules") {
			return filepath.SkipDir
		}
		return err
	})
}
