package desktop

import (
	"cmp"
	"context"
	"net/http"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

// leastToolBytes is the smallest limit on a registration that is tried. The built-in tools fit it.
const leastToolBytes = 16 << 10

// registerWhatFits registers the device with as many of its tools as the server, and any
// proxy before it, will take. No tool's description, however large or odd, ends the desktop.
func (e *Executor) registerWhatFits(ctx context.Context, device api.Register) (api.Registered, error) {
	const besideTools = 4 << 10
	all := device.Tools
	for limit := onceward.MaxToolBytes; ; {
		var size int
		var left []string
		device.Tools, size, left = toolsWithin(all, limit-besideTools)
		timings, err := e.device.Register(ctx, device)
		if err == nil && len(left) > 0 {
			e.config.Log.Warn().Int("count", len(left)).Str("first", api.Visible(left[0])).Int("limitBytes", limit).
				Msg("some tools are left out, being malformed or past the limit of the server or its proxy; deny those that you do not need")
		}
		if client.StatusOf(err) != http.StatusRequestEntityTooLarge || size < leastToolBytes {
			return timings, err
		}
		for limit /= 2; limit-besideTools >= size; { // limits are mostly powers of two
			limit /= 2
		}
	}
}

// toolsWithin returns, in order, each well-formed tool that still fits in limit bytes, their size, and the names of the rest.
func toolsWithin(all []api.Tool, limit int) (kept []api.Tool, size int, left []string) {
	kept = []api.Tool{}
	for _, t := range all {
		encoded, err := api.Marshal(t)
		if cmp.Or(err, t.Check()) != nil || size+len(encoded)+1 > limit {
			left = append(left, t.Name)
		} else {
			kept, size = append(kept, t), size+len(encoded)+1
		}
	}
	return kept, size, left
}
