package console

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/content"
)

func TestASignInExpiresWhateverTheBrowserKeeps(t *testing.T) {
	const start = onceward.Instant(1000)
	jar, answer, request := newCookies(content.Secret{1}), httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "https://console.invalid/", nil)
	jar.set(answer, request, "key", start)
	cookie := answer.Result().Cookies()[0]
	require.True(t, cookie.HttpOnly && cookie.Secure)

	request.AddCookie(cookie)
	require.Equal(t, "key", jar.keyID(request, start.Add(signInLasts-1)))
	require.Empty(t, jar.keyID(request, start.Add(signInLasts)))
}
