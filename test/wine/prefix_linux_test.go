package wine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/need"
)

// forwarder describes a DLL that Go's runtime needs and Wine 8 lacks.
const forwarder = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"

// prefix is a Windows installation of its own, with onceward.exe and child.exe on its PATH.
type prefix struct {
	dir, wine string
	env       []string
}

func newPrefix(t *testing.T) prefix {
	t.Helper()
	if testing.Short() {
		t.Skip("runs Wine")
	}
	p := prefix{dir: t.TempDir(), wine: need.Program(t, "wine")}
	// Without its .NET and HTML engines, Wine does not offer to download them.
	p.env = []string{"WINEPREFIX=" + p.dir, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=", "DISPLAY=", "LC_ALL=C.UTF-8"}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = e2e.Root(t), append(os.Environ(), p.env...)
		return cmd
	}
	// Wine's services would hold on to the output of whichever program started them, so these have none.
	server := need.Program(t, "wineserver")
	require.NoError(t, command(server, "-p300").Run())
	t.Cleanup(func() { _, _ = command(server, "-k").Run(), command(server, "-w").Run() }) // the server of this prefix only
	require.NoError(t, command(p.wine, "wineboot", "--init").Run())

	system, definition := p.onDriveC("windows", "system32"), filepath.Join(t.TempDir(), "forwarder.def")
	require.NoError(t, os.WriteFile(definition, []byte(forwarder), 0o600))
	link := command(need.Program(t, "ld"), "-m", "i386pep", "--dll", "-e", "0", "-o", filepath.Join(system, "bcryptprimitives.dll"), definition)
	build := command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", system+"/", "./cmd/onceward", "./test/wine/testdata/child")
	build.Env = append(build.Env, "GOOS=windows", "GOARCH=amd64")
	for _, cmd := range []*exec.Cmd{link, build} {
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return p
}

func (p prefix) onDriveC(names ...string) string {
	return filepath.Join(p.dir, "drive_c", filepath.Join(names...))
}

// folder makes a folder, and returns its path here and its path in Windows.
func (p prefix) folder(t *testing.T, name string) (here, there string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(p.onDriveC(name), 0o700))
	return p.onDriveC(name), `C:\` + strings.ReplaceAll(name, "/", `\`)
}

// onceward returns a command of the Windows build.
func (p prefix) onceward(dir string, args ...string) e2e.Command {
	return e2e.Command{Program: p.wine, Args: append([]string{"onceward.exe"}, args...), Dir: dir, Env: p.env}
}
