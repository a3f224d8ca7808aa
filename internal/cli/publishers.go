package cli

import (
	"context"
	"strconv"

	"github.com/onceward/onceward/adapters/publish"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

// publishFlags name who is sent the log, under both serve and up.
type publishFlags struct {
	WebhookURL    string   `name:"webhook-url" placeholder:"URL" help:"Post each event here."`
	WebhookSecret string   `placeholder:"SECRET" help:"Signs the webhook's requests: whsec_, then base64."`
	AMQPURL       string   `name:"amqp-url" placeholder:"URL" help:"Publish each event to this AMQP broker."`
	AMQPQueue     string   `name:"amqp-queue" default:"onceward.events" help:"The durable queue to declare for every event. Empty means none."`
	PublishTypes  []string `placeholder:"TYPE" help:"Publish only events of these types."`
}

func (f publishFlags) receivers() publish.Config {
	return publish.Config{WebhookURL: f.WebhookURL, WebhookSecret: f.WebhookSecret, AMQPURL: f.AMQPURL, AMQPQueue: f.AMQPQueue, Types: f.PublishTypes}
}

type publishersCmd struct {
	List     publishersListCmd     `cmd:"" default:"withargs" help:"Show how far each publisher has come."`
	Poisoned publishersPoisonedCmd `cmd:"" help:"List the events that a receiver refused."`
	Resend   publishersResendCmd   `cmd:"" help:"Send the refused events again."`
	Discard  publishersDiscardCmd  `cmd:"" help:"Give up on the refused events. They stay in the log."`
}

type publishersListCmd struct{ clientFlags }

func (f clientFlags) publishers(ctx context.Context) ([]api.Publisher, error) {
	backend, err := f.connect()
	if err != nil {
		return nil, err
	}
	defer backend.Close()
	return backend.Publishers(ctx)
}

func (c *publishersListCmd) Run(ctx context.Context, stdio Stdio) error {
	publishers, err := c.publishers(ctx)
	if err != nil {
		return err
	}
	return table[api.Publisher]{
		header: []string{"NAME", "POSITION", "POISONED", "FAILURE"},
		row: func(p api.Publisher) []string {
			return []string{p.Name, strconv.FormatInt(p.Position, 10), strconv.Itoa(len(p.Poisoned)), p.Failure}
		},
		empty: "Nothing is published. Start the server with --webhook-url or --amqp-url.",
	}.print(stdio, c.outputFlags, each(publishers))
}

// onePublisher is the flags of a command about one publisher.
type onePublisher struct {
	Name string `arg:"" name:"publisher" enum:"webhook,amqp" help:"webhook or amqp."`
	clientFlags
}

type publishersPoisonedCmd struct{ onePublisher }

func (c *publishersPoisonedCmd) Run(ctx context.Context, stdio Stdio) error {
	publishers, err := c.publishers(ctx)
	if err != nil {
		return err
	}
	var poisoned []api.PoisonedEvent
	for _, p := range publishers {
		if p.Name == c.Name {
			poisoned = p.Poisoned
		}
	}
	return table[api.PoisonedEvent]{
		header: []string{"POSITION", "ID", "TYPE", "REFUSED", "REASON"},
		row: func(e api.PoisonedEvent) []string {
			return []string{strconv.FormatInt(e.Position, 10), e.ID, e.Type, showTime(e.At), e.Reason}
		},
		empty: "No event is poisoned.",
	}.print(stdio, c.outputFlags, each(poisoned))
}

type publishersResendCmd struct{ onePublisher }

func (c *publishersResendCmd) Run(ctx context.Context, stdio Stdio) error {
	return c.order(ctx, stdio, (*client.Backend).ResendPoisoned, "sent again")
}

type publishersDiscardCmd struct{ onePublisher }

func (c *publishersDiscardCmd) Run(ctx context.Context, stdio Stdio) error {
	return c.order(ctx, stdio, (*client.Backend).DiscardPoisoned, "discarded")
}

func (c onePublisher) order(ctx context.Context, stdio Stdio, give func(*client.Backend, context.Context, string) error, fate string) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	if err := give(backend, ctx, c.Name); err != nil {
		return err
	}
	return c.print(stdio, struct{}{}, "The poisoned events will be "+fate+". See `onceward publishers poisoned "+c.Name+"`.")
}
