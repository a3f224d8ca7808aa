package desktop

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/adrg/xdg"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// oneDirectory makes the state and data directories one, as on macOS and Windows, and returns the state folder of `up`.
func oneDirectory(t *testing.T) (ofUp string) {
	dir := t.TempDir()
	t.Cleanup(xdg.Reload)
	t.Setenv("XDG_STATE_HOME", dir)
	t.Setenv("XDG_DATA_HOME", dir)
	xdg.Reload()
	return filepath.Join(dir, "onceward", "desktop")
}

func mustOpenState(t *testing.T, given string) *state {
	dir, err := stateDirOf(given)
	require.NoError(t, err)
	s, err := openState(dir)
	require.NoError(t, err)
	t.Cleanup(s.close)
	return s
}

func TestUpAndDesktopRunSideBySide(t *testing.T) {
	ofUp := oneDirectory(t)
	up, standalone := mustOpenState(t, ofUp), mustOpenState(t, "")
	assert.NotEqual(t, up.identity.DeviceID, standalone.identity.DeviceID)
}

func TestASharedStateFolderIsSplit(t *testing.T) {
	session := `"session":"` + hashOf("of-up") + `"`
	for name, c := range map[string]struct {
		identity, upToken string
		staysWithUp       bool
	}{
		"only up ran":          {session, "of-up\n", true},
		"only desktop ran":     {session, "", false},
		"desktop ran last":     {`"session":"another"`, "of-up\n", false},
		"paired, then up ran ": {session + `,"pairing":{"server":"https://broker.example","code":"C","token":"T"}`, "of-up\n", false},
	} {
		for _, upFirst := range []bool{true, false} {
			t.Run(name, func(t *testing.T) {
				ofUp := oneDirectory(t)
				require.NoError(t, os.MkdirAll(ofUp, 0o700))
				stored := map[string]string{identityFile: `{"version":1,"deviceId":"old",` + c.identity + `}`, journalFile: "entries", policyFile: "rules", "server": "program"}
				if c.upToken != "" {
					stored["../desktop.token"] = c.upToken
				}
				for name, text := range stored {
					require.NoError(t, os.WriteFile(filepath.Join(ofUp, name), []byte(text), 0o600))
				}
				var heir, other *state
				if upFirst {
					other, heir = mustOpenState(t, ofUp), mustOpenState(t, "")
				} else {
					heir, other = mustOpenState(t, ""), mustOpenState(t, ofUp)
				}
				if c.staysWithUp {
					heir, other = other, heir
				}
				holds := func(s *state, name string) bool {
					text, _ := s.dir.ReadFile(name)
					return string(text) == stored[name]
				}
				for _, name := range []string{identityFile, journalFile} {
					assert.True(t, holds(heir, name) && !holds(other, name), name)
				}
				for _, name := range []string{policyFile, "server"} {
					assert.True(t, holds(heir, name) && holds(other, name), name)
				}
			})
		}
	}
}

func TestAFolderInUseIsNotSplit(t *testing.T) {
	running, err := openState(oneDirectory(t))
	require.NoError(t, err)
	_, err = stateDirOf("")
	require.Error(t, err)
	assert.NoDirExists(t, DefaultStateDir())

	running.close()
	assert.Equal(t, running.identity.DeviceID, mustOpenState(t, "").identity.DeviceID)
}
