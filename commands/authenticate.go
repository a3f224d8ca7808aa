package commands

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

var (
	errNoCredential  = onceward.Refuse(onceward.CodeUnauthenticated, "the key or session token is missing, wrong or no longer valid")
	errNotYourDevice = onceward.Refuse(onceward.CodeUnauthenticated, "the device is not registered under this session; register it")
)

// Authenticate returns who holds a key or a session token. On a shared store it
// first catches up with the log, so that the request sees all that any node had
// acknowledged. Every request begins with it, or with Presume.
func (b *Broker) Authenticate(ctx context.Context, credential string) (Caller, error) {
	if b.store.Shared {
		if err := b.feed.Sync(ctx); err != nil {
			if ctx.Err() == nil {
				b.deafUntil.Store(int64(b.Now()))
			}
			return Caller{}, err
		}
	}
	return b.recognize(credential)
}

// Presume is Authenticate for a request that will most likely append, under the
// returned context. It may leave it to that append to prove that this node was
// up to date. So the request must ask eventlog.Mistaken before it answers.
func (b *Broker) Presume(ctx context.Context, credential string) (context.Context, Caller, error) {
	if presuming, ok := b.writer.Presume(ctx); ok {
		if who, err := b.recognize(credential); err == nil {
			return presuming, who, nil
		}
	}
	who, err := b.Authenticate(ctx, credential)
	return ctx, who, err
}

func (b *Broker) recognize(credential string) (Caller, error) {
	id, hash := b.identify(credential)
	if key, found := b.view.Key(id); found && key.Secret == hash {
		return Caller{Role: key.Role, ID: id, User: key.User}, nil
	}
	if session, _ := b.view.Session(id); session.Token == hash && session.IsLive(b.Now()) {
		return Caller{Role: onceward.RoleSession, ID: id, User: session.User}, nil
	}
	return Caller{}, errNoCredential
}

// checkStillValid refuses a caller whose key was revoked, or whose session ended, after Authenticate.
func (b *Broker) checkStillValid(who Caller) error {
	if who.Role == onceward.RoleSession {
		if session, _ := b.view.Session(who.ID); !session.IsLive(b.Now()) {
			return errNoCredential
		}
		return nil
	}
	if _, inForce := b.view.Key(who.ID); !inForce && isID(who.ID) { // the server itself holds no key
		return errNoCredential
	}
	return nil
}

// AsDevice returns a session as the device that is registered under it, and notes
// the device's presence. An unknown id and someone else's are refused alike.
func (b *Broker) AsDevice(who Caller, deviceID string) (Caller, error) {
	if err := checkDeviceID(deviceID); err != nil {
		return Caller{}, err
	}
	session, _ := b.view.Session(who.ID)
	if d, _ := b.view.Device(deviceID); !session.Executor || d.Session != who.ID || d.User != who.User {
		return Caller{}, errNotYourDevice
	}
	b.store.Presence.Touch(deviceID, b.Now())
	who.Device = deviceID
	return who, nil
}

// identify derives a credential's id from its hash, so that the same credential
// always names the same stream, on every node. The hash is keyed, because callers
// may choose credentials, and auditors who read the log must not be able to test guesses.
func (b *Broker) identify(credential string) (id string, hash events.Hash) {
	hash = b.vault.Hash("credential " + credential)
	return hex.EncodeToString(hash[:idBytes]), hash
}

const idBytes = 10

// isID reports whether id could be that of a key, a session or a grant.
func isID(id string) bool {
	raw, err := hex.DecodeString(id)
	return err == nil && len(raw) == idBytes
}

func hashOf(secret string) events.Hash { return sha256.Sum256([]byte(secret)) }

// NewKey returns a random key. Its prefix lets secret scanners find one that leaks.
func NewKey() string { return "owk_" + rand.Text() }

func newSessionToken() string { return "ows_" + rand.Text() }
