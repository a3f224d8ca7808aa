package desktop

import (
	"context"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/tool"
)

// supervise delivers the report of a call that left processes running, and a second
// one when they have ended, which they are made to when ctx ends.
func (e *Executor) supervise(ctx context.Context, entry journal.Entry, leftovers tool.Leftovers) {
	defer context.AfterFunc(ctx, leftovers.Stop)()
	// The journal's copy lacks the flag, because no leftovers outlive the desktop.
	first, report := entry, *entry.Report
	first.Report, report.LeftRunning = &report, true
	if isAnswered(e.sendToFit(first)) {
		// Kept unfinished, without its output, so that a restart sends the second report.
		entry = newOutcome(entry.Ending, "What the call left running has ended.", nil, api.ReportFlags{}).onto(entry)
		_ = e.record(entry) // failing that, the entry before it does as well
	}
	select {
	case <-leftovers.Done():
		e.deliver(entry)
	case <-e.lingering.Done():
	}
}
