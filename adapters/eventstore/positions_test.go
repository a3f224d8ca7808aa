package eventstore

import (
	"testing"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/stretchr/testify/require"
)

func TestKnownPositionsAreBoundedAndKeepTheStartAndTheNewest(t *testing.T) {
	var known knownPositions
	for commit := uint64(10); commit <= 30*maxKnownPositions; commit += 10 {
		known.add(esdb.Position{Commit: commit, Prepare: commit})
		newest, above := known.around(commit)
		require.Equal(t, commit, newest.Commit)
		require.Zero(t, above)
	}
	require.LessOrEqual(t, len(known.sorted), maxKnownPositions)
	start, _ := known.around(11)
	require.Equal(t, esdb.Position{Commit: 10, Prepare: 10}, start)
}
