package console_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/postgres"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/pgtest"
)

// The manual's nginx speaks HTTPS, and sends each request to the next of two nodes on one PostgreSQL database.
func TestASignInBehindNginxOnTwoNodesUntilItExpires(t *testing.T) {
	t.Parallel()
	database, shared := pgtest.URL(t), &clock{}
	one := stageOn(t, must(postgres.Open(t.Context(), database, zerolog.Nop())), shared)
	two := stageOn(t, must(postgres.Open(t.Context(), database, zerolog.Nop())), shared)
	nodes := strings.ReplaceAll(fmt.Sprintf("upstream nodes { server %s; server %s; }\n", one.url, two.url), "http://", "")
	nginx := e2e.StartNginx(t, nodes+string(must(os.ReadFile(filepath.Join(e2e.Root(t), "deploy", "nginx.conf")))), "http://nodes")
	require.Eventually(t, func() bool {
		response, err := nginx.Client.Get(nginx.URL)
		return err == nil && response.Body.Close() == nil
	}, timeout, 20*time.Millisecond)

	laptop, browser := one.register("ada", "Work laptop", "linux"), startBrowser(t)
	ask := func(key string) string {
		call := command(key, "make "+key)
		call.Approval = true
		return one.submit(laptop, key, call)
	}
	link := api.SignInURL(nginx.URL, must(one.Commands.Credentials.CreateLink(one.ctx, laptop, api.CreateSignIn{})).Code)
	b, second := openWindow(browser, t), openWindow(browser, t)
	b.open(link)
	second.open(link)
	second.awaitText("#problem", "used already")

	for _, days := range []int{0, 29} {
		one.pass(days * int(24*onceward.Hour))
		id := ask(fmt.Sprint("day", days))
		b.press(answerButton(id, onceward.Skip))
		b.await(`document.getElementById("call-%s")`, id)
		assert.Equal(t, onceward.Skip, must(two.Queries.Calls.Call(two.ctx, two.admin, id, queries.Wait{For: onceward.Minute})).Decision)
	}

	token := eval[string](b, storedToken)
	one.pass(int(24 * onceward.Hour))
	b.awaitReloaded("#problem", "Your sign-in has ended.")
	for _, node := range []stage{one, two} {
		assert.Equal(t, http.StatusUnauthorized, visitor{node.url, &token}.get("/").StatusCode)
		require.Eventually(t, func() bool { return len(node.View().ListSignIns("ada")) == 0 }, timeout, 20*time.Millisecond)
	}
}
