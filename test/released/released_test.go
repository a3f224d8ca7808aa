package released_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/audit/export"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/pgtest"
	"github.com/onceward/onceward/test/servertest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// release is a copy of one folder of testdata.
type release struct {
	*testing.T
	dir     string
	storage server.StorageConfig
}

func eachRelease(t *testing.T, test func(r release)) {
	folders := must(filepath.Glob("testdata/*/data"))
	require.NotEmpty(t, folders)
	for _, data := range folders {
		folder := filepath.Dir(data)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			r := release{T: t, dir: t.TempDir()}
			require.NoError(t, os.CopyFS(r.dir, os.DirFS(folder)))
			r.storage.Data = r.path("data")
			test(r)
		})
	}
}

func (r release) path(name string) string { return filepath.Join(r.dir, name) }
func (r release) read(name string) []byte { return must(os.ReadFile(r.path(name))) }
func (r release) text(name string) string { return string(bytes.TrimSpace(r.read(name))) }

func (r release) sealKeys() []content.SealKey {
	return []content.SealKey{must(content.ParseSealKey(r.text("data/seal.key")))}
}

// serve starts a server on the release's store. The first call loads its PostgreSQL dump, if it has one.
func (r *release) serve() *servertest.Server {
	if dump, err := os.ReadFile(r.path("postgres.sql")); err == nil && r.storage.DB == "" {
		r.storage.DB, r.storage.SealKeys = pgtest.URL(r), r.sealKeys()
		pgtest.Exec(r, r.storage.DB, string(dump))
	}
	return servertest.Start(r, servertest.On(r.storage))
}

// verify requires that an export is sound, and extends the release's checkpoint.
func (r release) verify(file io.Reader) export.Verified {
	key := must(export.ParsePublicKey(r.text("public.key")))
	earlier := must(export.OpenCheckpoint(r.text("checkpoint"), key))
	verified, err := export.Verify(file, key, &earlier)
	require.NoError(r, err)
	return verified
}

func TestTheStoreOpensWhole(t *testing.T) {
	eachRelease(t, func(r release) {
		s := r.serve()
		r.requireWhole(s)

		// Deadlines have passed since, so the open calls are read as they stood at the end of the export.
		then := api.Moment{Position: r.verify(bytes.NewReader(r.read("export.jsonl"))).LogSize}
		for id, state := range map[string]onceward.State{
			"open.running": onceward.Running, "open.undelivered": onceward.Running, "open.queued": onceward.Queued, "waiting.k1": onceward.AwaitingApproval,
		} {
			assert.Equal(r, state, must(s.Admin.CallHistory(r.Context(), id, then)).Call.State, id)
			assert.Equal(r, id, must(s.Admin.StopCall(r.Context(), id)).ID)
		}
		assert.NotEmpty(r, must(s.Admin.SlotHistory(r.Context(), "deploy", then, "")).Events)
		again := e2e.Shell("echo queued")
		again.Key, again.Slot = "queued", "deploy"
		assert.True(r, must(s.Admin.Submit(r.Context(), "open", again, 0)).Repeat)

		s.Stop()
		r.requireWhole(r.serve())
	})
}

func TestTheBackupRestoresWhole(t *testing.T) {
	eachRelease(t, func(r release) {
		storage := server.StorageConfig{Data: r.TempDir(), SealKeys: r.sealKeys()}
		must(server.Restore(r.Context(), storage, bytes.NewReader(r.read("backup.onceward")), zerolog.Nop()))
		s := servertest.Start(r, servertest.On(storage), func(config *server.Config) { config.AdminKey = r.text("data/admin.key") })
		r.requireWhole(s)
		assert.Equal(r, onceward.OutcomeUnknown, must(s.Admin.Call(r.Context(), "open.running", 0)).Settlement.Outcome)
	})
}

func TestTheExportsVerify(t *testing.T) {
	eachRelease(t, func(r release) {
		whole := r.verify(bytes.NewReader(r.read("export.jsonl")))
		assert.Equal(r, whole.LogSize, whole.Events)
		assert.Positive(r, whole.Content)
		assert.EqualValues(r, 2, whole.Erased, "the erased user's title and arguments")

		part, err := export.Verify(bytes.NewReader(r.read("export-call.jsonl")), must(export.ParsePublicKey(r.text("public.key"))), nil)
		require.NoError(r, err)
		assert.EqualValues(r, 2, part.Erased)
	})
}

func TestTheDesktopCarriesOnFromItsJournal(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the binary")
	}
	eachRelease(t, func(r release) {
		s := r.serve()
		// A desktop sends its token only to the address at which it was paired.
		identity := regexp.MustCompile(`http://[\d.:]+`).ReplaceAll(r.read("desktop/device.json"), []byte(s.URL))
		require.NoError(r, os.WriteFile(r.path("desktop/device.json"), identity, 0o600))
		desktop := e2e.Command{Args: []string{"desktop", "--state", r.path("desktop")}}.Start(r)
		assert.Contains(r, string(identity), desktop.Stderr.Await(`"device":"([^"]+)".*"ready for calls"`))

		// A report settles a call, or resolves one whose lease has run out.
		awaitReport := func(id, want string) {
			require.EventuallyWithT(r, func(c *assert.CollectT) {
				assert.Contains(c, string(must(api.Marshal(must(s.Admin.Call(r.Context(), id, 0))))), want)
			}, time.Minute, 10*time.Millisecond)
		}
		awaitReport("open.undelivered", `"stdout":"undelivered\n"`)
		awaitReport("open.running", `"interrupted"`)
	})
}

// requireWhole checks all that make.sh stored and that time does not change.
func (r release) requireWhole(s *servertest.Server) {
	ctx, admin := r.Context(), s.Admin
	for i := 1; i <= 20; i++ {
		settled := must(admin.Call(ctx, fmt.Sprint("done.k", i), 0)).Settlement
		assert.Equal(r, onceward.Succeeded, settled.Outcome)
		assert.Contains(r, string(settled.Data), fmt.Sprintf(`"stdout":"%d\n"`, i))
	}
	assert.Equal(r, onceward.Failed, must(admin.Call(ctx, "done.failed", 0)).Settlement.Outcome)
	for _, decision := range []onceward.Decision{onceward.AllowChat, onceward.AlwaysAllow, onceward.Skip} {
		assert.Equal(r, decision, must(admin.Call(ctx, "done."+string(decision), 0)).Decision)
	}
	assert.Equal(r, onceward.TurnIsEnded, must(admin.Turn(ctx, "done")).State)
	assert.Len(r, must(client.Collect(admin.Calls(ctx, api.CallFilter{User: "user-1"}))), 28)
	assert.Len(r, must(client.Collect(admin.Grants(ctx, "user-1"))), 2)
	assert.Equal(r, "laptop", must(client.Collect(admin.Devices(ctx, "user-1")))[0].Name)
	assert.NotZero(r, must(admin.Erasure(ctx, "user-2")).FinishedAt)
	r.requireCredentials(s)

	for _, result := range must(admin.CheckProjections(ctx, func(int64, int64) {})) {
		assert.Zero(r, result.Differences, "%s: %v", result.Name, result.Examples)
	}
	now := must(admin.Export(ctx, api.ExportScope{Content: true}))
	defer now.Close()
	before, after := r.verify(bytes.NewReader(r.read("export.jsonl"))), r.verify(now)
	assert.GreaterOrEqual(r, after.Content, before.Content)
	assert.Equal(r, before.Erased, after.Erased)
}

func (r release) requireCredentials(s *servertest.Server) {
	var credentials map[string]string
	require.NoError(r, api.Unmarshal(r.read("credentials.json"), &credentials))
	for name, want := range map[string]onceward.Code{
		"backend": "", "auditor": "", "session": "",
		"agent":   onceward.CodeNotFound, // it is accepted, and sees only its own turns
		"revoked": onceward.CodeUnauthenticated,
	} {
		_, err := s.Client(r, credentials[name]).Call(r.Context(), "done.k1", 0)
		assert.Equal(r, want, onceward.CodeOf(err), "%s: %v", name, err)
	}
}
