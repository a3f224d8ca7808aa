// Package publish sends committed events outward through Watermill, in order and
// at least once: to a signed webhook and to AMQP. It reads the log at its own
// pace, so no receiver can slow a call.
package publish

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// Config names the receivers. The zero Config publishes nothing.
type Config struct {
	// WebhookURL gets one POST an event, signed with WebhookSecret.
	WebhookURL, WebhookSecret string
	// AMQPURL is a broker whose Exchange gets each event.
	AMQPURL string
	// AMQPQueue, unless empty, is a durable queue that is declared and bound to every event.
	AMQPQueue string
	// Types, unless empty, are the only event types to send.
	Types []string
}

// Feed is the log as a node follows it.
type Feed interface {
	Read(ctx context.Context, after events.Position, limit int) ([]events.Event, error)
	Await(ctx context.Context, after events.Position) error
}

// Show returns an event in the form in which it is sent.
type Show func(context.Context, events.Event) (api.LogEvent, error)

// Publishers are a node's senders, one for each receiver.
type Publishers struct{ senders []*sender }

// New checks config. It connects to nothing, so a receiver that is down does not keep a node from starting.
func New(config Config, s store.Store, feed Feed, show Show, log zerolog.Logger) (*Publishers, error) {
	for _, name := range config.Types {
		if !slices.ContainsFunc(events.Catalogue(), func(d events.Definition) bool { return d.New().Type() == name }) {
			return nil, fmt.Errorf("no event has the type %q; name one such as %s", name, (&events.CallSettled{}).Type())
		}
	}
	p, node := &Publishers{}, rand.Text()
	add := func(name, url string, receiver message.Publisher) {
		p.senders = append(p.senders, &sender{
			checkpoints: checkpoints{name, s.Checkpoints}, node: node, shared: s.Shared, clock: s.Clock,
			stored: s.Log, feed: feed, show: show, types: config.Types, receiver: receiver,
			receiverID: fmt.Sprintf("%.8x", sha256.Sum256([]byte(url))), log: log.With().Str("publisher", name).Logger(),
		})
	}
	if config.WebhookURL != "" {
		receiver, err := newWebhook(config.WebhookURL, config.WebhookSecret)
		if err != nil {
			return nil, err
		}
		add("webhook", config.WebhookURL, receiver)
	}
	if config.AMQPURL != "" {
		receiver, err := newExchange(config.AMQPURL, config.AMQPQueue)
		if err != nil {
			return nil, err
		}
		add("amqp", config.AMQPURL, receiver)
	}
	return p, nil
}

// Run publishes until ctx ends. It outlasts any failure of a receiver or the store.
func (p *Publishers) Run(ctx context.Context) error {
	var running sync.WaitGroup
	for _, s := range p.senders {
		running.Go(func() { s.run(ctx) })
	}
	running.Wait()
	return nil
}

// List returns each publisher as its sender, on whichever node, last saved it.
func (p *Publishers) List(ctx context.Context) ([]api.Publisher, error) {
	list := make([]api.Publisher, len(p.senders))
	for i, s := range p.senders {
		saved, err := s.checkpoints.progress(ctx)
		if err != nil {
			return nil, err
		}
		list[i] = api.Publisher{Name: s.checkpoints.name, Position: int64(saved.Position), Failure: saved.Failure, Poisoned: saved.Poisoned}
	}
	return list, nil
}

// Resend orders that the events now in a publisher's poison queue be sent again.
// It also ends a pause that the receiver asked for.
func (p *Publishers) Resend(ctx context.Context, name string) error { return p.order(ctx, name, false) }

// Discard orders that the events now in a publisher's poison queue be dropped from it.
func (p *Publishers) Discard(ctx context.Context, name string) error { return p.order(ctx, name, true) }

func (p *Publishers) order(ctx context.Context, name string, discard bool) error {
	i := slices.IndexFunc(p.senders, func(s *sender) bool { return s.checkpoints.name == name })
	if i < 0 {
		return onceward.Refuse(onceward.CodeNotFound, "no such publisher is configured; it is webhook or amqp")
	}
	checkpoints := p.senders[i].checkpoints
	saved, err := checkpoints.progress(ctx)
	if err != nil {
		return err
	}
	return checkpoints.saveOrder(ctx, order{ID: rand.Text(), Through: saved.Position, Discard: discard})
}
