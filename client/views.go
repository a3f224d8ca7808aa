package client

import (
	"context"
	"fmt"
	"iter"
	"strconv"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// Calls lists the calls that match, newest first, without their whole arguments or results.
func (b *Backend) Calls(ctx context.Context, filter api.CallFilter) iter.Seq2[api.CallSummary, error] {
	return pages[api.CallSummary](ctx, b.link, "/v1/calls", filter.Query())
}

// Conversation lists the calls that match, oldest first, each with who asked, who allowed it and what came of it.
func (b *Backend) Conversation(ctx context.Context, filter api.CallFilter) iter.Seq2[api.ConversationCall, error] {
	return pages[api.ConversationCall](ctx, b.link, "/v1/conversation", filter.Query())
}

// Log lists the events that match, as far as the log's present end.
func (b *Backend) Log(ctx context.Context, filter api.EventFilter) iter.Seq2[api.LogEvent, error] {
	return pages[api.LogEvent](ctx, b.link, "/v1/log", where("stream", filter.Stream, "type", filter.Type, "after", strconv.FormatInt(filter.After, 10)))
}

// ProjectionRows lists the rows of a projection's table, or of its first if table is empty.
func (b *Backend) ProjectionRows(ctx context.Context, name, table string) iter.Seq2[api.ProjectionRow, error] {
	return pages[api.ProjectionRow](ctx, b.link, at("/v1/projections/", name, "/rows"), where("table", table))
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
