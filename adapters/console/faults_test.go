package console_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
)

// A person's own page, when things go wrong around it.
func TestFaultsInABrowser(t *testing.T) {
	eachDeployment(t, faultsInABrowser)
}

func faultsInABrowser(t *testing.T, d deployment) {
	browser := startBrowser(t)
	for name, test := range map[string]func(world, window){
		"an emptied last page leads back to the first": anEmptiedPageLeadsBack,
		"a frozen server is noticed":                   aFrozenServerIsNoticed,
		"a proxy's error page is never shown":          aProxysErrorIsPutInWords,
		"a press after the sign-in ended says so":      aPressAfterTheEndSaysSo,
		"on a touch screen an answered card goes":      anAnsweredCardGoesOnTouch,
		"a double press is one answer":                 aDoublePressIsOneAnswer,
		"an answer that is too late looks it":          aLateAnswerLooksIt,
		"pairing says what it shares, and until when":  pairingIsReadable,
	} {
		t.Run(name, func(t *testing.T) { test(d.world(t), openWindow(browser, t)) })
	}
	t.Run("an offline computer is named beforehand", func(t *testing.T) { anOfflineComputerIsNamedBeforehand(d.stage(t), openWindow(browser, t)) })
}

func (w world) gated(line string) (id string) {
	call := command("", line)
	call.Approval = true
	return w.submit(call)
}

func anEmptiedPageLeadsBack(w world, b window) {
	var ids []string
	for i := range 22 {
		ids = append(ids, w.gated(fmt.Sprint("echo ", i)))
	}
	b.open(w.ownLink("u1"))
	b.follow(chromedp.Click(chromedp.CSS("#pages a")))
	b.awaitText("#pages", "First page")
	for _, id := range ids[20:] {
		b.press(answerButton(id, onceward.Skip))
		b.awaitText(fmt.Sprintf(`[id="approval-%s"] .answer`, id), "Skipped.")
	}
	b.do(chromedp.MouseEvent("mouseMoved", 1, 1))
	b.await(`document.querySelectorAll("#approvals > li").length === 20 && !document.querySelector("#empty, .gone")`)
	assert.Empty(b, eval[string](b, `location.search`))
}

// faultyProxy passes requests on to a server, unless it is frozen or failing.
type faultyProxy struct {
	url     string
	frozen  sync.RWMutex
	failing atomic.Bool
}

// openThroughProxy signs the window in as u1, at the proxy's address.
func openThroughProxy(w world, b window) *faultyProxy {
	p, onward := &faultyProxy{}, httputil.NewSingleHostReverseProxy(must(url.Parse(w.URL)))
	onward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // the browser has dropped the request
	web := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		p.frozen.RLock()
		failing := p.failing.Load()
		p.frozen.RUnlock()
		if failing {
			answer.WriteHeader(http.StatusBadGateway)
			_, _ = io.WriteString(answer, "<html><body><h1>502 Bad Gateway</h1></body></html>")
			return
		}
		onward.ServeHTTP(answer, r)
	}))
	w.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
	})
	p.url = web.URL
	b.open(strings.Replace(w.ownLink("u1"), w.URL, p.url, 1))
	return p
}

const isStale = `document.documentElement.classList.contains("stale")`

func aFrozenServerIsNoticed(w world, b window) {
	id := w.gated("make")
	p := openThroughProxy(w, b)
	p.frozen.Lock()
	thaw := sync.OnceFunc(p.frozen.Unlock)
	defer thaw()

	b.press(answerButton(id, onceward.Skip))
	b.awaitText("#toast.pending", "Sending")
	b.awaitText("#toast.pending", "has not answered yet")
	b.await(isStale)
	assert.Equal(b, "Not live", b.text(".pulse"))
	b.photograph("frozen")

	thaw()
	b.awaitText("#toast", "Skipped.")
	b.await("!" + isStale)
}

func aProxysErrorIsPutInWords(w world, b window) {
	id := w.gated("make")
	p := openThroughProxy(w, b)
	p.failing.Store(true)
	b.await(isStale)
	b.press(answerButton(id, onceward.Skip))
	b.awaitText("#toast.bad", "could not be reached (status 502)")
	assert.NotContains(b, b.text("body"), "Bad Gateway")

	p.failing.Store(false)
	b.await("!" + isStale)
	b.press(answerButton(id, onceward.Skip))
	b.awaitText("#toast", "Skipped.")
}

func aPressAfterTheEndSaysSo(w world, b window) {
	id := w.gated("make")
	b.open(w.ownLink("u1"))
	b.stopRedrawing()
	require.NoError(b, w.Admin.EndSignIn(w.Context(), w.signIns("u1")[0].ID))
	b.press(answerButton(id, onceward.Allow))
	b.awaitReloaded("#problem", "what you pressed was not done")
	assert.Equal(b, onceward.AwaitingApproval, w.call(id).State)

	b.do(chromedp.SendKeys(chromedp.CSS("[name=key]"), w.ownLink("u1")), chromedp.Click(chromedp.CSS("main button")))
	b.awaitReloaded("#approvals", id)
}

func anAnsweredCardGoesOnTouch(w world, b window) {
	long := strings.Repeat("echo one more line\n", 40)
	first, second := w.gated(long), w.gated(long+"true")
	b.beAPhone()
	b.open(w.ownLink("u1"))
	b.tap(answerButton(first, onceward.Skip))
	b.awaitText("#toast", "Skipped.")
	b.await(`document.querySelectorAll("#approvals > li").length === 1`)
	assert.InDelta(b, 150, eval[float64](b, `document.getElementById("approval-%s").getBoundingClientRect().top`, second), 150, "the next card's start is on the screen")
}

func aDoublePressIsOneAnswer(w world, b window) {
	id := w.gated("make")
	b.open(w.ownLink("u1"))
	b.stopRedrawing()
	b.await(`document.querySelector(%q).matches(":not([aria-disabled])")`, answerButton(id, onceward.Allow))
	posts := eval[int](b, `(() => {
		let posts = 0;
		const send = fetch, button = document.querySelector(%q);
		window.fetch = (url, options) => (posts += options.method === "POST", send(url, options));
		button.click();
		button.click();
		return posts;
	})()`, answerButton(id, onceward.Allow))
	assert.Equal(b, 1, posts)
	b.awaitText("#toast:not(.bad)", "Allowed.")

	again := visitor{w.URL, new(eval[string](b, storedToken))}.post("/calls/"+id+"/decision", allow)
	assert.Equal(b, http.StatusOK, again.StatusCode, "a repeat that does reach the server is still the person's own answer")
	assert.NotContains(b, again.body, "Too late")
}

func aLateAnswerLooksIt(w world, b window) {
	id := w.gated("make")
	b.open(w.ownLink("u1"))
	b.stopRedrawing()
	must(w.Admin.Decide(w.Context(), id, onceward.Allow))
	b.press(answerButton(id, onceward.Allow))
	b.awaitText("#toast.bad", "Too late: the call was already allowed")
}

func anOfflineComputerIsNamedBeforehand(s stage, b window) {
	laptop, dropped, kept := s.register("ada", "Work laptop", "linux"), command("dropped", "make"), command("kept", "make test")
	dropped.Approval, kept.Approval, kept.WhenOffline = true, true, onceward.WaitForDevice
	s.submit(laptop, "t", dropped)
	s.submit(laptop, "t", kept)
	s.pass(int(5 * onceward.Minute))
	b.open(api.SignInURL(s.url, s.ownCode("ada")))
	b.awaitText(`[id="approval-t.dropped"] .absence`, "Work laptop is offline. If you allow this call before the computer is back, it will not run.")
	b.awaitText(`[id="approval-t.kept"] .absence`, "it waits for the computer")

	b.press(answerButton("t.kept", onceward.Allow))
	b.awaitText("#toast:not(.bad)", "It runs when Work laptop picks it up.")
	b.press(answerButton("t.dropped", onceward.Allow))
	b.awaitText("#toast.bad", "it did not run: the user's computer is offline")
}

func pairingIsReadable(w world, b window) {
	b.beAPhone()
	_, err := chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Kathmandu"})
	require.NoError(b, err)
	b.open(w.link() + "&next=/devices?user=u2")
	b.tap("[formaction='/pairings']")
	b.awaitText("#shares", "shares the folder that it is run in")
	b.photograph("pairing", "phone")
	assert.Contains(b, b.text("main time"), "+5:45")
	assert.Contains(b, b.text("#command"), "--server "+w.URL+" --pair "+b.text("#code"))
	assert.True(b, eval[bool](b, `[...document.querySelectorAll("#command span")].every((option) => option.getClientRects().length === 1)`), "an option is broken over lines")
	assert.LessOrEqual(b, eval[int](b, `document.documentElement.scrollWidth`), 375)
}

func TestInABrowserTheServerOutlastsTheDesktopOfUp(t *testing.T) {
	t.Parallel()
	b := openWindow(startBrowser(t), t)
	up := e2e.Up(b.T)
	b.open(up.Stdout.Await(`(http://\S+/sign-in\S+)\n`) + "&next=/devices")
	b.press("#devices summary")
	assert.Contains(b, b.text("#devices .confirm"), "The server keeps running")
	b.press("#devices .danger")
	up.Stderr.Await(`(The server is still running)`)
	b.open(up.URL + "/devices")
	b.awaitText("#empty", "No devices")
}
