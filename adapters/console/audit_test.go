package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/queries"
)

// What an auditor reads, and the numbers that an operator goes by.
func TestAuditingInABrowser(t *testing.T) {
	eachDeployment(t, func(t *testing.T, d deployment) {
		browser := startBrowser(t)
		for name, test := range map[string]func(world, window){
			"a conversation says who asked and who allowed":   aConversationIsTold,
			"a click never stops a call that took the place":  aRestingPointerStopsNoOtherCall,
			"a button under a resting pointer takes no press": aButtonUnderARestingPointerTakesNoPress,
			"a late failure is a failure":                     aLateFailureIsAFailure,
			"holds are released, and blockers named":          slotsAreExplained,
			"stepping shows the call as it stood":             steppingShowsThePast,
			"output keeps its ends and its colours":           outputKeepsItsEnds,
			"filters, pages and Back agree":                   filtersPagesAndBackAgree,
		} {
			t.Run(name, func(t *testing.T) {
				w, b := d.world(t), openWindow(browser, t)
				b.open(w.link())
				test(w, b)
			})
		}
		t.Run("the overview's numbers are right", func(t *testing.T) { theOverviewIsRight(d.stage(t), openWindow(browser, t)) })
		t.Run("dates are the browser's own", func(t *testing.T) { datesAreLocal(d.stage(t), openWindow(browser, t)) })
	})
}

func rowOf(id string) string { return fmt.Sprintf(`[id="call-%s"]`, id) }

func (w window) click(selector string) { w.follow(chromedp.Click(chromedp.CSS(selector))) }

// listed returns the ids of the calls on the page, in order.
func (w window) listed() []string {
	return eval[[]string](w, `[...document.querySelectorAll("[id^=call-]")].map((row) => row.id.slice(5))`)
}

func (w world) fail(id, token string, data api.TerminalResult) {
	must(w.device.Complete(w.Context(), id, api.Report{ExecutionToken: token, Status: onceward.StatusError, Data: must(api.Marshal(data))}))
}

func aConversationIsTold(w world, b window) {
	ctx := w.Context()
	agent := w.Client(w, must(w.Admin.CreateKey(ctx, api.CreateKey{Role: onceward.RoleAgent, User: "u1", Name: "Claude"})).Secret)
	backend := w.Client(w, must(w.Admin.CreateKey(ctx, api.CreateKey{Role: onceward.RoleBackend, Name: "Shop app"})).Secret)
	ask := func(turn, line string) string {
		must(agent.OpenTurn(ctx, turn, api.OpenTurn{DeviceID: w.device.ID, ChatID: "fix", ChatTitle: "Fix the checkout"}))
		return must(agent.Submit(ctx, turn, command("", line), 0)).ID
	}
	tested := ask("one", "cd shop\nmake test")
	must(backend.DecideAs(ctx, tested, onceward.Allow, "Ada Byron"))
	must(w.device.Complete(ctx, tested, api.Report{
		ExecutionToken: w.claim(tested), Status: onceward.StatusError, Confined: true, Data: api.JSON(`{"exitCode":2,"stderr":"FAIL TestTax\n"}`),
	}))
	w.submit(command("", "echo in another chat"))
	pushed := ask("two", "git push --force")
	must(w.Admin.Decide(ctx, pushed, onceward.Skip))

	b.open(w.URL + "/calls")
	assert.Contains(b, b.text(rowOf(pushed)), "git push --force")
	b.click(rowOf(pushed) + " .sub a")
	b.photograph("chat")
	assert.Equal(b, "Fix the checkout", b.text("h1"))
	require.Equal(b, []string{tested, pushed}, b.listed())
	assert.Regexp(b, `(?s)terminal on laptop, in a sandbox.*cd shop\nmake test.*Asked by Claude; allowed by Ada Byron, through Shop app.*failed exit 2, FAIL TestTax`, b.text(rowOf(tested)))
	assert.Contains(b, b.text(rowOf(pushed)), "declined by admin key ")

	b.click(rowOf(tested) + " a")
	assert.Equal(b, "allowed by Ada Byron, through Shop app", b.text("#consent-given"))
	assert.NotContains(b, b.text("main"), "key:")
	b.click("#turn")
	assert.Equal(b, []string{tested}, b.listed())

	assert.Contains(b, w.opening(w.ownLink("u1")).get("/chats/fix").body, "allowed by Ada Byron")
	must(w.Admin.Erase(ctx, "u1"))
	b.await(`!/make test|Byron|Claude|TestTax|checkout/.test(document.querySelector("main").textContent)`)
	assert.Equal(b, []string{tested}, b.listed())
}

func aRestingPointerStopsNoOtherCall(w world, b window) {
	other := w.Device(w, "u2")
	must(w.Admin.OpenTurn(w.Context(), "theirs", api.OpenTurn{User: "u2", DeviceID: other.ID}))
	aimedAt := w.submit(command("", "sleep 5"))
	token := w.claim(aimedAt)
	b.open(w.URL + "/calls")
	at := b.middleOf(rowOf(aimedAt) + " button")
	b.do(chromedp.MouseEvent("mouseMoved", at[0], at[1]))

	theirs := must(w.Admin.Submit(w.Context(), "theirs", command("k", "make deploy"), 0)).ID
	theirToken := must(other.Claim(w.Context(), theirs, api.Claim{})).ExecutionToken
	w.finish(aimedAt, token, `{}`)
	b.awaitText(rowOf(aimedAt), "succeeded")
	must(other.Renew(w.Context(), theirs, theirToken))
	b.await(`document.body.dataset.position >= %d`, w.head())
	assert.Equal(b, []string{aimedAt}, b.listed(), "the list holds still under the pointer")

	b.do(chromedp.MouseEvent("mouseMoved", 1, 1))
	b.press(rowOf(theirs) + " button")
	b.awaitText("#toast", "Stopped “make deploy” (theirs.k, of u2).")
}

// The pointer rests where there is no list yet, so nothing can hold still for it.
func aButtonUnderARestingPointerTakesNoPress(w world, b window) {
	earlier := w.submit(command("", "sleep 5"))
	b.open(w.URL + "/calls?state=offered")
	at := b.middleOf(rowOf(earlier) + " button")
	w.claim(earlier)
	b.awaitText("#empty", "No call matches")
	b.do(chromedp.MouseEvent("mouseMoved", at[0], at[1]))

	calls := must(w.Admin.Steps(w.Context(), "t", []api.Submit{command("", "make"), command("", "make test")}, 0))
	beside, under := calls[0].ID, calls[1].ID
	b.await(`document.querySelector(%q)?.matches(":not([aria-disabled])")`, rowOf(beside)+" button")
	b.do(chromedp.MouseClickXY(at[0], at[1]))
	b.awaitText("#toast.bad", "Nothing was done")
	assert.Equal(b, onceward.Offered, w.call(under).State)
	b.press(rowOf(under) + " button")
	b.awaitText("#toast", "before it started")
}

func aLateFailureIsAFailure(w world, b window) {
	id := w.submit(command("", "exit 4"))
	token := w.claim(id)
	must(w.Admin.StopCall(w.Context(), id))
	b.open(w.URL + "/calls?unconfirmed=true")
	b.awaitText(rowOf(id), "may still be running")
	b.open(w.URL + "/calls/" + id)
	assert.Contains(b, b.text("#settlement"), "stopped")
	assert.NotRegexp(b, "(?i)retry|tell the user", b.text("main"))

	w.fail(id, token, api.TerminalResult{ExitCode: 4})
	b.awaitText("h1 .pill.failed", "failed")
	assert.Regexp(b, `exitCode\s+4`, b.text("#resolution"))
	assert.False(b, eval[bool](b, `!!document.querySelector(".succeeded")`))

	b.open(w.URL + "/calls")
	eval[string](b, `document.querySelector("[name=result]").value = "failed"`)
	b.click("#filters button")
	b.awaitText(rowOf(id)+" .pill.failed", "failed")
	assert.Contains(b, b.text(rowOf(id)), "reported late")
}

func slotsAreExplained(w world, b window) {
	ctx := w.Context()
	undecided := w.submit(api.Submit{Slot: "repo", Approval: true})
	blocked := must(w.Admin.Steps(ctx, "t", slices.Repeat([]api.Submit{{Tool: "terminal", Slot: "repo"}}, 3), 0))
	b.open(w.URL + "/slots")
	assert.NotContains(b, b.text("main"), "Every slot is free")
	assert.Equal(b, 3, strings.Count(b.text("#slot-repo"), "waits for the answer to "+undecided))
	b.open(w.URL + "/calls/" + blocked[2].ID)
	assert.Equal(b, "This call waits for the answer to "+undecided+".", b.text("#blocked"))

	interrupted := w.submit(api.Submit{Slot: "db"})
	must(w.Admin.CallAfter(ctx, interrupted, onceward.Queued, time.Minute))
	w.claim(interrupted)
	must(w.Admin.StopCall(ctx, interrupted))
	line := must(w.Admin.Steps(ctx, "t", slices.Repeat([]api.Submit{{Tool: "terminal", Slot: "db"}}, 60), 0))
	must(w.Admin.HoldSlot(ctx, "keyboard", api.SlotRequest{ExecutionID: "by-hand"}))
	b.open(w.URL + "/slots")
	b.photograph("holds")
	b.press("#slot-keyboard summary")
	b.press("#slot-keyboard .danger")
	b.awaitText("#toast", "by-hand no longer holds keyboard")
	assert.Nil(b, must(w.Admin.Slot(ctx, "keyboard")).Owner)

	b.click("#slot-db .whole-line")
	b.awaitText("#slot-db", line[59].ID)
	b.press("#slot-db summary")
	b.press("#slot-db .danger")
	b.awaitText("#slot-db .owner", line[0].ID)
	assert.False(b, eval[bool](b, `!!document.querySelector("#slot-db summary")`), "an open call's hold is ended by its Stop")

	must(w.Admin.HoldSlot(ctx, "keyboard", api.SlotRequest{ExecutionID: "later"}))
	assert.Equal(b, http.StatusConflict, w.signIn(w.AdminKey).post("/slots/keyboard/release", url.Values{"owner": {"long-gone"}}).StatusCode)
}

func steppingShowsThePast(w world, b window) {
	id := w.gated("make")
	must(w.Admin.Decide(w.Context(), id, onceward.Allow))
	w.finish(id, w.claim(id), `{"stdout":"built"}`)
	b.open(w.URL + "/calls/" + id)
	assert.Contains(b, b.text("#settlement"), "built")
	for _, then := range [][2]string{{"running", "allowed by"}, {"offered", "allowed by"}, {"queued", "allowed by"}, {"awaiting approval", "not answered"}} {
		b.do(chromedp.KeyEvent(kb.ArrowLeft))
		b.awaitText("h1", then[0])
		assert.Contains(b, b.text("#consent-given"), then[1])
		assert.False(b, eval[bool](b, `!!document.querySelector("#settlement, main form")`), "the past has no result, and no buttons")
	}
	assert.Regexp(b, `\d\d:\d\d:\d\d\.\d{3}`, b.text(".events [aria-current] time"))
	b.press("#past a")
	b.awaitText("#settlement", "built")
}

func outputKeepsItsEnds(w world, b window) {
	for _, size := range []int{6 << 10, 23 << 10, 600 << 10} {
		id := w.submit(command("", "cd shop\ngo test ./..."))
		output := "=== RUN first\n" + strings.Repeat("\x1b[32mok\x1b[0m  \tshop/pkg\t0.01s\n", size/30) + "10%\r\x1b[1;31mFAIL\x1b[0m TestTax\n"
		w.fail(id, w.claim(id), api.TerminalResult{ExitCode: 3, Stdout: output})
		b.open(w.URL + "/calls/" + id)
		b.photograph("output", fmt.Sprint(size))
		assert.Regexp(b, `(?s)exitCode\s+3.*=== RUN first.*\nFAIL TestTax$`, b.text("#settlement"))
		assert.NotContains(b, b.text("#settlement"), "u001b")
		assert.True(b, eval[bool](b, `(() => {
			const word = document.querySelector("#settlement .in-red");
			word.closest(".output").scrollIntoView({block: "end"});
			const {x, y} = word.getBoundingClientRect();
			return document.elementFromPoint(x + 2, y + 4) === word && getComputedStyle(word).color !== getComputedStyle(word.parentNode).color;
		})()`), "the last line is in sight, and red")
		assert.Equal(b, "cd shop\ngo test ./...", b.text("#arguments .command"))
	}
}

func filtersPagesAndBackAgree(w world, b window) {
	must(w.Admin.Steps(w.Context(), "t", slices.Repeat([]api.Submit{{Tool: "read", Approval: true}}, 70), 0))
	wanted := w.submit(api.Submit{Slot: "repo", Approval: true})
	must(w.Admin.Decide(w.Context(), wanted, onceward.Skip))
	for _, path := range []string{"/calls", "/conversation"} {
		b.open(w.URL + path + "?tool=read")
		first := b.listed()
		b.click("[rel=next]")
		assert.Len(b, b.listed(), 20)
		b.click("[rel=prev]")
		assert.Equal(b, first, b.listed())
	}
	v := w.signIn(w.AdminKey)
	for _, query := range []string{"id=" + wanted, "slot=repo", "reason=declined", "result=not_started", "device=LAPTOP&tool=terminal", "chat=t&state=settled&since=1h"} {
		body := v.get("/calls?" + query).body
		assert.Equal(b, 1, strings.Count(body, `id="call-`), query)
		assert.Contains(b, body, wanted, query)
	}
	for _, query := range []string{"state=asleep", "cursor=x", "since=03/04/2026", "since=today&until=yesterday"} {
		got := v.get("/conversation?" + query)
		assert.Equal(b, http.StatusBadRequest, got.StatusCode, query)
		assert.Contains(b, got.body, `id="mistake"`, query)
	}

	const typed = `document.querySelector("[name=tool]").value`
	b.open(w.URL + "/calls?tool=read")
	eval[string](b, typed+` = "x".repeat(900)`)
	b.click("#filters button")
	assert.Contains(b, b.text("#mistake"), "Tool must be 1 to")
	assert.Len(b, eval[string](b, typed), 900, "the form keeps what was typed")
	eval[bool](b, `!!setTimeout(() => history.back(), 50)`)
	b.awaitReloaded("#calls", "read")
	assert.Equal(b, "read", eval[string](b, typed))

	// The same, for a page that the browser kept in memory.
	eval[string](b, typed+` = "other"`)
	eval[bool](b, `dispatchEvent(new PageTransitionEvent("pageshow", {persisted: true}))`)
	assert.Equal(b, "read", eval[string](b, typed))
}

func theOverviewIsRight(s stage, b window) {
	laptop := s.register("ada", "Work laptop", "linux")
	var took []float64
	run := func(key string, status onceward.Status, stopped bool) {
		id := s.submit(laptop, key, command(key, "sleep 4.2"))
		token := s.claim(laptop, id)
		s.pass(4200)
		if stopped {
			must(s.Commands.Calls.StopCall(s.ctx, s.admin, id, nil))
		}
		must(s.Commands.Calls.Complete(s.ctx, laptop, id, api.Report{ExecutionToken: token, Status: status}))
		call := must(s.Queries.Calls.Call(s.ctx, s.admin, id, queries.Wait{}))
		took = append(took, call.Settlement.At.Sub(call.SubmittedAt).Seconds())
	}
	run("earlier", onceward.StatusError, false)
	s.pass(int(2 * onceward.Hour))
	took = nil
	for i := range 18 {
		run(fmt.Sprint("k", i), onceward.StatusSuccess, false)
	}
	run("failed", onceward.StatusError, false)
	run("late", onceward.StatusError, true)

	b.open(s.link())
	b.awaitText("#failed", "2")
	slices.Sort(took)
	for tile, want := range map[string]float64{"#p50": took[9], "#p99": took[19]} {
		assert.InEpsilon(b, want, eval[float64](b, `parseFloat(document.querySelector("%s strong").textContent)`, tile), 0.05, tile)
	}
	assert.Equal(b, "0", b.text("#unknown strong"))
	b.click("#failed")
	assert.Equal(b, []string{"late.late", "failed.failed"}, b.listed())
	b.open(s.url + "/?period=day")
	b.click("#failed")
	assert.Len(b, b.listed(), 3)
}

func datesAreLocal(s stage, b window) {
	const day = 24 * time.Hour
	_, err := chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Kathmandu"})
	require.NoError(b, err)
	// A call a minute before and after each end of one day there.
	start := time.Now().Truncate(day).Add(2*day - 5*time.Hour - 45*time.Minute)
	laptop := s.register("ada", "Work laptop", "linux")
	for i, at := range []time.Duration{-time.Minute, time.Minute, day - time.Minute, day + time.Minute} {
		s.pass(int(start.Add(at).Sub(s.clock.Now().Time()).Milliseconds()))
		s.submit(laptop, fmt.Sprint("t", i), command("k", "make"))
	}
	date := start.UTC().Add(day).Format(time.DateOnly)
	const inputs = `[...document.querySelectorAll(".period input")]`

	b.open(s.link() + "&next=/conversation")
	eval[bool](b, `!%s.forEach((input) => input.type === "date" && (input.value = %q))`, inputs, date)
	b.click("#filters button")
	assert.Equal(b, []string{"t1.k", "t2.k"}, b.listed())
	assert.Equal(b, []string{date, "", date, ""}, eval[[]string](b, inputs+`.map((input) => input.value)`))

	eval[string](b, inputs+`[1].value = "12:30"`)
	b.click("#filters button")
	assert.Equal(b, []string{"t2.k"}, b.listed())
	assert.Equal(b, []string{date, "12:30", date, ""}, eval[[]string](b, inputs+`.map((input) => input.value)`))
}
