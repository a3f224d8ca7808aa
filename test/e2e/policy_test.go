package e2e_test

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/test/e2e"
)

// The policy knows these files by name, so a new one must be added to its list.
func TestEveryFileOfAnotherOncewardAsksBeforeItIsRead(t *testing.T) {
	t.Parallel()
	other := e2e.Up(t, "--allow", "terminal")
	standalone := other.Desktop("ada", "--allow", "terminal")
	for _, user := range []string{"local", "ada"} {
		other.Output("call", "--user", user, "echo private")
	}
	for _, folder := range []string{other.Data, standalone.State} {
		options := desktop.Options{StateDir: t.TempDir(), Roots: []string{filepath.Dir(folder)}}
		files := 0
		require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			files++
			args, err := api.Marshal(map[string]string{"path": path})
			require.NoError(t, err)
			ruling, _, err := desktop.Explain(options, api.ReadFileTool, args)
			assert.Equal(t, policy.Ask, ruling.Verdict, path)
			return err
		}))
		assert.GreaterOrEqual(t, files, 3)
	}
}
