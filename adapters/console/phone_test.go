package console_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/test/servertest"
)

// phone is a person with their own page on a phone, their real desktop, and an agent that works on it.
type phone struct {
	window
	server  *servertest.Server
	agent   *client.Backend
	project string
}

func TestAPersonOnAPhone(t *testing.T) {
	eachWorld(t, aPersonOnAPhone)
}

func aPersonOnAPhone(t *testing.T, w world) {
	p := phone{window: openWindow(startBrowser(t), t), server: w.Server, project: must(filepath.EvalSymlinks(t.TempDir()))}
	session := must(p.server.Admin.OpenSession(t.Context(), api.OpenSession{User: "ada"}))
	device := p.runDesktop(session.Token)
	p.agent = p.server.Client(t, must(p.server.Admin.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleAgent, User: "ada", Name: "Claude"})).Secret)
	must(p.agent.OpenTurn(t.Context(), "t1", api.OpenTurn{User: "ada", DeviceID: device, ChatID: "c", ChatTitle: "Fix the checkout"}))
	p.beAPhone()
	p.open(must(p.server.Client(t, session.Token).CreateSignIn(t.Context())).URL)
	p.awaitText("#empty", "Nothing is waiting")

	p.readsAOneLineChange()
	p.declinesAScriptWithANote()
	p.watchesACommandAndStopsIt()
	p.downloadsAFile()
	p.isWarnedOfARepeat()
	p.looksAtEveryPage()

	p.open(p.server.URL + "/agents")
	p.tap("#agents summary")
	p.tap("#agents .danger")
	p.awaitText("#empty", "No agents")
	assert.Equal(t, onceward.CodeUnauthenticated, onceward.CodeOf(errOf(p.agent.Turn(t.Context(), "t1"))))
}

func errOf[T any](_ T, err error) error { return err }

func (p phone) runDesktop(token string) (id string) {
	ready, ended := make(chan string, 10), make(chan struct{})
	options := desktop.Options{Server: p.server.URL, Token: token, Name: "Ada's laptop", StateDir: p.TempDir(), Roots: []string{p.project}, Log: zerolog.Nop()}
	options.Ready = func(id string) { ready <- id }
	go func() {
		defer close(ended)
		assert.NoError(p, desktop.Run(p.Context(), options))
	}()
	p.Cleanup(func() { <-ended })
	select {
	case id = <-ready:
	case <-ended:
		p.FailNow()
	}
	return id
}

// asks returns the call's id and the selector of its card, once that shows the desktop's account of it.
func (p phone) asks(call api.Submit) (id, card string) {
	call.Approval = true
	id = must(p.agent.Submit(p.Context(), "t1", call, 0)).ID
	card = fmt.Sprintf(`[id="approval-%s"]`, id)
	p.awaitText(card, p.project)
	return id, card
}

func (p phone) settled(id string) api.Settlement {
	return *must(p.agent.Call(p.Context(), id, time.Minute)).Settlement
}

func (p phone) readsAOneLineChange() {
	var before strings.Builder
	for i := range 200 {
		fmt.Fprintf(&before, "\tprices[%d] = lookUp(\"item %d\")\n", i, i)
	}
	path, after := filepath.Join(p.project, "prices.go"), strings.Replace(before.String(), `"item 120"`, `"item 120", withTax`, 1)
	require.NoError(p, os.WriteFile(path, []byte(before.String()), 0o600))
	id, card := p.asks(api.Submit{Tool: api.WriteFileTool, Args: must(api.Marshal(api.WriteFileArgs{Path: "prices.go", Content: &after}))})
	p.photograph("phone", "write")

	for _, want := range []string{"Agent Claude asks to write a file", "Fix the checkout", "Ada's laptop", path, "Replaces the existing file"} {
		assert.Contains(p, p.text(card), want)
	}
	assert.Equal(p, "\tprices[120] = lookUp(\"item 120\", withTax)", p.text(card+" .added"))
	assert.Less(p, eval[int](p.window, `document.querySelector(%q).offsetHeight`, card), 2*667)
	assert.NotContains(p, p.text(card), "item 199")
	p.tap(card + " .arguments summary")
	p.await(`document.querySelector(%q).innerText.includes("item 199")`, card)

	require.NoError(p, os.WriteFile(path, []byte("// mine\n"+before.String()), 0o600))
	p.tap(answerButton(id, onceward.Allow))
	p.awaitText("#toast", "The call asks again")
	p.awaitText(card, "// mine")

	p.tap(answerButton(id, onceward.Allow))
	require.Equal(p, onceward.Succeeded, p.settled(id).Outcome)
	assert.Equal(p, after, string(must(os.ReadFile(path))))
}

func (p phone) declinesAScriptWithANote() {
	id, card := p.asks(command("script", "set -e\n# clear out what the last build left behind, which is safe to do at any time\nrm -r build\nmake\u202e\nmake test"))
	p.photograph("phone", "script")
	lines := eval[[]string](p.window, `[...document.querySelectorAll(%q)].map((line) => line.textContent)`, card+" .command span")
	assert.Equal(p, []string{"rm -r build", `make\u202e`, "make test"}, lines[2:])

	p.tap(card + " .remark summary")
	p.do(chromedp.SendKeys(chromedp.CSS(card+" textarea"), "Keep build/, it has my notes"))
	p.tap(card + " .remark button")
	assert.Contains(p, p.settled(id).Message.String(), "The user's note: Keep build/, it has my notes")
}

const longCommand = "echo start$((1+1)); until [ -e go ]; do sleep 0.1; done; echo later$((2+2)); sleep 600"

func (p phone) watchesACommandAndStopsIt() {
	id, _ := p.asks(command("long", longCommand))
	p.tap(answerButton(id, onceward.AlwaysAllow))
	p.awaitText("#unfinished .output", "start2")

	_, again := p.asks(command("again", "touch other"))
	p.photograph("phone", "running")
	p.open(p.server.URL + "/calls/" + id)
	require.NoError(p, os.WriteFile(filepath.Join(p.project, "go"), nil, 0o600))
	p.awaitText("#output", "later4")
	p.photograph("phone", "call")

	p.open(p.server.URL)
	p.tap("#stop button")
	p.awaitText("#toast", "Stopped everything.")
	p.await(`!document.querySelector(%q)`, again+", #unfinished")
	assert.Equal(p, onceward.Stopped, p.settled(id).Reason)

	p.open(p.server.URL + "/approvals/remembered")
	assert.Contains(p, p.text("#grants"), longCommand)
	assert.Contains(p, p.text("#grants"), p.project)
}

func (p phone) downloadsAFile() {
	device := must(p.agent.Turn(p.Context(), "t1")).DeviceID
	must(p.agent.OpenTurn(p.Context(), "t2", api.OpenTurn{User: "ada", DeviceID: device, ChatTitle: "Send the prices"}))
	id := must(p.agent.Submit(p.Context(), "t2", api.Submit{Tool: api.ImportFilesTool, Args: api.JSON(`{"path":"prices.go"}`), Approval: true}, 0)).ID
	p.open(api.ApprovalURL(p.server.URL, id))
	p.awaitText("#approval", p.project)
	p.tap("#approval [value=allow]")
	p.awaitText("#files", "prices.go")
	saved := eval[string](p.window, `new Promise((resolve) => {
		const create = URL.createObjectURL;
		URL.createObjectURL = (blob) => (blob.text().then(resolve), create(blob));
		document.querySelector("#files a").click();
	})`)
	assert.Equal(p, string(must(os.ReadFile(filepath.Join(p.project, "prices.go")))), saved)
}

// The command that was stopped as it ran is asked for again.
func (p phone) isWarnedOfARepeat() {
	p.open(p.server.URL + "/approvals/remembered")
	p.tap("#grants button")
	p.awaitText("#empty", "No answer is remembered")
	p.open(p.server.URL)
	id := must(p.agent.Submit(p.Context(), "t2", command("repeat", longCommand), 0)).ID
	p.awaitText(".identical", "has an unknown outcome")
	p.photograph("phone", "repeat")
	p.tap(answerButton(id, onceward.AlwaysAllow))
	p.awaitText("#unfinished .output", "later4")
	p.tap("#unfinished button")
	assert.Equal(p, onceward.Stopped, p.settled(id).Reason)
}

func (p phone) looksAtEveryPage() {
	for path, want := range map[string]string{
		"/": "Just finished", "/chats": "Send the prices", "/chats/c": "prices.go", "/devices": "Ada's laptop",
		"/agents": "Claude", "/approvals/remembered": "Agent Claude", "/sign-ins": "From Ada's laptop",
	} {
		p.open(p.server.URL + path)
		assert.Contains(p, p.text("main"), want, path)
		assert.LessOrEqual(p, eval[int](p.window, `document.documentElement.scrollWidth`), 375, "%s scrolls sideways", path)
		p.photograph("phone", "page"+strings.ReplaceAll(path, "/", "-"))
	}
}
