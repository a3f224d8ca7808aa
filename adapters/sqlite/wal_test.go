package sqlite

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/store"
	"github.com/onceward/onceward/test/conformance"
)

func TestALongWALStartsOverOnceItIsCopied(t *testing.T) {
	db := open(t, t.TempDir())
	framesAfter := func(pages int) int {
		require.NoError(t, db.Store().Payloads.Put(t.Context(), []store.Payload{conformance.Payload("alice", make([]byte, pages<<12))}))
		require.NoError(t, db.writer.copyIfLong())
		frames, _, err := db.writer.checkpoint("NOOP")
		require.NoError(t, err)
		return frames
	}
	require.Greater(t, framesAfter(100), 100)
	require.Greater(t, framesAfter(copyAtFrames), copyAtFrames+100, "a short WAL is left to grow")
	require.Less(t, framesAfter(1), 100)
}
