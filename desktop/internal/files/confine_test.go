//go:build unix

package files

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/desktop/tool"
)

func TestALinkSwappedInAfterThePathWasCheckedIsRefused(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(root, "state", "deep"), 0o700))
	f := newScope([]string{root}, []string{filepath.Join(root, "state")}).fence()
	for _, target := range []string{t.TempDir(), "state/deep"} {
		dir, name, err := f.parent(filepath.Join(f.roots[0], "late"), false)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(target, filepath.Join(root, "late")))

		_, err = f.enter(dir, name)
		assert.ErrorIs(t, err, tool.ErrRefused)
		_, _, err = f.open(dir, name)
		assert.ErrorIs(t, err, tool.ErrRefused)
		require.NoError(t, dir.Remove(name))
		require.NoError(t, dir.Close())
	}
}
