package python

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/need"
)

func run(t *testing.T, dir string, env []string, program string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = dir, append(os.Environ(), env...)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s %q:\n%s", program, args, output)
}

func TestTheGeneratedPythonIsUpToDate(t *testing.T) {
	python := need.Program(t, "python3")
	// These reads keep `go test` from reusing a result once either side has changed.
	require.FileExists(t, Source(t, "../openapi.json"))
	require.NoError(t, os.CopyFS(t.TempDir(), os.DirFS(Source(t, "src"))))
	run(t, t.TempDir(), nil, python, Source(t, "generate.py"), "--check")
}

func TestTheWheelWorksOutsideTheCheckout(t *testing.T) {
	python, binary := Tool(t, "python"), e2e.Binary(t)
	dist, site, elsewhere := t.TempDir(), t.TempDir(), t.TempDir()
	run(t, Source(t, "."), nil, Tool(t, "hatchling"), "build", "--target", "wheel", "--directory", dist)
	wheels, err := filepath.Glob(filepath.Join(dist, "*.whl"))
	require.NoError(t, err)
	require.Len(t, wheels, 1)
	run(t, elsewhere, nil, Tool(t, "uv"), "pip", "install", "--python", python, "--offline", "--no-deps", "--target", site, wheels[0])
	require.FileExists(t, filepath.Join(site, "onceward", "py.typed"))

	run(t, elsewhere, []string{"PYTHONPATH=" + site, "ONCEWARD_BINARY=" + binary},
		python, "-m", "pytest", "--quiet", "-p", "no:cacheprovider", "--basetemp", t.TempDir(), Source(t, "tests"))
}
