package e2e

import (
	"testing"

	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/test/esdbtest"
	"github.com/onceward/onceward/test/pgtest"
)

// EachStore runs a scenario on every kind of store, in parallel. It hands the
// scenario the flags of serve that name a new, empty one.
func EachStore(t *testing.T, scenario func(t *testing.T, store []string)) {
	t.Parallel()
	for name, flags := range map[string]func(testing.TB) []string{
		"sqlite":     func(testing.TB) []string { return nil },
		"eventstore": func(t testing.TB) []string { return []string{"--log", esdbtest.URL(t)} },
		"postgres":   func(t testing.TB) []string { return Postgres(pgtest.URL(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, flags(t))
		})
	}
}

// Postgres returns the flags for the database at a URL, with a new seal key. Nodes that share it take the same flags.
func Postgres(url string) []string {
	return []string{"--db", url, "--seal-key", content.NewSealKey().Base64()}
}
