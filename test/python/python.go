// Package python runs the tests of sdk/python, on its wheel and against the onceward binary.
package python

import (
	"path/filepath"
	"testing"

	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/need"
)

// Tool returns the path of a program that `make python-tools` has installed. Without those, it skips the test.
func Tool(t testing.TB, name string) string {
	t.Helper()
	need.Time(t, "it runs Python")
	ready := need.File(t, "bin/python (run `make python-tools`)", filepath.Join(e2e.Root(t), "bin", "python", "ready"))
	return filepath.Join(filepath.Dir(ready), "bin", name)
}

// Source returns a path in sdk/python.
func Source(t testing.TB, path string) string {
	t.Helper()
	return filepath.Join(e2e.Root(t), "sdk", "python", path)
}
