package e2e_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

// backUp makes a backup, and returns a function that kills the server and starts it on a restore of that.
func backUp(t *testing.T, s *e2e.Server) (restore func()) {
	backup, restored := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	s.Output("backup", backup)
	return func() {
		s.Kill()
		for _, name := range []string{"seal.key", "admin.key"} {
			key, err := os.ReadFile(filepath.Join(s.Data, name))
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(restored, name), key, 0o600))
		}
		s.Data = restored
		s.Output("restore", backup)
		s.Restart()
	}
}

func TestACallThatARestoreForgotIsUnknownToTheCommandLine(t *testing.T) {
	t.Parallel()
	s := e2e.Serve(t)
	s.Desktop("ada")
	restore, gate := backUp(t, s), e2e.NewGate(t)
	call := s.Command("call", gate.Command()).Start(t)
	s.Output("approve", call.Stderr.Await(`onceward approve (\S+)\n`))
	gate.Reached()
	restore()

	result := call.Wait()
	assert.Equal(t, 4, result.Code)
	assert.Contains(t, result.Stderr, "may have run, but the server has no record of it")
}

func TestASubmitWhoseReplyWasLostIsUnknownAfterARestore(t *testing.T) {
	t.Parallel()
	s := e2e.Serve(t)
	desktop := s.Desktop("ada", "--allow", "terminal")
	turns := map[string]string{"ended by the restore": s.Turn("ada", desktop.ID)}
	restore := backUp(t, s)
	turns["opened after the backup"] = s.Turn("ada", desktop.ID)

	var submits sync.WaitGroup
	defer submits.Wait()
	for name, turn := range turns {
		gate := e2e.NewGate(t)
		submits.Go(func() {
			_, err := s.Admin.Submit(t.Context(), turn, e2e.Shell(gate.Command()), time.Hour)
			assert.ErrorIs(t, err, client.ErrOutcomeUnknown, name)
		})
		gate.Reached()
	}
	restore()
}
