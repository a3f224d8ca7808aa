package console

import (
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/queries"
)

// outputOf returns about the newest bytes of what a call has printed, as a terminal would show them.
// It is empty once the runner has reported, since the result then says more.
func (c *Console) outputOf(v visit, id string, call *turn.Call, bytes int64) ([]span, error) {
	if call.Claimed == nil || call.LastReport() != nil && !call.LeftRunning {
		return nil, nil
	}
	output, err := c.config.Queries.Calls.Output(v.Context(), v.who, id, queries.OutputRange{Last: bytes}, queries.Wait{Quota: v.share})
	text := output.Text()
	if output.Skipped > 0 {
		text = "…\n" + text
	}
	return coloured(text), err
}
