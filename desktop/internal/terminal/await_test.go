//go:build unix

package terminal

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/tool"
)

// A desktop that wakes from sleep learns of both at once, in either order.
func TestACommandThatEndedBeforeItsLeaseIsNotCutShort(t *testing.T) {
	over, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 {
		group, err := process.Start(process.Spec{Script: "exit 3", Stdout: os.Stdout, Stderr: os.Stderr})
		require.NoError(t, err)
		<-group.Exited()
		require.Equal(t, tool.Result{Ending: tool.Failed, Message: "The command exited with code 3."}, await(over, group))
	}
}
