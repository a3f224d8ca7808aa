package files_test

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/cli"
)

// command runs the command line, and returns all that it printed.
func (w world) command(code int, args ...string) string {
	var out bytes.Buffer
	require.Equal(w, code, cli.Run(w.Context(), args, cli.Stdio{Out: &out, Err: &out}), "%s", &out)
	return out.String()
}

func (w world) filesCommand(code int, args ...string) string {
	return w.command(code, append([]string{"files", "--server", w.URL, "--key", w.AdminKey, w.call}, args...)...)
}

// runDesktop shares root from a real desktop, and opens the turn "real" on it.
func (w world) runDesktop(root string, tools ...tool.Tool) {
	ready := make(chan string, 1)
	options := desktop.Options{
		Server: w.URL, Token: must(w.Admin.OpenSession(w.Context(), api.OpenSession{User: user})).Token,
		StateDir: filepath.Join(root, "state"), Roots: []string{root}, Tools: tools, Ready: func(id string) { ready <- id },
	}
	var running sync.WaitGroup
	running.Go(func() {
		defer close(ready)
		assert.NoError(w, desktop.Run(w.Context(), options))
	})
	w.Cleanup(running.Wait)
	must(w.Admin.OpenTurn(w.Context(), "real", api.OpenTurn{User: user, DeviceID: <-ready}))
}

// allowImport submits an import, which must ask, and allows it.
func (w *world) allowImport(args api.ImportFilesArgs) (settlement api.Settlement, data api.ImportFilesData) {
	call := must(w.Admin.Submit(w.Context(), "real", api.Submit{Tool: api.ImportFilesTool, Args: must(api.Marshal(args))}, 0))
	require.Equal(w, onceward.AwaitingApproval, call.State)
	must(w.Admin.Decide(w.Context(), call.ID, onceward.Allow))
	w.call, settlement = call.ID, *must(w.Admin.Call(w.Context(), call.ID, time.Minute)).Settlement
	if settlement.Outcome == onceward.Succeeded {
		require.NoError(w, api.Unmarshal(settlement.Data, &data))
	}
	return settlement, data
}

// makeTree makes a file of each path, or a folder if it ends in a slash.
func makeTree(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for path, text := range files {
		dir, name := filepath.Split(root + "/" + path)
		require.NoError(t, os.MkdirAll(dir, 0o700))
		if name != "" {
			require.NoError(t, os.WriteFile(dir+name, []byte(text), 0o600))
		}
	}
	return root
}

// readTree undoes makeTree, listing every folder.
func readTree(t *testing.T, root string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if entry.IsDir() {
			files[path+"/"] = ""
		} else {
			files[path] = string(must(os.ReadFile(filepath.Join(root, path))))
		}
		return err
	}))
	delete(files, "./")
	return files
}

func TestAFolderIsImportedWithoutWhatIsGuarded(t *testing.T) {
	w := start(t)
	root := makeTree(t, map[string]string{
		"app/a.txt": "a", "app/sub/b.png": "b", "app/empty/": "", "app/.env": "SECRET=1", "app/.git/HEAD": "ref",
		"app/.gitignore": "dist\n", "app/dist/out.js": "built", "huge/sparse": "",
	})
	require.NoError(t, os.Symlink(".env", filepath.Join(root, "app", "link")))
	require.NoError(t, os.Truncate(filepath.Join(root, "huge", "sparse"), onceward.MaxFileBytesPerCall+1))
	w.runDesktop(root)
	saved := func() map[string]string {
		dir := t.TempDir()
		w.filesCommand(0, "--save", dir)
		return readTree(t, dir)
	}

	settlement, data := w.allowImport(api.ImportFilesArgs{Path: "app"})
	assert.Equal(t, map[string]string{"app/": "", "app/a.txt": "a", "app/sub/": "", "app/sub/b.png": "b", "app/empty/": "", "app/.gitignore": "dist\n"}, saved())
	assert.ElementsMatch(t, []api.SkippedFiles{
		{Reason: api.SkipPolicy, Count: 1, Paths: []string{"app/.env"}},
		{Reason: api.SkipIgnored, Count: 2, Paths: []string{"app/.git/", "app/dist/"}},
		{Reason: api.SkipLink, Count: 1, Paths: []string{"app/link"}},
	}, data.Skipped)
	assert.Equal(t, w.call, data.Call)
	assert.Contains(t, settlement.Message.String(), "Uploaded 3 files (7 B)")
	assert.Equal(t, "b", w.filesCommand(0, "--print", "app/sub"))

	w.allowImport(api.ImportFilesArgs{Path: "app/dist"})
	assert.Equal(t, map[string]string{"dist/": "", "dist/out.js": "built"}, saved())
	w.allowImport(api.ImportFilesArgs{Path: "app", Glob: "*.png"})
	assert.Equal(t, map[string]string{"app/": "", "app/sub/": "", "app/sub/b.png": "b"}, saved())
	w.allowImport(api.ImportFilesArgs{Path: "app/a.txt"})
	assert.Equal(t, map[string]string{"a.txt": "a"}, saved())

	settlement, _ = w.allowImport(api.ImportFilesArgs{Path: "huge"})
	assert.Contains(t, settlement.Message.String(), "256 MiB")
	assert.Empty(t, w.files())
}

func TestAnEmbeddedToolUploads(t *testing.T) {
	w := start(t)
	w.runDesktop(t.TempDir(), tool.Tool{Name: "screenshot", ReadOnly: true, Run: func(ctx context.Context, call tool.Call) tool.Result {
		_, refused := call.Files.AddFolder(ctx, "../up")
		assert.Equal(t, onceward.CodeInvalid, onceward.CodeOf(refused))
		return tool.Result{Data: must(call.Files.AddFile(ctx, "screen.png", strings.NewReader("pixels"), 6))}
	}})
	call := must(w.Admin.Submit(t.Context(), "real", api.Submit{Tool: "screenshot"}, time.Minute))
	var file api.CallFile
	require.NoError(t, api.Unmarshal(call.Settlement.Data, &file))
	w.call = call.ID
	assert.Equal(t, "pixels", string(w.download(file)))
}

func TestSavingStaysInItsFolderAndReplacesOnlyWhenForced(t *testing.T) {
	w := start(t)
	for _, path := range []string{"link/inside", "same", "other", "\x1b[2J"} {
		must(w.upload(path, []byte("new")))
	}
	outside, dir := t.TempDir(), makeTree(t, map[string]string{"same": "new", "other": "old"})
	require.NoError(t, os.Symlink(outside, filepath.Join(dir, "link")))

	said := w.filesCommand(1, "--save", dir)
	assert.Contains(t, said, `cannot save "link/inside"`)
	assert.Contains(t, said, `cannot save "other": it exists`)
	assert.NotContains(t, said, "same")
	assert.Equal(t, "old", string(must(os.ReadFile(filepath.Join(dir, "other")))))

	w.filesCommand(1, "--save", dir, "--force")
	assert.Equal(t, "new", string(must(os.ReadFile(filepath.Join(dir, "other")))))
	assert.Empty(t, readTree(t, outside))
	assert.NotContains(t, w.filesCommand(0), "\x1b")
}
