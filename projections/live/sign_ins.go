package live

import (
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
)

// SignIn returns a sign-in, or a link to one, that has not ended. It may have expired just now.
func (v *View) SignIn(id string) (access.SignIn, bool) { return lookUp(v, &v.SignIns, id) }

// ListSignIns returns a user's sign-ins and links, or all if user is empty.
func (v *View) ListSignIns(user string) []Entry[access.SignIn] {
	return list(v, &v.SignIns, &v.signInsOf, user)
}

// ListSignInsFrom returns the sign-ins and links that came from a key.
func (v *View) ListSignInsFrom(key string) []Entry[access.SignIn] {
	return list(v, &v.SignIns, &v.signInsFrom, string(events.Keys.Stream(key)))
}

// putSignIn keeps a sign-in only while the key or session that it came from stands, whichever event came first.
func (v *View) putSignIn(id string, signIn access.SignIn) {
	before := v.SignIns[id]
	v.signInsOf.remove(before.User, id)
	v.signInsFrom.remove(string(before.Origin()), id)

	_, hasKey := v.Keys[signIn.Key]
	session, hasSession := v.Sessions[signIn.Session]
	if hasKey || hasSession && session.User == signIn.User {
		v.signInsOf.add(signIn.User, id)
		v.signInsFrom.add(string(signIn.Origin()), id)
	} else {
		signIn = access.SignIn{}
	}
	v.reschedule(Task{before.ExpiresAt, ExpireSignIn, id}, Task{signIn.ExpiresAt, ExpireSignIn, id})
	put(v.SignIns, id, signIn, signIn.ExpiresAt != 0)
}

// dropSignInsFrom forgets the sign-ins of a credential that has ended, so that they stay ended if its token is signed in again.
func (v *View) dropSignInsFrom(origin events.Stream) {
	for id := range v.signInsFrom[string(origin)] {
		v.putSignIn(id, access.SignIn{})
	}
}
