//go:build !unix

package pgtest

import "testing"

func unprivileged(t testing.TB) home {
	t.Skip("skipped because throwaway PostgreSQL servers need a Unix system")
	return home{}
}
