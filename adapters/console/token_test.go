package console_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

const storedToken = `localStorage.getItem("Onceward-Sign-In")`

// The second server stands for a dev server that an agent started, and that its user opens.
func anotherPortGetsNothing(w world, b window) {
	id := w.submit(api.Submit{Approval: true})
	var mu sync.Mutex
	var received []http.Header
	dev := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		received = append(received, r.Header)
		_, _ = io.WriteString(answer, "<!doctype html><title>dev</title>")
	}))
	defer dev.Close()
	require.Equal(b, must(url.Parse(w.URL)).Hostname(), must(url.Parse(dev.URL)).Hostname())
	b.open(w.URL + "/approvals")
	b.awaitText("#approvals", id)
	token := eval[string](b, storedToken)
	eval[string](b, `document.cookie = "control=shared; path=/"`)

	for _, path := range []string{"/", "/approvals", "/sign-in"} {
		b.do(chromedp.Navigate(dev.URL + path))
	}
	assert.Zero(b, eval[int](b, `localStorage.length + sessionStorage.length`))
	// Its page can also make the browser ask the console, with and without the header that would need permission.
	decision := w.URL + "/calls/" + id + "/decision"
	for _, options := range []string{`mode: "no-cors"`, `headers: {"Onceward-Sign-In": ""}`} {
		assert.Empty(b, eval[string](b, `fetch(%q, {credentials: "include", %s}).then((r) => r.text(), () => "")`, w.URL+"/approvals", options))
		eval[bool](b, `fetch(%q, {method: "POST", credentials: "include", body: new URLSearchParams("decision=allow"), %s}).then(() => true, () => false)`, decision, options)
	}

	mu.Lock()
	defer mu.Unlock()
	require.NotEmpty(b, received)
	for _, header := range received {
		assert.Equal(b, "control=shared", header.Get("Cookie"), "the port gets the host's cookies, and the console set none")
		assert.NotContains(b, fmt.Sprint(header), token)
		var replayed []string
		for name, values := range header {
			if name != "Accept-Encoding" && !strings.HasPrefix(name, "Sec-Fetch") {
				replayed = append(replayed, name, values[0])
			}
		}
		assert.Equal(b, http.StatusUnauthorized, w.stranger().get("/approvals", replayed...).StatusCode)
		assert.Equal(b, http.StatusUnauthorized, w.stranger().post(decision, allow, replayed...).StatusCode)
	}
	assert.Equal(b, onceward.AwaitingApproval, w.call(id).State)

	b.open(w.URL + "/calls/" + id) // a plain link still leads to its page
	b.awaitText("h1", "awaiting approval")
}

func aRestoredTokenIsRefused(w world, b window) {
	token := eval[string](b, storedToken)
	b.follow(chromedp.Click(chromedp.CSS(".who button")))
	b.awaitText("h1", "Sign in")
	assert.Zero(b, eval[int](b, `localStorage.length`))

	eval[bool](b, `!localStorage.setItem("Onceward-Sign-In", %q)`, token)
	b.open(w.URL + "/approvals")
	b.awaitText("h1", "Sign in")
	assert.Equal(b, "key", eval[string](b, `document.activeElement.name`))
}

func downloading(w world, b window) {
	id := w.submit(api.Submit{})
	w.finish(id, w.claim(id), `{"stdout":"all of it"}`)
	b.open(w.URL + "/calls/" + id + "/download") // as from "open in new tab"
	saved := eval[string](b, `new Promise((resolve) => {
		const create = URL.createObjectURL;
		URL.createObjectURL = (blob) => (blob.text().then(resolve), create(blob));
		document.getElementById("download").click();
	})`)
	assert.Contains(b, saved, `"data":{"stdout":"all of it"}`)
}
