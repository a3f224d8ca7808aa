//go:build unix

package process

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/test/need"
)

func TestTheLoginPathTakesItsPlaceInTheGivenOne(t *testing.T) {
	for _, c := range []struct{ given, login, want string }{
		{"/usr/bin:/bin", "/pyenv:/usr/bin:/bin:/games", "/pyenv:/usr/bin:/bin:/games"},
		{"/venv:/usr/bin:/own", "/pyenv:/usr/bin", "/venv:/pyenv:/usr/bin:/own"},
		{"/b:/a", "/a:/b", "/b:/a"},
		{"", "/a:.::node_modules/.bin:/a", "/a"},
	} {
		assert.Equal(t, c.want, strings.Join(mergePaths(filepath.SplitList(c.given), filepath.SplitList(c.login)), ":"))
	}
}

func TestMergingPathsLosesAndReordersNothing(t *testing.T) {
	dirs := rapid.SliceOf(rapid.StringMatching(`/[a-f]`))
	rapid.Check(t, func(t *rapid.T) {
		given, login := dirs.Draw(t, "given"), dirs.Draw(t, "login")
		merged := mergePaths(given, login)
		assert.Subset(t, merged, login)
		assert.True(t, slices.Equal(given, slices.DeleteFunc(merged, func(dir string) bool { return !slices.Contains(given, dir) })))
	})
}

func loginEnv(t *testing.T, profile string) []string {
	if testing.Short() {
		t.Skip("runs a login shell")
	}
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, ".bash_profile"), []byte(profile), 0o600))
	return []string{"HOME=" + home, "SHELL=" + need.Program(t, "bash"), "PATH=/given:/usr/bin"}
}

func TestOnlyThePathIsTakenFromTheLoginShell(t *testing.T) {
	env := loginEnv(t, `printf 'a greeting'; export SECRET=1; sleep 600 & case $- in *i*) PATH="/my tools:/usr/bin";; esac`)
	merged, err := WithLoginPath(t.Context(), env)
	require.NoError(t, err)
	assert.Equal(t, append(env[:2], "PATH=/given:/my tools:/usr/bin"), merged)
}

func TestALoginShellThatHangsOrFailsChangesNothing(t *testing.T) {
	for _, profile := range []string{"sleep 600", "exit 1"} {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		env := loginEnv(t, profile)
		merged, err := WithLoginPath(ctx, env)
		cancel()
		require.ErrorContains(t, err, "did not say its PATH")
		assert.Equal(t, env, merged)
	}
}
