package queries

import (
	"cmp"
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/erasure"
)

// Erasures reads how far the removal of content has come.
type Erasures struct{ Streams Loader[erasure.Erasure] }

// Latest returns a user's latest erasure.
func (q *Erasures) Latest(ctx context.Context, who access.Caller, user string) (api.Erasure, error) {
	if err := cmp.Or(who.May(access.Audit), onceward.CheckOpaque("user", user)); err != nil {
		return api.Erasure{}, err
	}
	e, err := q.Streams.Load(ctx, erasure.Of(user))
	if err == nil && e.RequestedAt == 0 {
		err = onceward.Refuse(onceward.CodeNotFound, "the user has never been erased")
	}
	return ShowErasure(e), err
}

// ShowErasure returns the state of an erasure in the API's words.
func ShowErasure(e erasure.Erasure) api.Erasure {
	return api.Erasure{User: e.User, RequestedAt: e.RequestedAt.Time(), FinishedAt: e.FinishedAt.Time()}
}
