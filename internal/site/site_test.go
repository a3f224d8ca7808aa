package site_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward/internal/site"
)

func TestWhatIsNotAnOriginIsRefused(t *testing.T) {
	for _, text := range []string{"*", "null", "app.example", "https://*.example", "https://app.example/path", "https://app.example?x", "https://me@app.example", "ftp://app.example", "https://"} {
		_, err := site.New("", []string{text})
		assert.ErrorContains(t, err, "--allow-origin", text)
		_, err = site.New(text, nil)
		assert.ErrorContains(t, err, "--public-url", text)
	}
}

func TestWithoutAPublicURLLinksGoByTheRequest(t *testing.T) {
	r := httptest.NewRequest(http.MethodGet, "http://broker.example:8443/v1/events", nil)
	assert.Equal(t, "http://broker.example:8443", site.Site{}.URL(r))
	r.Header.Set("X-Forwarded-Proto", "https")
	assert.Equal(t, "https://broker.example:8443", site.Site{}.URL(r))
}
