package events

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
)

// ErrUnreadable marks an event that this binary cannot read. A reader stops at
// one: skipping it could make any later decision wrong.
var ErrUnreadable = errors.New("unreadable event")

// Upcaster rewrites the JSON of one version of an event type as that of the next.
type Upcaster func(old []byte) ([]byte, error)

// Definition ties an event type's stored name to its Go type and its versions.
type Definition struct {
	// New returns an empty event of the type.
	New func() Data
	// Upcasters[i] turns version i+1 into version i+2.
	Upcasters []Upcaster
}

// Define returns the Definition of T. Each upcaster adds a version.
func Define[T any, P interface {
	*T
	Data
}](upcasters ...Upcaster) Definition {
	return Definition{New: func() Data { return P(new(T)) }, Upcasters: upcasters}
}

// Schema returns the version in which the type is written today.
func (d Definition) Schema() int { return len(d.Upcasters) + 1 }

// Codec writes events in their newest version, and reads every version.
type Codec struct{ definitions map[string]Definition }

// NewCodec returns a Codec for the definitions, which are usually the Catalogue.
func NewCodec(definitions []Definition) Codec {
	codec := Codec{definitions: make(map[string]Definition, len(definitions))}
	for _, definition := range definitions {
		codec.definitions[definition.New().Type()] = definition
	}
	return codec
}

// Encode completes envelope with the type, schema and JSON of data.
func (c Codec) Encode(envelope Record, data Data) (Event, error) {
	definition, known := c.definitions[data.Type()]
	if !known {
		return Event{}, fmt.Errorf("event type %s is not in the catalogue", data.Type())
	}
	encoded, err := json.Marshal(data)
	if err != nil {
		return Event{}, fmt.Errorf("encode %s: %w", data.Type(), err)
	}
	envelope.Type, envelope.Schema, envelope.JSON = data.Type(), definition.Schema(), encoded
	return Event{Record: envelope, Data: data}, nil
}

// Decode reads a record, whose own JSON stays as it was stored. Its error wraps ErrUnreadable.
func (c Codec) Decode(record Record) (Event, error) {
	data, err := c.read(record)
	if err != nil {
		return Event{}, fmt.Errorf("%w at position %d (%q, version %d): %w", ErrUnreadable, record.Position, record.Type, record.Schema, err)
	}
	return Event{Record: record, Data: data}, nil
}

// DecodeAll is Decode for each record in turn.
func (c Codec) DecodeAll(records []Record) ([]Event, error) {
	decoded := make([]Event, len(records))
	for i, record := range records {
		var err error
		if decoded[i], err = c.Decode(record); err != nil {
			return nil, err
		}
	}
	return decoded, nil
}

func (c Codec) read(record Record) (Data, error) {
	definition, known := c.definitions[record.Type]
	if !known || record.Schema > definition.Schema() {
		return nil, errors.New("the log is newer than this binary; upgrade onceward")
	}
	if record.Schema < 1 {
		return nil, errors.New("versions start at 1")
	}
	encoded := record.JSON
	for _, upcast := range definition.Upcasters[record.Schema-1:] {
		var err error
		if encoded, err = upcast(encoded); err != nil {
			return nil, err
		}
	}
	data := definition.New()
	return data, json.Unmarshal(encoded, data)
}
