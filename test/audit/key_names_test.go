package audit_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/server"
)

func (w world) namedKey(user, name string) string {
	return must(w.Admin.CreateKey(w.Context(), api.CreateKey{Role: onceward.RoleAgent, User: user, Name: name})).ID
}

func (w world) keyNames() map[string]string {
	names := map[string]string{}
	for _, key := range must(client.Collect(w.Admin.Keys(w.Context()))) {
		names[key.ID] = key.Name
	}
	return names
}

func TestAKeysNameIsExportedAsContentAndErasedWithItsUser(t *testing.T) {
	w := start(t)
	anns, bobs := w.namedKey("ann", "Ann's helper"), w.namedKey("bob", "Bob's helper")
	assert.NotContains(t, string(w.export(api.ExportScope{})), "helper")
	assert.Zero(t, w.verify(api.ExportScope{}).Content)
	assert.EqualValues(t, 1, w.verify(api.ExportScope{User: "ann", Content: true}).Content)
	sealed := must(w.Store.Payloads.Get(t.Context(), w.payloads("ann")[0].ID)).Sealed

	must(w.Admin.Erase(t.Context(), "ann"))
	w.awaitErasure("ann")
	assert.False(t, w.isInFiles(sealed))
	assert.Subset(t, w.keyNames(), map[string]string{anns: "", bobs: "Bob's helper"})
	assert.EqualValues(t, 1, w.verify(api.ExportScope{User: "ann", Content: true}).Erased)
	whole := w.verify(api.ExportScope{Content: true})
	assert.EqualValues(t, 1, whole.Erased)
	assert.EqualValues(t, 1, whole.Content)
}

func TestRetentionSparesAKeysNameUntilItIsRevoked(t *testing.T) {
	w := start(t, func(config *server.Config) { config.Retention = time.Millisecond })
	operators := must(w.Admin.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleBackend, Name: "shop"})).ID
	kept, revoked := w.namedKey("ann", "kept"), w.namedKey("bob", "revoked")
	require.NoError(t, w.Admin.RevokeKey(t.Context(), revoked))
	w.eventually(func() bool { return len(w.payloads("bob")) == 0 })

	assert.Len(t, w.payloads(""), 2)
	assert.Subset(t, w.keyNames(), map[string]string{operators: "shop", kept: "kept"})
	w.eventually(func() bool { return w.verify(api.ExportScope{Content: true}).Erased == 1 })
}
