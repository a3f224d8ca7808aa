package console_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/need"
)

// timeout bounds a test's use of the browser, so that a wait in vain fails.
const timeout = 3 * time.Minute

// startBrowser starts Chromium, whose windows share nothing but the process.
func startBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(need.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true),
		chromedp.IgnoreCertErrors, // nginx has a test certificate
		chromedp.Flag("blink-settings", "primaryHoverType=2,availableHoverTypes=2")) // a headless browser has no mouse otherwise
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	require.NoError(t, chromedp.Do(browser))
	return browser
}

// window is a browser window with its own cookies. Its test fails if a script throws or the CSP blocks anything.
type window struct {
	*testing.T
	ctx context.Context
}

func openWindow(browser context.Context, t *testing.T) window {
	ctx, closeWindow := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1200, 800)))
	ctx, cancel := context.WithTimeout(ctx, timeout)
	messages := chromedp.Console(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			assert.NotEqual(t, chromedp.ConsoleException, message.Type, message.Text)
			assert.NotContains(t, message.Text, "Content Security Policy")
		}
	})
	t.Cleanup(func() {
		cancel()
		watching.Wait()
		closeWindow()
	})
	return window{t, ctx}
}

func (w window) do(steps ...chromedp.Action[chromedp.Void]) {
	w.Helper()
	require.NoError(w, chromedp.Do(w.ctx, steps...))
}

func (w window) open(url string) {
	w.Helper()
	w.do(chromedp.Navigate(url))
	w.awaitPage()
}

// awaitPage returns once the script has shown the page. Signing in loads a second document, which fails a look at the first.
func (w window) awaitPage() {
	w.Helper()
	require.Eventually(w, func() bool {
		ready, _ := chromedp.Run(w.ctx, chromedp.Evaluate[bool](`document.documentElement.classList.contains("ready")`))
		return ready
	}, timeout/3, 10*time.Millisecond)
}

// follow takes a step that loads another page.
func (w window) follow(step chromedp.Action[chromedp.Void]) {
	w.Helper()
	_, err := chromedp.RunResponse(w.ctx, step)
	require.NoError(w, err)
	w.awaitPage()
}

func eval[T any](w window, format string, args ...any) T {
	w.Helper()
	value, err := chromedp.Run(w.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	require.NoError(w, err)
	return value
}

// await returns once the page, without being loaded again, makes a condition true.
func (w window) await(format string, args ...any) {
	w.Helper()
	condition := fmt.Sprintf(format, args...)
	met := eval[bool](w, `new Promise((resolve) => {
		const check = () => (%s) && (observer.disconnect(), resolve(true));
		const observer = new MutationObserver(check);
		observer.observe(document, {subtree: true, childList: true, attributes: true, characterData: true});
		setTimeout(resolve, %d, false);
		check();
	})`, condition, (timeout / 3).Milliseconds())
	if !met {
		require.FailNow(w, "never true: "+condition, w.text("body"))
	}
}

func (w window) awaitText(selector, text string) {
	w.Helper()
	w.await(`document.querySelector(%q)?.textContent.includes(%q)`, selector, text)
}

func (w window) text(selector string) string {
	w.Helper()
	return eval[string](w, `document.querySelector(%q).innerText`, selector)
}

// press clicks with the mouse, as soon as the target takes presses, and leaves the pointer there.
func (w window) press(selector string) {
	w.Helper()
	w.await(`document.querySelector(%q)`, selector)
	if eval[bool](w, `document.querySelector(%q).matches(":hover[aria-disabled]")`, selector) { // it waits for the pointer to leave it
		w.do(chromedp.MouseEvent("mouseMoved", 1, 1))
	}
	w.await(`document.querySelector(%q)?.matches(":not([aria-disabled])")`, selector)
	eval[bool](w, `!document.querySelector(%q).scrollIntoView({block: "nearest"})`, selector)
	at := w.middleOf(selector)
	w.do(chromedp.MouseEvent("mouseMoved", at[0], at[1]), chromedp.MouseClickXY(at[0], at[1]))
}

func (w window) middleOf(selector string) [2]float64 {
	w.Helper()
	return eval[[2]float64](w, `(({x, y, width, height}) => [x + width/2, y + height/2])(document.querySelector(%q).getBoundingClientRect())`, selector)
}

func (w window) prefer(scheme string) {
	_, err := chromedp.Call(w.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(w, err)
}

// photograph saves the page in the folder that SCREENSHOTS names, if it names one.
func (w window) photograph(name ...string) {
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		png, err := chromedp.Run(w.ctx, chromedp.FullScreenshot(100))
		require.NoError(w, err)
		require.NoError(w, os.WriteFile(filepath.Join(folder, strings.Join(name, "-")+".png"), png, 0o644))
	}
}

// beAPhone makes the window small, and its screen one for touch.
func (w window) beAPhone() {
	w.do(chromedp.EmulateViewport(375, 667, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// tap is press with a finger.
func (w window) tap(selector string) {
	w.Helper()
	w.await(`document.querySelector(%q)?.matches(":not([aria-disabled])")`, selector)
	eval[bool](w, `!document.querySelector(%q).scrollIntoView({block: "center"})`, selector)
	at := w.middleOf(selector)
	for _, touch := range []input.DispatchTouchEventParams{
		{Type: input.DispatchTouchEventTypeTouchStart, TouchPoints: []*input.TouchPoint{{X: at[0], Y: at[1]}}},
		{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}},
	} {
		_, err := chromedp.Call(w.ctx, input.DispatchTouchEvent, touch)
		require.NoError(w, err)
	}
}

// awaitReloaded is awaitText for a page that loads itself again meanwhile.
func (w window) awaitReloaded(selector, text string) {
	w.Helper()
	require.Eventually(w, func() bool {
		found, _ := chromedp.Run(w.ctx, chromedp.Evaluate[bool](fmt.Sprintf(`document.querySelector(%q).textContent.includes(%q)`, selector, text)))
		return found
	}, timeout/3, 20*time.Millisecond, "%s never said %q", selector, text)
}

// stopRedrawing holds back the page's requests for a new drawing, so that it goes out of date as on a phone that has just been woken.
func (w window) stopRedrawing() {
	eval[bool](w, `(async () => {
		const send = fetch;
		await new Promise((resolve) => {
			window.fetch = (url, options) => options.method === "POST" ? send(url, options) : (resolve(), new Promise(() => {}));
		});
		return true;
	})()`)
}
