package desktop

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// maxBackground is how many commands run in the background or with a terminal, beside Config.Parallel. More count against that.
const maxBackground = 64

// stepAside gives up the place in the run queue of a command that may run for hours. Call done when it has ended.
func (e *Executor) stepAside(call claimed, turn ticket) (done func()) {
	var run api.TerminalArgs
	if call.ToolName != onceward.TerminalTool || api.Unmarshal(call.Args, &run) != nil || !run.Args.Background && !run.Args.TTY {
		return func() {}
	}
	place := e.backgroundQueue.join()
	if place.isReady() {
		turn.leave()
	}
	return place.leave
}
