package eventstore

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

const format = 1

// envelope is an event's metadata: the parts of a record that EventStoreDB has no field for.
type envelope struct {
	Format int    `json:"format"`
	Schema int    `json:"schema"`
	Millis int64  `json:"time"`
	Actor  string `json:"actor"`
	Cause  string `json:"cause"`
	Trace  string `json:"trace,omitempty"`
}

func proposal(r events.Record) esdb.EventData {
	metadata, _ := json.Marshal(envelope{format, r.Schema, int64(r.Time), r.Actor, r.Cause, r.Trace}) // numbers and strings cannot fail
	return esdb.EventData{EventID: [16]byte(r.ID), EventType: r.Type, ContentType: esdb.ContentTypeJson, Data: r.JSON, Metadata: metadata}
}

func (l *Log) owns(e *esdb.RecordedEvent) bool { return strings.HasPrefix(e.StreamID, l.prefix) }

func (l *Log) records(stored []*esdb.RecordedEvent) ([]events.Record, error) {
	records := make([]events.Record, len(stored))
	for i, e := range stored {
		position, err := positionOf(e)
		if err != nil {
			return nil, err
		}
		var m envelope
		if err := json.Unmarshal(e.UserMetadata, &m); err != nil || m.Format != format {
			return nil, fmt.Errorf("%w: event %d of %s is not in format %d: if a later release wrote it, upgrade Onceward",
				events.ErrUnreadable, e.EventNumber, e.StreamID, format)
		}
		records[i] = events.Record{
			Position: position, Stream: events.Stream(strings.TrimPrefix(e.StreamID, l.prefix)), Version: int64(e.EventNumber) + 1,
			ID: ulid.ULID(e.EventID), Type: e.EventType, Schema: m.Schema, Time: onceward.Instant(m.Millis),
			Actor: m.Actor, Cause: m.Cause, Trace: m.Trace, JSON: e.Data,
		}
	}
	return records, nil
}

func positionOf(e *esdb.RecordedEvent) (events.Position, error) {
	if e.Position.Commit > math.MaxInt64 {
		return 0, fmt.Errorf("EventStoreDB gave no position for event %d of %s: use version 22.10 or later", e.EventNumber, e.StreamID)
	}
	return events.Position(e.Position.Commit), nil
}
