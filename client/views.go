package client

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// Calls lists the calls that match, newest first, without their arguments and results.
func (b *Backend) Calls(ctx context.Context, filter api.CallFilter) iter.Seq2[api.CallSummary, error] {
	query := where("user", filter.User, "device", filter.Device, "chat", filter.Chat, "turn", filter.Turn, "tool", filter.Tool,
		"state", string(filter.State), "outcome", string(filter.Outcome))
	if !filter.Since.IsZero() {
		query.Set("since", filter.Since.UTC().Format(time.RFC3339Nano))
	}
	return pages[api.CallSummary](ctx, b.link, "/v1/calls", query)
}

// Projections returns how each projection stands, on the node that answers.
func (b *Backend) Projections(ctx context.Context) ([]api.Projection, error) {
	return Collect(pages[api.Projection](ctx, b.link, "/v1/projections", nil))
}

// RebuildProjections starts to rebuild the named projections, or all if it names
// none. [Backend.Projections] shows the progress.
func (b *Backend) RebuildProjections(ctx context.Context, names ...string) error {
	return do(ctx, b.link, post("/v1/projections/rebuild", api.RebuildProjections{Names: names}))
}

// CheckProjections has the server compare its projections with a replay of the
// log. That takes about as long as a rebuild; progress is told how far it is.
func (b *Backend) CheckProjections(ctx context.Context, progress func(position, head int64)) ([]api.ProjectionCheck, error) {
	stream, err := b.link.listen(ctx, post("/v1/projections/check", nil))
	if err != nil {
		return nil, err
	}
	defer stream.close()
	for {
		event, err := stream.next()
		if err != nil {
			return nil, fmt.Errorf("the check did not finish: %w", err)
		}
		var update struct {
			api.CheckProgress
			api.Problem
		}
		switch err := api.Unmarshal(event.data, &update); {
		case err != nil:
			return nil, fmt.Errorf("the check did not finish: %w", err)
		case event.name == "failed":
			return nil, onceward.Refuse(update.Code, "%s", update.Detail)
		case event.name == "checked":
			return update.Results, nil
		default:
			progress(update.Position, update.Head)
		}
	}
}
