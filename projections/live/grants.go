package live

import (
	"cmp"
	"slices"
	"strings"

	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
)

// Grant returns a grant that stands.
func (v *View) Grant(id string) (access.Grant, bool) { return lookUp(v, &v.Grants, id) }

// ListGrants returns a user's grants, or everyone's if user is empty.
func (v *View) ListGrants(user string) []Entry[access.Grant] {
	return slices.DeleteFunc(list(v, &v.Grants, nil, ""), func(e Entry[access.Grant]) bool {
		return user != "" && e.Value.Scope.User != user
	})
}

// GrantsFor returns a grantee's grants for calls of that scope, in its chat or in all, newest first.
func (v *View) GrantsFor(scope events.Scope, grantee access.Grantee) (grants []access.Grant) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	for _, scope.Chat = range slices.Compact([]string{scope.Chat, ""}) {
		for _, id := range v.grantsFor[scope] {
			if v.Grants[id].Grantee == grantee {
				grants = append(grants, v.Grants[id])
			}
		}
	}
	slices.SortFunc(grants, func(a, b access.Grant) int {
		return cmp.Or(cmp.Compare(b.CreatedAt, a.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	return grants
}

// SandboxScope returns the scope of the grants that allow_sandboxed makes in a turn's chat.
func SandboxScope(opened *events.TurnOpened) events.Scope {
	return events.Scope{User: opened.User, Device: opened.Device, Chat: opened.Chat}
}

// IsSandboxedChat reports whether a turn's chat has a grant of allow_sandboxed on its device, for any caller.
func (v *View) IsSandboxedChat(opened *events.TurnOpened) bool {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return len(v.grantsFor[SandboxScope(opened)]) > 0
}

// granteeOf returns the kind of caller that an event's actor is.
func (v *View) granteeOf(actor string) access.Grantee {
	id, isKey := strings.CutPrefix(actor, "key:")
	if !isKey {
		return access.Server().Grantee()
	}
	return access.Principal{ID: id, Role: v.Keys[id].Role}.Grantee()
}

// applyToGrants makes or binds a grant, given the call as e left it.
func (v *View) applyToGrants(call *Call, e events.Event) {
	if call.Decided == nil || call.Decided.Grant == nil {
		return
	}
	switch id := call.Decided.Grant.ID; data := e.Data.(type) {
	case *events.CallDecided:
		v.putGrant(access.Grant{Grant: *data.Grant, Call: call.ID, CreatedAt: e.Time, Grantee: call.Grantee, Args: call.Args, Assessed: call.Assessed})
	case *events.CallAssessed:
		// The person answered before the device had assessed the call, as when it was asleep.
		if grant, stands := v.Grants[id]; stands && grant.Assessed == nil {
			if grant.Assessed = data; data.Once || grant.Scope.IsSandbox() && !call.OffersSandbox() {
				v.dropGrant(id)
			} else {
				v.Grants[id] = grant
			}
		}
	}
}

func (v *View) putGrant(grant access.Grant) {
	if _, hasKey := v.Keys[grant.Grantee.Agent]; v.isRevoked(grant.Scope.Device) || grant.Grantee.Agent != "" && !hasKey {
		return
	}
	v.Grants[grant.ID] = grant
	v.grantsFor[grant.Scope] = append(v.grantsFor[grant.Scope], grant.ID)
}

func (v *View) dropGrants(match func(access.Grant) bool) {
	for id, grant := range v.Grants {
		if match(grant) {
			v.dropGrant(id)
		}
	}
}

func (v *View) dropGrant(id string) {
	scope := v.Grants[id].Scope
	delete(v.Grants, id)
	rest := slices.DeleteFunc(v.grantsFor[scope], func(other string) bool { return other == id })
	put(v.grantsFor, scope, rest, len(rest) > 0)
}
