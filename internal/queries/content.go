package queries

import (
	"context"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/render"
)

// Content returns a page of a call as a model should read it, after waiting as asked.
func (c *Calls) Content(ctx context.Context, who access.Caller, id string, page int, wait Wait) (api.Content, error) {
	call, err := c.Call(ctx, who, id, wait)
	if err != nil {
		return api.Content{}, err
	}
	rendering, err := render.Call(call, render.Options{Page: page})
	return rendering.Content, err
}
