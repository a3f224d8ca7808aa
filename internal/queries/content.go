package queries

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/internal/render"
)

// liveBytes is how much of a call's newest live output is rendered.
const liveBytes = 256 << 10

// Content returns a page of a call as a model should read it, after waiting as asked.
func (c *Calls) Content(ctx context.Context, who access.Caller, id string, options render.Options, wait Wait) (api.Content, error) {
	call, err := c.Call(ctx, who, id, wait)
	if err != nil {
		return api.Content{}, err
	}
	rendering, err := c.Render(ctx, who, call, options, wait.Quota)
	return rendering.Content, err
}

// Render renders a call that who has read. For one that has run and has no result, it fills in options.Printed.
func (c *Calls) Render(ctx context.Context, who access.Caller, call api.Call, options render.Options, share *quota.Share) (_ render.Rendering, err error) {
	if call.State == onceward.Running || call.Settlement != nil && call.Settlement.Outcome == onceward.OutcomeUnknown {
		if options.Printed, err = c.Output(ctx, who, call.ID, OutputRange{From: options.From, Last: liveBytes}, Wait{Quota: share}); err != nil {
			return render.Rendering{}, err
		}
	}
	return render.Call(call, options)
}
