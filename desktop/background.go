package desktop

import (
	"context"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/internal/sleep"
)

// maxBackground is how many commands run in the background or with a terminal, beside Config.Parallel. More count against that.
const maxBackground = 64

// headStart is how long such a command runs before the later calls of its chat go on. One that ends by then costs no request.
const headStart = 100 * time.Millisecond

// stepAside lets other calls pass a command that may run for hours. It gives up its place in the run queue,
// and renews its lease early, which tells the server that it was admitted. Call done when it has ended.
func (e *Executor) stepAside(ctx context.Context, entry journal.Entry, call claimed, l *lease, turn ticket) (done func()) {
	var run api.TerminalArgs
	if call.ToolName != onceward.TerminalTool || api.Unmarshal(call.Args, &run) != nil || !run.Args.Background && !run.Args.TTY {
		return func() {}
	}
	e.tasks.Go(func() {
		if sleep.For(ctx, headStart) {
			_, _ = e.renew(ctx, entry, l, call.LeaseLeft) // holdLease deals with a lease that is lost
		}
	})
	place := e.backgroundQueue.join()
	if place.isReady() {
		turn.leave()
	}
	return place.leave
}
