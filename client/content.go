package client

import (
	"context"
	"strconv"
	"time"

	"github.com/onceward/onceward/api"
)

// Content reads a call as a model should, once it is settled or when wait has passed. Pages count from 1.
func (b *Backend) Content(ctx context.Context, id string, page int, wait time.Duration) (api.Content, error) {
	return send[api.Content](ctx, b.link, get(at("/v1/calls/", id, "/content"), where("page", strconv.Itoa(page))).waiting(wait))
}
