package content_test

import (
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/store"
)

func TestACacheKeepsTheNewestWithinItsLimitUntilTheVaultForgets(t *testing.T) {
	vault := content.NewVault(nil, content.Secret{}, store.LocalClock{})
	cache := content.NewCache[string](vault, 2<<20)
	reads := func(ref events.Ref, meanwhile func()) (didRead bool) {
		_, err := cache.Load(ref, func() (string, error) {
			didRead = true
			meanwhile()
			return "value", nil
		})
		require.NoError(t, err)
		return didRead
	}
	nothing := func() {}
	var refs [3]events.Ref
	for i := range refs {
		refs[i] = events.Ref{ID: ulid.Make(), Size: 1 << 20}
		assert.True(t, reads(refs[i], nothing))
	}
	assert.False(t, reads(refs[1], nothing))
	assert.True(t, reads(refs[0], nothing), "it made way for the third")

	vault.Forget()
	assert.True(t, reads(refs[0], vault.Forget))
	assert.True(t, reads(refs[0], nothing), "what was read during an erasure is not kept")
}
