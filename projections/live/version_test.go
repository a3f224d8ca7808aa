package live

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/events"
)

func TestTheVersionRisesWithTheCatalogue(t *testing.T) {
	require.Greater(t, versionFor(append(events.Catalogue(), events.Definition{})), Version, "a new type")
	raised := events.Catalogue()
	raised[0].Upcasters = append(raised[0].Upcasters, nil)
	require.Greater(t, versionFor(raised), Version, "a new version of a type")
}
