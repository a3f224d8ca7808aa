// Package auth turns a credential into the principal that it proves. It only
// reads: package commands makes and ends credentials, and package access says what a principal may do.
package auth

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

// ErrNoCredential refuses a credential that proves nobody. It does not say why.
var ErrNoCredential = onceward.Refuse(onceward.CodeUnauthenticated, "the key or session token is missing, wrong or no longer valid")

var errNotYourDevice = onceward.Refuse(onceward.CodeUnauthenticated, "the device is not registered under this session; register it")

// Authenticator checks credentials against the live view.
type Authenticator struct {
	// CatchUp returns once the view holds all that any node has acknowledged.
	CatchUp  func(context.Context) error
	View     *live.View
	Vault    *content.Vault
	Presence store.Presence
	Clock    store.Clock
}

// Authenticate returns who holds a key or a session token. Every request begins
// with it, and so sees all that any node had acknowledged before.
func (a *Authenticator) Authenticate(ctx context.Context, secret string) (access.Caller, error) {
	if err := a.CatchUp(ctx); err != nil {
		return access.Caller{}, err
	}
	id, hash := Identify(a.Vault, secret)
	if key, found := a.View.Key(id); found && key.Secret == hash {
		return a.callerOf(events.Keys.Stream(id))
	}
	if session, found := a.View.Session(id); found && session.Token == hash {
		return a.callerOf(events.Sessions.Stream(id))
	}
	return access.Caller{}, ErrNoCredential
}

// AuthenticateSignIn is Authenticate for the token of a browser's sign-in, which only the console takes.
func (a *Authenticator) AuthenticateSignIn(ctx context.Context, token string) (access.Caller, error) {
	return a.findSignIn(ctx, token, false)
}

// AuthenticateLink is Authenticate for the code in a link to the console. It does not use the link up.
func (a *Authenticator) AuthenticateLink(ctx context.Context, code string) (access.Caller, error) {
	return a.findSignIn(ctx, code, true)
}

func (a *Authenticator) findSignIn(ctx context.Context, secret string, link bool) (access.Caller, error) {
	if err := a.CatchUp(ctx); err != nil {
		return access.Caller{}, err
	}
	id, hash := Identify(a.Vault, secret)
	if signIn, found := a.View.SignIn(id); found && signIn.Secret == hash && signIn.Link == link {
		return a.callerOf(events.SignIns.Stream(id))
	}
	return access.Caller{}, ErrNoCredential
}

// Resume returns whom a credential proves, for a token of this server's own that names it.
func (a *Authenticator) Resume(ctx context.Context, credential events.Stream) (access.Caller, error) {
	if err := a.CatchUp(ctx); err != nil {
		return access.Caller{}, err
	}
	return a.callerOf(credential)
}

// Recheck refuses a caller whose credential has ended since it was authenticated.
// Whatever waits or streams must call it before it sends what it has read.
func (a *Authenticator) Recheck(who access.Caller) (err error) {
	if who.Credential != "" { // the server itself has none
		_, err = a.callerOf(who.Credential)
	}
	return err
}

// callerOf returns the principal that a credential proves, if the credential is in force.
func (a *Authenticator) callerOf(credential events.Stream) (access.Caller, error) {
	who, inForce := access.Caller{Credential: credential}, false
	switch kind, id := credential.Split(); kind {
	case events.Keys:
		key, found := a.View.Key(id)
		who.Principal, inForce = access.Principal{ID: id, Role: key.Role, User: key.User}, found
	case events.Sessions:
		session, _ := a.View.Session(id)
		who.Principal, inForce = access.Principal{ID: id, Role: onceward.RoleSession, User: session.User}, session.IsLive(a.Clock.Now())
	case events.SignIns:
		signIn, _ := a.View.SignIn(id)
		origin, err := a.callerOf(signIn.Origin())
		who.Principal, inForce = origin.Principal, err == nil && signIn.IsLive(a.Clock.Now())
		if signIn.User != "" {
			who.Principal = access.Principal{ID: id, Role: onceward.RoleSession, User: signIn.User, InBrowser: true}
		}
	}
	if !inForce {
		return access.Caller{}, ErrNoCredential
	}
	return who, nil
}

// AsDevice returns a session as the device that is registered under it, and notes
// the device's presence. An unknown id and someone else's are refused alike.
func (a *Authenticator) AsDevice(who access.Caller, deviceID string) (access.Caller, error) {
	if err := device.CheckID(deviceID); err != nil {
		return access.Caller{}, err
	}
	if d, _ := a.View.Device(deviceID); d.Session != who.ID || d.User != who.User {
		return access.Caller{}, errNotYourDevice
	}
	a.Presence.Touch(deviceID, a.Clock.Now())
	who.Device = deviceID
	return who, nil
}
