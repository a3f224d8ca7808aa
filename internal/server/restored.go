package server

import (
	"context"
	"fmt"
	"strconv"

	"github.com/onceward/onceward"
)

// restoredAtSetting holds the time of the store's latest restore, in Unix milliseconds.
const restoredAtSetting = "restore.time"

func (s *Storage) noteRestored(ctx context.Context) error {
	return s.Store.Settings.Replace(ctx, restoredAtSetting, strconv.AppendInt(nil, int64(s.Store.Clock.Now()), 10))
}

// restoredAt returns 0 if the store was never restored. No node runs during a restore, so it is read once.
func (n *Node) restoredAt(ctx context.Context) (onceward.Instant, error) {
	settings, err := n.Store.Settings.All(ctx)
	if err != nil || settings[restoredAtSetting] == nil {
		return 0, err
	}
	at, err := strconv.ParseInt(string(settings[restoredAtSetting]), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("read the setting %s: %w", restoredAtSetting, err)
	}
	return onceward.Instant(at), nil
}
