package events_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/test/conformance"
)

// A worked schema change. Version 2 of call.renewed nests the lease, and version 3 adds who renewed it.
type renewedV3 struct {
	events.OfCall
	Lease struct {
		Millis int64 `json:"ms"`
	} `json:"lease"`
	By string `json:"by"`
}

func (*renewedV3) Type() string { return "call.renewed" }

func nestTheLease(members map[string]jsontext.Value) (err error) {
	members["lease"], err = json.Marshal(map[string]jsontext.Value{"ms": members["leaseMs"]})
	delete(members, "leaseMs")
	return err
}

func creditTheRunner(members map[string]jsontext.Value) error {
	members["by"] = jsontext.Value(`"runner"`)
	return nil
}

func TestAWorkedSchemaChange(t *testing.T) {
	today := events.NewCodec(events.Catalogue())
	later := events.NewCodec([]events.Definition{events.Define[renewedV3](events.Rewrite(nestTheLease), events.Rewrite(creditTheRunner))})
	want := &renewedV3{OfCall: events.OfCall{Key: "k"}, By: "runner"}
	want.Lease.Millis = 60_000

	// Each release writes one event to the same log.
	entry := conformance.Entry("turn-t", 0, 2)
	old, err := today.Encode(entry.Records[0], &events.CallRenewed{OfCall: want.OfCall, Lease: 60_000})
	require.NoError(t, err)
	fresh, err := later.Encode(entry.Records[1], want)
	require.NoError(t, err)
	entry.Records = []events.Record{old.Record, fresh.Record}
	db, err := sqlite.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	defer db.Close()
	conformance.Commit(t, db.Store().Log, entry)
	stored := conformance.ReadAll(t, db.Store().Log)

	read, err := later.DecodeAll(stored)
	require.NoError(t, err)
	require.Equal(t, []events.Data{want, want}, []events.Data{read[0].Data, read[1].Data}, "readers see only the newest shape")
	require.Equal(t, []int{1, 3}, []int{read[0].Schema, read[1].Schema})
	require.Equal(t, `{"key":"k","leaseMs":60000}`, string(read[0].JSON), "the stored bytes, which proofs cover, stay as they were")

	between, err := later.Decode(events.Record{Type: "call.renewed", Schema: 2, JSON: []byte(`{"key":"k","lease":{"ms":60000}}`)})
	require.NoError(t, err)
	require.Equal(t, want, between.Data)

	_, err = today.DecodeAll(stored)
	require.ErrorIs(t, err, events.ErrUnreadable)
	require.ErrorContains(t, err, `position 2 ("call.renewed", version 3): the log is newer than this binary; upgrade onceward`)
}

func TestAnEventThatCannotBeReadIsNeverSkipped(t *testing.T) {
	codec := events.NewCodec([]events.Definition{events.Define[renewedV3](events.Rewrite(nestTheLease))})
	for name, record := range map[string]events.Record{
		"unknown type":         {Type: "call.teleported", Schema: 1, JSON: []byte(`{}`)},
		"no version":           {Type: "call.renewed", JSON: []byte(`{}`)},
		"damaged":              {Type: "call.renewed", Schema: 2, JSON: []byte(`{"key":`)},
		"damaged and upcasted": {Type: "call.renewed", Schema: 1, JSON: []byte(`[]`)},
	} {
		_, err := codec.Decode(record)
		require.ErrorIs(t, err, events.ErrUnreadable, name)
	}
}
