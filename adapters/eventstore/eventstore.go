// Package eventstore keeps the log in EventStoreDB. Payloads, settings, views,
// presence and the clock stay in another store, which it is given.
//
// Each deployment has a random name, with which the names of its streams begin.
// So it can share a server with other deployments and other programs.
package eventstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

const (
	// nameSetting holds the deployment's name, and begunSetting the id of the event with which its log began.
	nameSetting  = "eventstore.name"
	begunSetting = "eventstore.begun"
	begunType    = "OncewardLogBegun"
)

// Log is a store.Log in EventStoreDB.
type Log struct {
	link *link
	rest store.Store
	// prefix begins the name of each of the log's streams.
	prefix string
	// start is the position of the event with which the log began. That event is not part of it.
	start events.Position
	known knownPositions
	// scanned is what Head last found.
	scanned atomic.Pointer[scan]
}

// Connect reaches the server that an esdb:// URL names, and writes nothing.
// Call Attach next.
func Connect(ctx context.Context, url string) (*Log, error) {
	config, err := esdb.ParseConnectionString(url)
	if err != nil { // whose text may hold the password
		return nil, errors.New("cannot read the EventStoreDB URL: write it as esdb://USER:PASSWORD@HOST:2113, with ?tls=false for a server without TLS")
	}
	l := &Log{link: newLink(config)}
	if err := l.link.await(ctx); err != nil {
		l.link.close()
		return nil, fmt.Errorf("cannot read $all in EventStoreDB; check the address, TLS, and that the user is in $admins: %w", err)
	}
	return l, nil
}

// Attach returns rest with l as its log. The first call for a store begins a
// log on the server. Later ones refuse a server that does not have that log.
func (l *Log) Attach(ctx context.Context, rest store.Store) (store.Store, error) {
	name, err := rest.Settings.Establish(ctx, nameSetting, []byte("onceward."+rand.Text()[:12]))
	if err != nil {
		return store.Store{}, err
	}
	l.rest, l.prefix = rest, string(name)+"."
	if l.start, err = l.begin(ctx, string(name)); err != nil {
		return store.Store{}, err
	}
	rest.Log, rest.Index, rest.Sparse = l, nil, true
	return rest, nil
}

// Probe writes data to a new stream whose name lacks the log's prefix.
func (l *Log) Probe(ctx context.Context, data []byte) error {
	id := ulid.Make()
	_, err := l.write(ctx, "onceward-probe."+id.String(), 0, esdb.EventData{EventID: [16]byte(id), EventType: "OncewardProbe", Data: data})
	return err
}

// Close ends the connection, once the calls that use it have returned.
func (l *Log) Close() error {
	l.link.close()
	return nil
}

// begin returns the position of the one event in the stream name, having written it if the store is new.
func (l *Log) begin(ctx context.Context, name string) (events.Position, error) {
	settings, err := l.rest.Settings.All(ctx)
	if err != nil {
		return 0, err
	}
	if settings[begunSetting] == nil {
		first := esdb.EventData{EventID: [16]byte(ulid.Make()), EventType: begunType, ContentType: esdb.ContentTypeJson, Data: []byte("{}")}
		if _, err := l.write(ctx, name, 0, first); err != nil && !is(err, esdb.ErrorCodeWrongExpectedVersion) { // another node was first
			return 0, fmt.Errorf("begin a log in EventStoreDB: %w", err)
		}
	}
	found, err := l.readStream(ctx, name, esdb.ReadStreamOptions{}, 1)
	if err != nil {
		return 0, err
	}
	if len(found) == 0 {
		return 0, fmt.Errorf("this EventStoreDB has no stream %s, so it is not the one that holds this store's log: give the URL of that one", name)
	}
	start, err := positionOf(found[0])
	if err != nil {
		return 0, err
	}
	l.known.add(found[0].Position)
	_, err = l.rest.Settings.Establish(ctx, begunSetting, []byte(found[0].EventID.String()))
	return start, err
}
