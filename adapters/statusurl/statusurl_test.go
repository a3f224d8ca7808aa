package statusurl_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/adapters/statusurl"
)

func TestAnswers(t *testing.T) {
	backend := http.NewServeMux()
	backend.HandleFunc("/runs/{id}/status", func(w http.ResponseWriter, r *http.Request) {
		switch code, err := strconv.Atoi(r.PathValue("id")); {
		case err == nil:
			w.Header().Set("Location", "/runs/completed/status")
			w.WriteHeader(code)
		case r.PathValue("id") == "a/b c?d#":
			_, _ = io.WriteString(w, `{"status":"running"}`)
		default:
			_, _ = io.WriteString(w, `{"status":"`+r.PathValue("id")+`"}`)
		}
	})
	server := httptest.NewServer(backend)
	defer server.Close()
	reader, err := statusurl.New(server.URL + "/runs/{executionId}/status")
	require.NoError(t, err)

	for id, want := range map[string]bool{
		"queued": false, "pending": false, "running": false, "a/b c?d#": false,
		"completed": true, "paused": true, "403": true, "404": true,
	} {
		settled, err := reader.Settled(t.Context(), id)
		require.NoError(t, err, id)
		assert.Equal(t, want, settled, id)
	}
	for _, id := range []string{"200", "302", "401", "500", ".."} {
		_, err := reader.Settled(t.Context(), id)
		assert.Error(t, err, id)
	}
}

func TestTheIDCannotChooseTheHost(t *testing.T) {
	for _, template := range []string{"http://{executionId}/", "http://localhost/runs", "file:///{executionId}", "{executionId}"} {
		_, err := statusurl.New(template)
		assert.Error(t, err, template)
	}
}
