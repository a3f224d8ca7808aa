package projections_test

import (
	"archive/zip"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/servertest"
)

var record = flag.String("record", "", "write a data folder with this build, as testdata/NAME.zip")

// Each archive in testdata is the data folder of an earlier build, with keys that
// were made for it alone. Add one when a stored format changes, and keep the rest.
func TestTheDataFoldersOfEarlierBuildsOpenWhole(t *testing.T) {
	if *record != "" {
		recordFolder(t, filepath.Join("testdata", *record+".zip"))
	}
	archives := must(filepath.Glob(filepath.Join("testdata", "*.zip")))
	require.NotEmpty(t, archives)
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, dir := must(zip.OpenReader(name)), t.TempDir()
			defer archive.Close()
			require.NoError(t, os.CopyFS(dir, archive))
			s := servertest.Start(t, servertest.On(server.StorageConfig{Data: dir}))
			requireStory(t, s)
			rebuildAll(t, []*servertest.Server{s}, func() { requireStory(t, s) })
			requireStory(t, s)
			require.Empty(t, differences(t, s.Projections))
		})
	}
}

func recordFolder(t *testing.T, name string) {
	dir := t.TempDir()
	s := servertest.Start(t, servertest.On(server.StorageConfig{Data: dir}))
	tellStory(t, s)
	requireStory(t, s)
	require.Empty(t, differences(t, s.Projections))
	s.Stop()

	file := must(os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644))
	archive := zip.NewWriter(file)
	require.NoError(t, archive.AddFS(os.DirFS(dir)))
	require.NoError(t, archive.Close())
	require.NoError(t, file.Close())
}

func tellStory(t *testing.T, s *servertest.Server) {
	ctx, b := t.Context(), s.Admin
	s.Device(t, "ada")
	must(b.CreateKey(ctx, api.CreateKey{Role: onceward.RoleAuditor}))
	must(b.OpenTurn(ctx, "t", api.OpenTurn{User: "ada", ChatTitle: "Tidy up"}))
	start := func(call api.Submit) api.Report {
		call.Args = api.JSON(`{"path":"naïve.txt"}`)
		id := must(b.Submit(ctx, "t", call, 0)).ID
		if call.Approval {
			must(b.Decide(ctx, id, onceward.AlwaysAllow))
		}
		must(b.CallAfter(ctx, id, onceward.Queued, time.Minute))
		token := must(b.Claim(ctx, id, api.Claim{})).ExecutionToken
		must(b.Renew(ctx, id, token))
		return api.Report{ExecutionToken: token, Status: onceward.StatusSuccess, Data: api.JSON(`{"of":"` + call.Key + `"}`)}
	}
	must(b.Complete(ctx, "t.done", start(api.Submit{Key: "done", Tool: "write", Approval: true, Slot: "disk"})))
	late := start(api.Submit{Key: "late", Tool: "read"})
	must(b.StopCall(ctx, "t.late"))
	must(b.Complete(ctx, "t.late", late))
	must(b.Submit(ctx, "t", api.Submit{Key: "declined", Tool: "delete", Approval: true}, 0))
	must(b.Decide(ctx, "t.declined", onceward.Skip))
}

func requireStory(t *testing.T, s *servertest.Server) {
	ctx, b := t.Context(), s.Admin
	outcomes := map[string]onceward.Outcome{}
	for _, call := range must(client.Collect(b.Calls(ctx, api.CallFilter{User: "ada", State: onceward.Settled}))) {
		outcomes[call.ID] = call.Settlement.Outcome
	}
	require.Equal(t, map[string]onceward.Outcome{"t.done": onceward.Succeeded, "t.late": onceward.OutcomeUnknown, "t.declined": onceward.NotStarted}, outcomes)
	require.JSONEq(t, `{"of":"done"}`, string(must(b.Call(ctx, "t.done", 0)).Settlement.Data))
	require.JSONEq(t, `{"of":"late"}`, string(must(b.Call(ctx, "t.late", 0)).Resolution.Data))
	require.True(t, must(b.Submit(ctx, "t", api.Submit{Key: "late", Tool: "read", Args: api.JSON(`{"path":"naïve.txt"}`)}, 0)).Repeat)
	require.Equal(t, onceward.TurnIsOpen, must(b.Turn(ctx, "t")).State)
	require.Equal(t, "laptop", must(client.Collect(b.Devices(ctx, "ada")))[0].Name)
	require.Len(t, must(client.Collect(b.Grants(ctx, "ada"))), 1)
	require.Len(t, must(client.Collect(b.Keys(ctx))), 2)
}
