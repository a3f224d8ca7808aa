package content

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/output"
	"github.com/onceward/onceward/internal/store"
)

// outputPrefixBytes is how much of a piece's id names its call. The other five bytes are its end.
const outputPrefixBytes = 11

// Output is the stored live output of one call: payloads that no event points to.
//
// The id of each is the time of the call's submit, 40 bits of a keyed hash of the call,
// and the position at which the piece ends. So the store lists a call's pieces together
// and in order, a repeated piece is stored once, and retention knows their age.
type Output struct {
	vault *Vault
	place Place
	first ulid.ULID
}

// OutputOf returns the output of the call at a place.
func (v *Vault) OutputOf(place Place, submitted onceward.Instant) Output {
	hash := v.Hash("output " + string(place.Stream) + "\x00" + place.Call)
	o := Output{vault: v, place: place}
	_ = o.first.SetTime(uint64(submitted)) // it fails only after the year 10889
	copy(o.first[6:outputPrefixBytes], hash[:])
	return o
}

// OutputKey is the same for all the pieces of one call.
type OutputKey [outputPrefixBytes]byte

// OutputKeyOf returns the key of the call that a payload belongs to, if it is a piece of output.
func OutputKeyOf(id ulid.ULID) OutputKey { return OutputKey(id[:outputPrefixBytes]) }

// OutputKeyFor returns the key of the call that e submits, if it submits one.
func (v *Vault) OutputKeyFor(e events.Event) (key OutputKey, isSubmit bool) {
	submitted, isSubmit := e.Data.(*events.CallSubmitted)
	if !isSubmit {
		return key, false
	}
	return OutputKeyOf(v.OutputOf(Place{Stream: e.Stream, Call: submitted.Key}, e.Time).first), true
}

func (o Output) id(end int64) ulid.ULID {
	id := o.first
	binary.BigEndian.PutUint64(id[8:], binary.BigEndian.Uint64(id[8:])|uint64(min(end, output.MaxPosition)))
	return id
}

// Seal returns a piece as a payload. It stores nothing.
func (o Output) Seal(piece *output.Piece) store.Payload {
	id := o.id(piece.End())
	return store.Payload{ID: id, User: o.place.User, Stream: o.place.Stream, Sealed: o.vault.sealer.seal(piece.Encode(), o.place.binding(id))}
}

// Put stores a piece, unless one with the same end is there.
func (o Output) Put(ctx context.Context, piece *output.Piece) error {
	return o.vault.payloads.Put(ctx, []store.Payload{o.Seal(piece)})
}

// Ends lists, in order, the ends of all the pieces that end after a position.
func (o Output) Ends(ctx context.Context, after int64) (ends []int64, err error) {
	// Most readers are at the end already, and the store fills a page with whatever follows.
	for size := 4; ; size = min(size*8, 1024) {
		page, err := o.vault.payloads.List(ctx, "", o.id(after), size)
		for _, payload := range page {
			if !bytes.HasPrefix(payload.ID[:], o.first[:outputPrefixBytes]) {
				return ends, err
			}
			if after = int64(binary.BigEndian.Uint64(payload.ID[8:]) & output.MaxPosition); payload.Stream == o.place.Stream {
				ends = append(ends, after)
			}
		}
		if err != nil || len(page) < size {
			return ends, err
		}
	}
}

// Open returns the piece with that end, or ErrErased.
func (o Output) Open(ctx context.Context, end int64) (output.Piece, error) {
	id := o.id(end)
	payload, err := o.vault.payloads.Get(ctx, id)
	if errors.Is(err, store.ErrAbsent) {
		return output.Piece{}, ErrErased
	} else if err != nil {
		return output.Piece{}, err
	}
	stored, err := o.vault.sealer.open(payload.Sealed, o.place.binding(id))
	if err != nil {
		return output.Piece{}, fmt.Errorf("payload %s does not open: %w", id, err)
	}
	return output.Decode(stored)
}

// Delete removes the pieces with those ends.
func (o Output) Delete(ctx context.Context, ends []int64) error {
	if len(ends) == 0 {
		return nil
	}
	ids := make([]ulid.ULID, len(ends))
	for i, end := range ends {
		ids[i] = o.id(end)
	}
	return o.vault.payloads.Delete(ctx, ids)
}
