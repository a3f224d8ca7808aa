// Package sleep waits in a way that a context can end.
package sleep

import (
	"context"
	"time"
)

// For reports whether d passed before ctx ended.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
