package access_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
)

func TestAReplacedRefreshTokenWorksOnlyForItsGrace(t *testing.T) {
	const at = onceward.Instant(1_000_000)
	a := access.Authorization{}.Evolve(events.Event{Record: events.Record{Time: at}, Data: &events.AuthorizationRefreshed{Generation: 2}})

	recorded, err := a.Refresh("ada", 1, at.Add(access.RefreshGrace-1))
	require.NoError(t, err)
	assert.Empty(t, recorded)
	_, err = a.Refresh("ada", 1, at.Add(access.RefreshGrace))
	require.ErrorIs(t, err, access.ErrReplayed)
	_, err = a.Refresh("ada", 0, at)
	require.ErrorIs(t, err, access.ErrReplayed)

	recorded, err = a.Refresh("ada", 2, at.Add(onceward.Hour))
	require.NoError(t, err)
	assert.Equal(t, []events.Data{&events.AuthorizationRefreshed{User: "ada", Generation: 3}}, recorded)
}
