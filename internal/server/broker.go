package server

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward/adapters/statusurl"
	"github.com/onceward/onceward/commands"
	"github.com/onceward/onceward/projections/live"
)

func (n *Node) startBroker(ctx context.Context) (err error) {
	config := n.Config.Broker
	config.Log, config.Observer = n.Config.Log, &n.observers
	if n.Config.StatusURL != "" {
		if config.Status, err = statusurl.New(n.Config.StatusURL); err != nil {
			return err
		}
	}
	if n.Broker, err = commands.Open(ctx, n.Store, n.Secret, config); err != nil {
		return err
	}
	n.broker = run(ctx, n.Broker)
	n.addTask(func(ctx context.Context) error {
		n.Broker.RunDeadlines(ctx)
		return nil
	})
	return nil
}

// running is a broker that runs until it is stopped or fails.
type running struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

func run(ctx context.Context, broker *commands.Broker) *running {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	r := &running{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		r.err = broker.Run(ctx)
	}()
	return r
}

func (r *running) stop() {
	r.cancel()
	<-r.done
}

// failure returns why the broker has ended, or nil while it runs.
func (r *running) failure() error {
	select {
	case <-r.done:
		return r.err
	default:
		return nil
	}
}

// observers tells each of several observers. Features add to it while the broker runs.
type observers struct {
	all atomic.Pointer[[]commands.Observer]
}

func (o *observers) add(observer commands.Observer) {
	o.all.Store(new(append([]commands.Observer{observer}, o.list()...)))
}

func (o *observers) list() []commands.Observer {
	if all := o.all.Load(); all != nil {
		return *all
	}
	return nil
}

func (o *observers) Changed(change live.Change) {
	for _, observer := range o.list() {
		observer.Changed(change)
	}
}

func (o *observers) Committed(events int, took time.Duration) {
	for _, observer := range o.list() {
		observer.Committed(events, took)
	}
}
