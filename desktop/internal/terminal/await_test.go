//go:build unix

package terminal

import (
	"context"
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
		group, err := process.Start(process.Program{Argv: []string{"/bin/sh", "-c", "exit 3"}}, process.Streams{})
		require.NoError(t, err)
		<-group.Exited()
		result, _ := await(over, group, process.LimitOf(over, nil))
		require.Equal(t, tool.Result{Ending: tool.Failed, Message: "The command exited with code 3."}, result)
	}
}
