package e2e_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/e2e"
)

func TestUpAndConsoleEachPrintALinkThatWorksOnce(t *testing.T) {
	t.Parallel()
	up := e2e.Up(t)
	for _, link := range []string{up.Stdout.Await(`(http://\S+/sign-in\S+)\n`), up.Output("console")} {
		for _, want := range []int{http.StatusOK, http.StatusUnauthorized} {
			address, code, _ := strings.Cut(strings.TrimSpace(link), "?code=")
			response, err := http.PostForm(address, url.Values{"key": {code}}) // as the link's page does
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			assert.Equal(t, want, response.StatusCode)
		}
	}
}
