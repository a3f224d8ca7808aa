package console_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/test/need"
	"github.com/onceward/onceward/test/servertest"
)

func TestTheTypeScriptClientConnectsByOAuth(t *testing.T) {
	t.Parallel()
	const dir = "testdata/oauth"
	node := need.Program(t, "node")
	need.NodeModules(t, dir)
	server, root := servertest.Start(t), t.TempDir()
	session := must(server.Admin.OpenSession(t.Context(), api.OpenSession{User: "ada"}))

	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	ready := make(chan string, 1)
	running.Go(func() {
		defer close(ready)
		assert.NoError(t, desktop.Run(ctx, desktop.Options{
			Server: server.URL, Token: session.Token, StateDir: t.TempDir(), Roots: []string{root}, Allow: []string{"terminal"},
			Ready: func(id string) { ready <- id },
		}))
	})
	require.NotEmpty(t, <-ready)

	app := exec.CommandContext(ctx, node, "client.js", server.URL)
	app.Dir, app.Stderr = dir, t.Output()
	toApp, fromApp := must(app.StdinPipe()), bufio.NewScanner(must(app.StdoutPipe()))
	require.NoError(t, app.Start())
	defer func() { cancel(); _ = app.Wait() }()
	says := func() string {
		require.True(t, fromApp.Scan(), "the client ended early")
		return fromApp.Text()
	}

	// The browser is not signed in, so the person pastes a link from their paired computer.
	w := openWindow(startBrowser(t), t)
	w.open(says())
	assert.Contains(t, w.text("main"), "onceward console")
	link := must(server.Client(t, session.Token).CreateSignIn(t.Context()))
	w.do(chromedp.SendKeys("[name=key]", link.URL+"\r"))
	w.awaitReloaded("#consent", "Test client")
	assert.Contains(t, w.text("#consent"), "127.0.0.1, an app on this device")
	w.photograph("consent")
	w.press("#consent [value=allow]")
	w.awaitReloaded("body", "Back in the app")
	require.Equal(t, "connected", says())
	assert.Equal(t, "ran\n", string(must(os.ReadFile(filepath.Join(root, "effects")))))

	w.open(server.URL + "/agents")
	assert.Contains(t, w.text("#agents"), "Test client (127.0.0.1)")
	w.press("#agents summary")
	w.press("#agents .danger")
	w.awaitText("#empty", "No agents")
	must(fmt.Fprintln(toApp))
	assert.Equal(t, "disconnected", says())
}
