package bench_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
)

// jetStream sends calls through a work queue and results through a stream, both
// synced on every write. Nothing in it records a claim.
func jetStream(b *testing.B, _ int) system {
	broker := must(server.NewServer(&server.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: b.TempDir(), SyncAlways: true, NoSigs: true}))
	broker.Start()
	b.Cleanup(broker.Shutdown)
	require.True(b, broker.ReadyForConnections(10*time.Second))
	connect := func() jetstream.JetStream {
		connection := must(nats.Connect(broker.ClientURL()))
		b.Cleanup(connection.Close)
		return must(jetstream.New(connection))
	}
	backend, worker, ctx := connect(), connect(), b.Context()
	consume := func(js jetstream.JetStream, stream jetstream.StreamConfig, acks jetstream.AckPolicy, handle func(caller string, message jetstream.Msg)) {
		stream.Subjects = []string{stream.Name + ".*"}
		consumer := must(must(js.CreateStream(ctx, stream)).CreateConsumer(ctx, jetstream.ConsumerConfig{AckPolicy: acks, MemoryStorage: true}))
		b.Cleanup(must(consumer.Consume(func(message jetstream.Msg) {
			handle(strings.TrimPrefix(message.Subject(), stream.Name+"."), message)
		})).Stop)
	}
	done, body := newMailboxes(), object(200)
	consume(worker, jetstream.StreamConfig{Name: "calls", Retention: jetstream.WorkQueuePolicy}, jetstream.AckExplicitPolicy, func(caller string, call jetstream.Msg) {
		go func() {
			if _, err := worker.Publish(ctx, "results."+caller, call.Data()); err == nil {
				_ = call.Ack() // it fails only once the run is over
			}
		}()
	})
	consume(backend, jetstream.StreamConfig{Name: "results"}, jetstream.AckNonePolicy, func(caller string, _ jetstream.Msg) {
		done[must(strconv.Atoi(caller))] <- struct{}{}
	})
	return func(caller int) {
		must(backend.Publish(ctx, "calls."+strconv.Itoa(caller), body))
		<-done[caller]
	}
}
