package typescript_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/need"
	"github.com/onceward/onceward/test/typescript"
)

// useTheExample allows a command and watches its output, declines one, and stops one, in a browser.
func useTheExample(t *testing.T, project typescript.Project) {
	page := openBrowser(t)
	product := project.Command(t, "chat/dist/main.js").Start(t)
	t.Cleanup(func() { assert.Zero(t, product.Stop().Code) })
	address := product.Stdout.Await(`Open (\S+)\n`)
	do := func(steps ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		require.NoError(t, chromedp.Do(page, steps...))
	}
	await := func(selector, text string) {
		t.Helper()
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			shown, _ := chromedp.Run(page, chromedp.Evaluate[string](fmt.Sprintf(`[...document.querySelectorAll(%q)].at(-1)?.innerText ?? ""`, selector)))
			assert.Contains(c, shown, text)
		}, e2e.Timeout, 20*time.Millisecond, selector)
	}
	ask := func(command, answer string) {
		t.Helper()
		await("#send:enabled", "Send")
		do(chromedp.SendKeys("input", "$ "+command), chromedp.Click("#send"))
		await("[data-state=awaiting_approval] .where", ", in ")
		photograph(page, t, answer)
		do(chromedp.Click("[data-state=awaiting_approval] [value=" + answer + "]"))
	}
	do(chromedp.Navigate(address))

	gate := e2e.NewGate(t)
	ask("echo '<b>'$((6*7)); "+gate.Command(), "allow")
	await("[data-state=running] .printed", "<b>42")
	gate.Reached()
	gate.Open()
	await(".assistant", "The call succeeded")

	ask("echo never", "skip")
	await(".assistant", "Nothing ran")

	gate = e2e.NewGate(t)
	ask(gate.Command(), "allow")
	gate.Reached()
	do(chromedp.Click("#stop"))
	await(".state", "Cut short")
	require.Eventually(t, gate.Deserted, e2e.Timeout, 20*time.Millisecond)

	ask("echo again", "allow")
	await(".state", "Done")

	origin, _, _ := strings.Cut(address, "#")
	do(chromedp.Navigate("about:blank"), chromedp.Navigate(origin))
	await("#send:enabled", "Send")
	do(chromedp.SendKeys("input", "hello"), chromedp.Click("#send"))
	await(".error", "Open the link")
}

func openBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(need.Program(t, "chromium")), chromedp.DisableGPU)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	allocator, stop := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	page, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	require.NoError(t, chromedp.Do(page))
	return page
}

// photograph saves the page in the folder that SCREENSHOTS names, if it names one.
func photograph(page context.Context, t *testing.T, name string) {
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		png, err := chromedp.Run(page, chromedp.FullScreenshot(100))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(folder, "example-"+name+".png"), png, 0o600))
	}
}
