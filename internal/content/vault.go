// Package content keeps arguments, results, titles and device profiles out of
// the log: sealed, bound to their place, and checked against their event when read.
package content

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"sync"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// SaltSize is the length of the salt that a Ref's digest covers before the content.
const SaltSize = 16

// recentBytes is how much of the newest content is kept in memory. Content is mostly read
// just after it is written: arguments by the claim, a result by the waiter.
const recentBytes = 32 << 20

// ErrErased says that content is no longer kept.
var ErrErased = errors.New("the content was erased")

// Place is where content belongs. Sealed content opens nowhere else.
type Place struct {
	User   string
	Stream events.Stream
	// Call is the key of the call, or empty for content of the stream itself.
	Call string
}

// OfTurn is the place of a turn's title.
func OfTurn(id string, opened *events.TurnOpened) Place { return OfCall(id, opened, "") }

// OfCall is the place of a call's arguments and results.
func OfCall(turnID string, opened *events.TurnOpened, key string) Place {
	return Place{User: opened.User, Stream: events.Turns.Stream(turnID), Call: key}
}

// OfDevice is the place of a device's profile.
func OfDevice(id, user string) Place { return Place{User: user, Stream: events.Devices.Stream(id)} }

// OfKey is the place of a key's name.
func OfKey(id, user string) Place { return Place{User: user, Stream: events.Keys.Stream(id)} }

// UnlessErased turns the result of opening content that is gone into nil, with no error.
func UnlessErased(stored []byte, err error) ([]byte, error) {
	if errors.Is(err, ErrErased) {
		return nil, nil
	}
	return stored, err
}

// Vault seals and opens content. It is safe for concurrent use.
type Vault struct {
	payloads store.Payloads
	clock    store.Clock
	sealer   sealer
	macs     sync.Pool // every request hashes its credential
	recent   *Cache[[]byte]
	// purges empty each cache.
	purges []func()
}

// NewVault returns the vault of the payloads that secret seals.
func NewVault(payloads store.Payloads, secret Secret, clock store.Clock) *Vault {
	v := &Vault{
		payloads: payloads, clock: clock, sealer: newSealer(secret.Derive("content")),
		macs: sync.Pool{New: func() any { return newMAC(secret.Derive("hash")) }},
	}
	v.recent = NewCache[[]byte](v, recentBytes)
	return v
}

// Seal returns content as a payload under a fresh id, and the Ref for its event.
// It stores nothing: the payload is appended with that event.
func (v *Vault) Seal(place Place, content []byte) (events.Ref, store.Payload) {
	salted := append(make([]byte, SaltSize, SaltSize+len(content)), content...)
	ref, payload := v.SealInPlace(place, salted)
	v.recent.add(ref, salted)
	return ref, payload
}

// SealInPlace is Seal for content that will not be read soon, and that follows SaltSize bytes which it may overwrite. It keeps nothing of salted.
func (v *Vault) SealInPlace(place Place, salted []byte) (events.Ref, store.Payload) {
	// Retention reads a payload's age from its id, against the store's clock. The node's own may be far off.
	id := ulid.MustNew(uint64(v.clock.Now()), rand.Reader)
	_, _ = rand.Read(salted[:SaltSize]) // it never fails
	return events.Ref{ID: id, Size: len(salted) - SaltSize, Digest: sha256.Sum256(salted)},
		store.Payload{ID: id, User: place.User, Stream: place.Stream, Sealed: v.sealer.seal(salted, place.binding(id))}
}

// Open returns the exact bytes that ref points to, or ErrErased. They are shared: never change them.
func (v *Vault) Open(ctx context.Context, place Place, ref events.Ref) ([]byte, error) {
	salted, err := v.openSalted(ctx, place, ref)
	if err != nil {
		return nil, err
	}
	return salted[SaltSize:], nil
}

func (v *Vault) openSalted(ctx context.Context, place Place, ref events.Ref) ([]byte, error) {
	if ref.IsZero() {
		return nil, ErrErased
	}
	if salted, isRecent, _ := v.recent.get(ref); isRecent {
		return salted, nil
	}
	payload, err := v.fetch(ctx, ref)
	if err != nil {
		return nil, err
	}
	return v.unseal(payload, place, ref)
}

// OpenOf is Open for a Ref of e, whoever's content it is, with the salt before the
// content: the bytes that ref's digest covers. It always asks the store.
func (v *Vault) OpenOf(ctx context.Context, e events.Event, ref events.Ref) ([]byte, error) {
	payload, err := v.fetch(ctx, ref)
	if err != nil {
		return nil, err
	}
	place := Place{User: payload.User, Stream: e.Stream}
	if of, ok := e.Data.(events.CallData); ok {
		place.Call = of.CallKey()
	}
	return v.unseal(payload, place, ref)
}

func (v *Vault) fetch(ctx context.Context, ref events.Ref) (store.Payload, error) {
	payload, err := v.payloads.Get(ctx, ref.ID)
	if errors.Is(err, store.ErrAbsent) {
		return store.Payload{}, ErrErased
	}
	return payload, err
}

func (v *Vault) unseal(payload store.Payload, place Place, ref events.Ref) ([]byte, error) {
	salted, err := v.sealer.open(payload.Sealed, place.binding(ref.ID))
	if err != nil {
		return nil, fmt.Errorf("payload %s does not open: %w", ref.ID, err)
	}
	if sha256.Sum256(salted) != ref.Digest {
		return nil, fmt.Errorf("payload %s does not match the digest in its event", ref.ID)
	}
	return salted, nil
}

// Forget drops the content that is kept in memory.
func (v *Vault) Forget() {
	for _, purge := range v.purges {
		purge()
	}
}

// Hash stands in for text that could be guessed, such as a command or a pairing
// code. Without the Secret, no guess can be checked against it.
func (v *Vault) Hash(text string) events.Hash {
	mac := v.macs.Get().(hash.Hash)
	defer v.macs.Put(mac)
	return sum(mac, text)
}

func (p Place) binding(id ulid.ULID) []byte {
	return append(id[:], p.User+"\x00"+string(p.Stream)+"\x00"+p.Call...)
}
