package admission

import (
	"context"
	"time"

	"github.com/onceward/onceward"
)

// Costs are roughly in proportion to the processor time that they stand for.
const (
	requestCost = 16
	callCost    = requestCost
	eventCost   = 1
	bytesPerOne = 1 << 10

	creditPerSecond = onceward.WorkPerSecond * requestCost
	fullCredit      = onceward.WorkInBurst * requestCost
)

// ChargeCalls charges the request of ctx for calls that it submits.
func ChargeCalls(ctx context.Context, calls int) { ticketOf(ctx).charge(calls * callCost) }

// ChargeEvents charges the request of ctx for events that it has read from the store.
func ChargeEvents(ctx context.Context, events int) { ticketOf(ctx).charge(events * eventCost) }

// ChargeContent charges the request of ctx for stored content that it has opened.
func ChargeContent(ctx context.Context, bytes int) { ticketOf(ctx).charge(1 + bytes/bytesPerOne) }

// ChargeBody charges the request of ctx for its body, which it has read.
func ChargeBody(ctx context.Context, bytes int) {
	if t := ticketOf(ctx); t != nil {
		t.body.Store(int64(bytes))
		t.charge(bytes / bytesPerOne)
	}
}

// charge never waits, so a request that has begun is not held up halfway. The caller's next one waits instead.
func (t *Ticket) charge(cost int) {
	if t != nil && t.account.credit != nil {
		t.account.credit.ReserveN(time.Now(), min(cost, fullCredit))
	}
}
