package audit_test

import (
	"bytes"
	"context"
	"database/sql"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/export"
	"github.com/onceward/onceward/internal/audit/history"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/store/transfer"
	"github.com/onceward/onceward/test/servertest"
)

func (w world) fault(scope api.ExportScope) error {
	_, err := export.Verify(bytes.NewReader(w.export(scope)), w.key(), nil)
	return err
}

func (w world) erase(user string) {
	must(w.Admin.Erase(w.Context(), user))
	w.awaitErasure(user)
}

func (w world) deleteNewestContent(user string) {
	stored := w.payloads(user)
	require.NoError(w, w.Store.Payloads.Delete(w.Context(), []ulid.ULID{stored[len(stored)-1].ID}))
}

func TestContentThatNoErasureRemovedFailsVerification(t *testing.T) {
	servertest.EachStore(t, func(t *testing.T, on servertest.Option) {
		w := start(t, on)
		scopes := []api.ExportScope{{Content: true}, {Content: true, User: "bob"}, {Content: true, Call: "u.a"}}
		w.story()
		w.deleteNewestContent("bob")
		w.erase("ann")
		for _, scope := range scopes {
			assert.ErrorContains(t, w.fault(scope), `(user "bob") is gone, and no erasure`)
		}
		passedOff := strings.Replace(string(w.export(scopes[2])), `"lost":true`, `"erased":true`, 1)
		_, err := export.Verify(strings.NewReader(passedOff), w.key(), nil)
		assert.ErrorContains(t, err, "signature")

		w.erase("bob")
		for _, scope := range scopes {
			assert.Positive(t, w.verify(scope).Erased)
		}

		// An erasure does not account for what was stored after it.
		w.open("later", "bob")
		w.deleteNewestContent("bob")
		assert.ErrorContains(t, w.fault(scopes[0]), "no erasure")
	})
}

func TestAnErasureDuringAnExportIsNoFault(t *testing.T) {
	w := start(t)
	w.story()
	exporter := export.Exporter{
		Reader:      history.Reader{Log: w.Store.Log, Codec: events.NewCodec(events.Catalogue())},
		Projections: w.Projections, Vault: content.NewVault(w.Store.Payloads, w.Secret, w.Store.Clock), Signer: must(export.NewSigner(w.Secret)),
	}
	var file bytes.Buffer
	require.NoError(t, exporter.Export(t.Context(), access.Server(), api.ExportScope{Content: true}, func() io.Writer {
		w.erase("ann") // The checkpoint is signed by now.
		return &file
	}))
	require.NotContains(t, file.String(), "erasure.requested")
	verified, err := export.Verify(&file, w.key(), nil)
	require.NoError(t, err)
	assert.Positive(t, verified.Erased)
}

func TestADamagedIndexIsRefusedFoundAndRepaired(t *testing.T) {
	for _, damage := range []string{
		`DELETE FROM marks WHERE block = 0 AND stream = (SELECT id FROM streams WHERE name = 'turn-t')`,
		`DELETE FROM streams WHERE name = 'turn-t'`,
	} {
		w := start(t)
		w.story()
		w.fill("z", "cy", 90) // Damage among the newest events would be repaired at start-up.
		w.Stop()
		db := must(sql.Open("sqlite", filepath.Join(w.Config.Data, "onceward.db")))
		must(db.Exec(damage))
		require.NoError(t, db.Close())

		w = start(t, servertest.On(w.Config.StorageConfig))
		once := w.Client(t, w.AdminKey, client.WithRetryFor(0))
		_, err := once.Call(t.Context(), "t.b", 0)
		assert.Equal(t, onceward.CodeUnavailable, onceward.CodeOf(err), "%v", err)
		_, err = once.OpenTurn(t.Context(), "t", api.OpenTurn{User: "ann"})
		assert.ErrorContains(t, err, "the store is damaged")
		assert.ErrorContains(t, w.fault(api.ExportScope{}), "projections rebuild index")
		checked := must(w.Admin.CheckProjections(t.Context(), func(int64, int64) {}))
		assert.Contains(t, strings.Join(checked[len(checked)-1].Examples, "\n"), `"turn-t"`)

		require.NoError(t, w.Admin.RebuildProjections(t.Context(), "index"))
		w.eventually(func() bool { return len(must(w.Admin.Projections(t.Context()))) == len(checked)-1 })
		assert.Equal(t, onceward.Settled, must(once.Call(t.Context(), "t.b", 0)).State)
		w.verify(api.ExportScope{})
	}
}

// erasingPayloads runs erase just before the first listing.
type erasingPayloads struct {
	store.Payloads
	erase func()
}

func (p erasingPayloads) List(ctx context.Context, user string, after ulid.ULID, limit int) ([]store.Payload, error) {
	p.erase()
	return p.Payloads.List(ctx, user, after, limit)
}

func TestAnErasureDuringABackupIsAccountedForAfterARestore(t *testing.T) {
	w := start(t)
	w.story()
	from := w.Store
	from.Payloads = erasingPayloads{from.Payloads, sync.OnceFunc(func() { w.erase("ann"); w.erase("ann") })}
	var backup bytes.Buffer
	must(transfer.Backup(t.Context(), from, &backup))

	sealKey := must(content.ParseSealKey(must(server.ReadKey(w.Config.Data, server.SealKeyFile))))
	storage := server.StorageConfig{Data: t.TempDir(), SealKeys: []content.SealKey{sealKey}}
	must(server.Restore(t.Context(), storage, bytes.NewReader(backup.Bytes()), w.Config.Log))
	w = start(t, servertest.On(storage))
	assert.Positive(t, w.verify(api.ExportScope{Content: true}).Erased)
	w.awaitErasure("ann")
}
