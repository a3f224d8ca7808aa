package e2e_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
)

func submit(t *testing.T, s *e2e.Server, turn string, call api.Submit) api.Call {
	t.Helper()
	submitted, err := s.Admin.Submit(t.Context(), turn, call, 0)
	require.NoError(t, err)
	return submitted
}

func settlement(t *testing.T, s *e2e.Server, id string) *api.Settlement {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), e2e.Timeout)
	defer cancel()
	call, err := s.Admin.Wait(ctx, id)
	require.NoError(t, err)
	return call.Settlement
}

// resolution polls, because no request waits for one.
func resolution(t *testing.T, s *e2e.Server, id string) (found *api.Resolution) {
	t.Helper()
	require.Eventually(t, func() bool {
		call, _ := s.Admin.Call(t.Context(), id, 0)
		found = call.Resolution
		return found != nil
	}, e2e.Timeout, 50*time.Millisecond)
	return found
}

func decoded[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, api.Unmarshal([]byte(text), &value))
	return value
}

func contents(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(text)
}
