package atomicfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/onceward/onceward/internal/atomicfile"
)

func newFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte("old text"), 0o600))
	return path
}

// rewrite reports whether a new file took the place of the old.
func rewrite(t *testing.T, path, content string) (replaced bool, err error) {
	dir, err := os.OpenRoot(filepath.Dir(path))
	require.NoError(t, err)
	defer dir.Close()
	old, err := os.Open(path)
	require.NoError(t, err)
	defer old.Close()
	err = atomicfile.Rewrite(dir, filepath.Base(path), old, []byte(content))
	before, _ := old.Stat()
	after, _ := os.Stat(path)
	leftovers, _ := filepath.Glob(filepath.Join(dir.Name(), atomicfile.TempPattern))
	assert.Empty(t, leftovers)
	return !os.SameFile(before, after), err
}

func contentOf(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestRewriteKeepsOwnerModeAndExtendedAttributes(t *testing.T) {
	path := newFile(t)
	owner := os.Getuid()
	if owner == 0 { // only root can give a file away
		owner = 1234
		require.NoError(t, os.Chown(path, owner, -1))
	}
	require.NoError(t, unix.Setxattr(path, "user.origin", []byte("web"), 0))
	require.NoError(t, os.Chmod(path, 0o750|os.ModeSetuid))

	replaced, err := rewrite(t, path, "new")
	require.NoError(t, err)
	assert.True(t, replaced, "it is atomic")
	assert.Equal(t, "new", contentOf(t, path))
	info, _ := os.Stat(path)
	assert.Equal(t, 0o750|os.ModeSetuid, info.Mode())
	assert.EqualValues(t, owner, info.Sys().(*syscall.Stat_t).Uid)
	value := make([]byte, 3)
	_, err = unix.Getxattr(path, "user.origin", value)
	require.NoError(t, err)
	assert.Equal(t, "web", string(value))
}

func TestRewriteReachesEveryHardLink(t *testing.T) {
	path := newFile(t)
	require.NoError(t, os.Link(path, path+"2"))
	for _, content := range []string{"longer than the old text", "short", ""} {
		_, err := rewrite(t, path, content)
		require.NoError(t, err)
		assert.Equal(t, content, contentOf(t, path+"2"))
	}
}

func TestRewriteGivesAFileNoACLFromItsFolder(t *testing.T) {
	path := newFile(t)
	// Version 2, and then: the owner may do all, user 1234 may read, the group nothing, the mask is read, others nothing.
	const acl = "\x02\x00\x00\x00" + "\x01\x00\x07\x00\xff\xff\xff\xff" + "\x02\x00\x04\x00\xd2\x04\x00\x00" +
		"\x04\x00\x00\x00\xff\xff\xff\xff" + "\x10\x00\x04\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"
	require.NoError(t, unix.Setxattr(filepath.Dir(path), "system.posix_acl_default", []byte(acl), 0))

	_, err := rewrite(t, path, "new")
	require.NoError(t, err)
	assert.Equal(t, "new", contentOf(t, path))
	_, err = unix.Getxattr(path, "system.posix_acl_access", nil)
	assert.ErrorIs(t, err, unix.ENODATA)
}

func TestARewriteInPlaceThatRunsOutOfSpaceLosesNothing(t *testing.T) {
	const space = 1 << 20
	path := newFile(t)
	require.NoError(t, os.Link(path, path+"2"))
	var limit unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: space, Max: limit.Max}))
	_, err := rewrite(t, path, strings.Repeat("x", 2*space))
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &limit))
	assert.ErrorIs(t, err, unix.EFBIG)
	assert.Equal(t, "old text", contentOf(t, path))
}
