package eventstore

import (
	"context"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/wake"
)

const resubscribePause = 250 * time.Millisecond

// Watch calls changed for each new event, and each time that it has subscribed,
// since it may have missed some before. It subscribes again whenever it is dropped.
func (l *Log) Watch(ctx context.Context, changed func()) {
	if !l.rest.Shared {
		return
	}
	hints := make(chan struct{}, 1)
	go func() {
		for ctx.Err() == nil {
			// A failure needs no report: readers poll too, and meet it themselves.
			_, _ = use(ctx, l.link, func(ctx context.Context, c *connection) (struct{}, error) {
				return struct{}{}, l.subscribe(ctx, c, hints)
			})
			sleep.For(ctx, resubscribePause)
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return
		case <-hints:
			changed()
		}
	}
}

func (l *Log) subscribe(ctx context.Context, c *connection, hints chan<- struct{}) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.retired, cancel)()
	subscription, err := c.client.SubscribeToAll(ctx, esdb.SubscribeToAllOptions{
		From: esdb.End{}, Filter: &esdb.SubscriptionFilter{Type: esdb.StreamFilterType, Prefixes: []string{l.prefix}},
	})
	if err != nil {
		return err
	}
	defer subscription.Close()
	for {
		wake.Up(hints)
		if dropped := subscription.Recv().SubscriptionDropped; dropped != nil {
			return dropped.Error
		}
	}
}
