package publish

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill-amqp/v3/pkg/amqp"
	"github.com/ThreeDotsLabs/watermill/message"
	amqp091 "github.com/rabbitmq/amqp091-go"
)

// Exchange is the durable topic exchange that gets each event, under its type as the routing key.
const Exchange = "onceward.events"

// exchange is a Watermill publisher that connects when it is needed, and afresh after any failure.
type exchange struct {
	url, queue string
	connection *amqp.ConnectionWrapper
	publisher  *amqp.Publisher
	disconnect context.CancelFunc
}

func newExchange(url, queue string) (*exchange, error) {
	if _, err := amqp091.ParseURI(url); err != nil { // its text may quote the password
		return nil, errors.New("the AMQP URL must have the form amqps://user:password@host/vhost, or amqp://")
	}
	return &exchange{url: url, queue: queue}, nil
}

func (x *exchange) Publish(topic string, messages ...*message.Message) (err error) {
	defer func() {
		if err != nil {
			_ = x.Close() // it never fails
		}
	}()
	var lifetime context.Context
	if x.publisher == nil {
		lifetime, x.disconnect = context.WithCancel(context.Background())
	}
	// Watermill waits for a confirm without limit, and a broker that is short of memory sends none.
	defer context.AfterFunc(messages[0].Context(), x.disconnect)()
	if x.publisher == nil {
		if err := x.connect(lifetime); err != nil {
			return err
		}
	}
	return x.publisher.Publish(topic, messages...)
}

// connect makes a publisher whose connection lasts no longer than lifetime.
func (x *exchange) connect(lifetime context.Context) (err error) {
	config := amqp.NewDurablePubSubConfig(x.url, nil)
	config.Exchange.GenerateName, config.Exchange.Type = func(string) string { return Exchange }, amqp091.ExchangeTopic
	config.Publish.GenerateRoutingKey = func(topic string) string { return topic }
	config.Publish.ConfirmDelivery, config.Publish.ChannelPoolSize = true, 1
	config.Marshaler = amqp.DefaultMarshaler{PostprocessPublishing: func(p amqp091.Publishing) amqp091.Publishing {
		p.ContentType = "application/json"
		p.MessageId, _ = p.Headers[amqp.DefaultMessageUUIDHeaderKey].(string)
		return p
	}}
	config.Connection.AmqpConfig = &amqp091.Config{Dial: func(network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{}).DialContext(lifetime, network, address)
		if err == nil {
			context.AfterFunc(lifetime, func() { _ = conn.Close() })
		}
		return conn, err
	}}
	// Made apart, because NewPublisher would leave it redialling for ever if it could not open a channel.
	if x.connection, err = amqp.NewConnection(config.Connection, watermill.NopLogger{}); err != nil {
		return err
	}
	if x.publisher, err = amqp.NewPublisherWithConnection(config, watermill.NopLogger{}, x.connection); err != nil || x.queue == "" {
		return err
	}
	if err := x.declareQueue(); err != nil {
		return fmt.Errorf("declare the queue %s: %w", x.queue, err)
	}
	return nil
}

// declareQueue keeps the broker from confirming, and dropping, events that nobody has bound a queue for yet.
func (x *exchange) declareQueue() error {
	channel, err := x.connection.Connection().Channel()
	if err != nil {
		return err
	}
	defer channel.Close()
	if err := channel.ExchangeDeclare(Exchange, amqp091.ExchangeTopic, true, false, false, false, nil); err != nil {
		return err
	}
	if _, err := channel.QueueDeclare(x.queue, true, false, false, false, nil); err != nil {
		return err
	}
	return channel.QueueBind(x.queue, "#", Exchange, false, nil)
}

// Close closes the socket first, since the closing handshake would wait for a broker that has stalled.
func (x *exchange) Close() error {
	if x.disconnect != nil {
		x.disconnect()
	}
	if x.connection != nil {
		_ = x.connection.Close() // it only logs its failures
	}
	x.connection, x.publisher, x.disconnect = nil, nil, nil
	return nil
}
