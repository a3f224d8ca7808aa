package commands

import (
	"cmp"
	"context"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/projections/live"
)

// CreateLink makes a code that signs one browser in: as a user if the request names
// one or the caller is a session, and otherwise as the caller's key. It leaves the link's URL empty.
func (c *Credentials) CreateLink(ctx context.Context, who access.Caller, request api.CreateSignIn) (api.SignInLink, error) {
	if err := cmp.Or(who.May(access.UseConsole), checkOptional("user", request.User)); err != nil {
		return api.SignInLink{}, err
	}
	opened := events.SignInOpened{Link: true, TTL: access.LinkTTL, Key: who.ID, User: request.User}
	switch {
	case who.Role == onceward.RoleSession && cmp.Or(request.User, who.User) == who.User:
		opened.Key, opened.Session, opened.User = "", who.ID, who.User
	case request.User != "": // an agent must not get a page on which to approve its own calls
		if err := who.May(access.SignUsersIn); err != nil {
			return api.SignInLink{}, err
		}
	}
	code, link, err := c.openSignIn(ctx, who, "create_sign_in", opened)
	return api.SignInLink{Code: code, ExpiresAt: link.ExpiresAt.Time()}, err
}

// endOldestSignIns keeps a user, or an agent key, under the limit. It ends unused links first, and then browsers.
func (c *Credentials) endOldestSignIns(ctx context.Context, who access.Caller, cause, user string) error {
	var all []live.Entry[access.SignIn]
	if user != "" {
		all = c.View.ListSignIns(user)
	} else if who.Role == onceward.RoleAgent {
		all = c.View.ListSignInsFrom(who.ID)
	}
	slices.SortFunc(all, func(a, b live.Entry[access.SignIn]) int {
		return cmp.Or(cmp.Compare(a.Value.TTL, b.Value.TTL), cmp.Compare(a.Value.ExpiresAt, b.Value.ExpiresAt))
	})
	for _, oldest := range all[:max(0, len(all)+1-onceward.MaxSignInsOfUser)] {
		if _, err := c.SignIns.Execute(ctx, oldest.ID, command(who, cause, access.SignIn.End)); err != nil {
			return err
		}
	}
	return nil
}

// SignIn signs a browser in as the key or link that proved the caller, and returns
// the token for it to keep. A link is used up first.
func (c *Credentials) SignIn(ctx context.Context, who access.Caller) (token string, err error) {
	opened := events.SignInOpened{Key: who.ID, TTL: access.SignInTTL}
	switch kind, id := who.Credential.Split(); kind {
	case events.Keys:
	case events.SignIns:
		link, found := c.View.SignIn(id)
		if !found {
			return "", access.ErrNoLink
		}
		if _, err := c.SignIns.Execute(ctx, id, command(who, "sign_in", access.SignIn.Redeem)); err != nil {
			return "", err
		}
		if opened.Key, opened.Session, opened.User = link.Key, link.Session, link.User; link.User != "" {
			opened.TTL = access.UserSignInTTL
		}
	default: // a session's token belongs on its computer, and never in a browser
		return "", auth.ErrNoCredential
	}
	token, _, err = c.openSignIn(ctx, who, "sign_in", opened)
	return token, err
}

// SignOut ends the sign-in that proved the caller.
func (c *Credentials) SignOut(ctx context.Context, who access.Caller) error {
	kind, id := who.Credential.Split()
	if kind != events.SignIns {
		return auth.ErrNoCredential
	}
	_, err := c.SignIns.Execute(ctx, id, command(who, "sign_out", access.SignIn.End))
	return err
}

// EndSignIn signs a browser out, or cancels a link.
func (c *Credentials) EndSignIn(ctx context.Context, who access.Caller, id string) error {
	if err := who.May(access.SignOut); err != nil {
		return err
	}
	if signIn, found := c.View.SignIn(id); !found || !signIn.IsKnownTo(who.Principal) {
		return access.ErrNoSignIn
	}
	_, err := c.SignIns.Execute(ctx, id, command(who, "end_sign_in", access.SignIn.End))
	return err
}

func (c *Credentials) openSignIn(ctx context.Context, who access.Caller, cause string, opened events.SignInOpened) (secret string, _ access.SignIn, err error) {
	if err := c.endOldestSignIns(ctx, who, cause, opened.User); err != nil {
		return "", access.SignIn{}, err
	}
	secret = auth.NewSignInSecret()
	id, hash := auth.Identify(c.Vault, secret)
	opened.Secret = hash
	result, err := c.SignIns.Execute(ctx, id, command(who, cause, func(access.SignIn, onceward.Instant) ([]events.Data, error) {
		return []events.Data{&opened}, nil
	}))
	return secret, result.State, err
}
