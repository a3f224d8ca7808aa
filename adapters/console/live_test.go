package console_test

import (
	"context"
	"fmt"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

func TestInABrowser(t *testing.T) {
	eachDeployment(t, inABrowser)
}

func inABrowser(t *testing.T, d deployment) {
	browser := startBrowser(t)
	for name, test := range map[string]func(world, window){
		"approvals arrive and hold still under the pointer":  approvalsHoldStill,
		"a button that has just moved ignores a press":       aMovedButtonIgnoresAPress,
		"an update keeps focus, typed text and scroll":       updatesKeepThePersonsPlace,
		"the keyboard alone approves and steps":              theKeyboardSuffices,
		"what callers wrote stays text":                      textStaysText,
		"a device is paired and revoked":                     pairingAndRevoking,
		"another port of the host gets nothing that works":   anotherPortGetsNothing,
		"a token that is put back after sign-out is refused": aRestoredTokenIsRefused,
		"a call is downloaded whole":                         downloading,
		"revoking the key signs the page out":                revokingSignsOut,
	} {
		t.Run(name, func(t *testing.T) {
			w, b := d.world(t), openWindow(browser, t)
			b.open(w.link())
			test(w, b)
		})
	}
	t.Run("every page fits a desktop and a phone", func(t *testing.T) { everyPageFits(d.stage(t), openWindow(browser, t)) })
}

func answerButton(id string, decision onceward.Decision) string {
	return fmt.Sprintf(`[id="approval-%s"] [value=%s]`, id, decision)
}

func approvalsHoldStill(w world, b window) {
	b.open(w.URL + "/approvals")
	b.awaitText("#empty", "Nothing is waiting")
	first, second := w.submit(api.Submit{Approval: true}), w.submit(api.Submit{Approval: true})
	b.awaitText("nav .badge", "2")
	b.awaitText("#approvals", second) // the badge is counted after the list is read, so it can be a drawing ahead
	place := b.middleOf(answerButton(second, onceward.Allow))

	b.press(answerButton(first, onceward.Allow))
	b.awaitText("#toast", "Allowed.")
	third := w.submit(api.Submit{Approval: true})
	b.awaitText("#approvals", third)
	b.await(`document.querySelector(%q)?.disabled ?? true`, answerButton(first, onceward.Allow))
	require.Equal(b, place, b.middleOf(answerButton(second, onceward.Allow)))
	require.Equal(b, onceward.Offered, w.call(first).State)

	b.press(answerButton(second, onceward.Skip))
	b.awaitText("#toast", "Skipped.")
	require.Equal(b, onceward.Declined, w.call(second).Settlement.Reason)

	b.do(chromedp.MouseEvent("mouseMoved", 1, 1))
	b.await(`document.querySelectorAll("#approvals > li").length === 1`)
	b.press(answerButton(third, onceward.AlwaysAllow))
	b.awaitText("#toast", "remembered")

	b.open(w.URL + "/approvals/remembered")
	b.press("#grants button")
	b.awaitText("#empty", "No answer is remembered")
}

func aMovedButtonIgnoresAPress(w world, b window) {
	first, second := w.submit(api.Submit{Approval: true}), w.submit(api.Submit{Approval: true})
	b.open(w.URL + "/approvals")
	// The page itself presses, in the instant of the move: the test might come too late.
	eval[bool](b, `!new MutationObserver((_, observer) => {
		observer.disconnect();
		document.querySelector(%q).click();
	}).observe(document.getElementById("approvals"), {childList: true})`, answerButton(second, onceward.Allow))
	must(w.Admin.Decide(w.Context(), first, onceward.Skip))
	b.await(`!document.querySelector(%q)`, answerButton(first, onceward.Allow))

	b.press(answerButton(second, onceward.Skip))
	b.awaitText("#toast", "Skipped.")
}

func updatesKeepThePersonsPlace(w world, b window) {
	for range 40 {
		w.submit(api.Submit{Approval: true})
	}
	b.open(w.URL + "/calls")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=tool]"), "half-typ"))
	eval[bool](b, `!scrollTo(0, 60)`)
	id := w.submit(api.Submit{})
	w.claim(id)
	row := fmt.Sprintf(`[id="call-%s"]`, id)
	b.awaitText(row, "running")
	assert.Equal(b, "half-typ", eval[string](b, `document.activeElement.value`))
	assert.Equal(b, 60, eval[int](b, `scrollY`))

	b.press(row + " button")
	b.awaitText(row, "outcome unknown")

	b.follow(chromedp.SendKeys(chromedp.CSS("[name=tool]"), kb.Enter))
	b.awaitText("#empty", "No call matches")
	b.open(w.URL + "/calls?outcome=outcome_unknown")
	assert.Equal(b, 1, eval[int](b, `document.querySelectorAll("tbody tr").length`))
}

func theKeyboardSuffices(w world, b window) {
	id := w.submit(api.Submit{Approval: true})
	b.open(w.URL + "/calls/" + id)
	for presses := 0; !eval[bool](b, `document.activeElement.value === "allow"`); presses++ {
		require.Less(b, presses, 20)
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.do(chromedp.KeyEvent(kb.Enter))
	b.awaitText("h1", "offered")

	token := w.claim(id)
	must(w.device.Renew(w.Context(), id, token))
	must(w.Admin.StopCall(w.Context(), id))
	w.finish(id, token, `{"stdout":"it ran"}`)
	b.awaitText("#resolution", "it ran")
	for _, phase := range []string{"Approval", "Pickup", "Run", "1 renewal", "Settled", "Unconfirmed", "Resolved"} {
		assert.Contains(b, b.text(".timeline"), phase)
	}

	for _, step := range [][2]string{{"call.settled", "outcome unknown"}, {"call.renewed", "running"}} {
		b.do(chromedp.KeyEvent(kb.ArrowLeft))
		b.awaitText(".events [aria-current]", step[0])
		assert.Contains(b, b.text("h1"), step[1])
	}
}

func textStaysText(w world, b window) {
	const markup = `<img src=x id=planted><script>throw 1</script>`
	must(w.device.Register(w.Context(), api.Register{
		Name: markup, AppVersion: "1", Platform: "linux", Capabilities: onceward.Capabilities{Executor: 1, Terminal: true},
	}))
	must(w.Admin.OpenTurn(w.Context(), "odd", api.OpenTurn{User: markup}))
	must(w.Admin.Submit(w.Context(), "odd", api.Submit{Tool: "tool"}, 0))
	must(w.Admin.HoldSlot(w.Context(), "slot", api.SlotRequest{ExecutionID: markup}))
	text := `{"` + markup + `":"` + markup + "\u202e" + `"}`
	ran := w.submit(api.Submit{})
	w.finish(ran, w.claim(ran), text)
	w.submit(api.Submit{Approval: true, Args: api.JSON(text)})

	for _, path := range []string{"/approvals", "/calls", "/conversation", "/calls/" + ran, "/devices", "/devices?user=" + url.QueryEscape(markup), "/slots"} {
		b.open(w.URL + path)
		assert.Contains(b, b.text("main"), markup, path)
		assert.NotContains(b, b.text("main"), "\u202e", path)
		assert.False(b, eval[bool](b, `!!document.getElementById("planted")`), path)
	}
}

func pairingAndRevoking(w world, b window) {
	b.open(w.URL + "/devices")
	b.awaitText("#devices .pill", "present")
	b.press("#devices summary")
	b.press("#devices .danger")
	b.awaitText("#empty", "No devices")

	b.do(chromedp.SendKeys(chromedp.CSS("[name=user]"), "u2"))
	b.press("[formaction='/pairings']")
	b.awaitText("#code", "-")
	b.photograph("pairing")
	_, err := client.Pair(w.Context(), w.URL, b.text("#code"))
	require.NoError(b, err)
}

func revokingSignsOut(w world, b window) {
	b.follow(chromedp.Click(chromedp.CSS(".who button")))
	b.photograph("sign-in")
	key := w.key(onceward.RoleAuditor)
	b.follow(chromedp.SendKeys(chromedp.CSS("[name=key]"), key.Secret+kb.Enter))
	b.awaitText(".who", "auditor")
	b.follow(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error { return w.Admin.RevokeKey(ctx, key.ID) }))
	b.awaitText("h1", "Sign in")
}
