package bench_test

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const busy = 256 // calls in flight

// A system makes one whole call for a caller: it is submitted, delivered and
// completed, each on disk first, and the caller's wait returns.
type system func(caller int)

// object returns a JSON object of exactly size bytes.
func object(size int) []byte {
	return []byte(`{"text":"` + strings.Repeat("x", size-len(`{"text":""}`)) + `"}`)
}

type result struct {
	rate    float64
	latency samples
}

// hold keeps that many calls in flight, for a second to warm up and then for one level.
func hold(call system, inFlight int) result {
	during := func(d time.Duration) result {
		end := time.Now().Add(d)
		return drive(call, inFlight, func() bool { return time.Now().Before(end) })
	}
	during(*level / 8)
	return during(*level)
}

// makeCalls makes count calls, with many in flight.
func makeCalls(call system, count int) result {
	var started atomic.Int64
	return drive(call, busy, func() bool { return started.Add(1) <= int64(count) })
}

// drive is a closed loop: each caller starts its next call when its last returns.
func drive(call system, inFlight int, more func() bool) result {
	each := make([]samples, inFlight)
	took := timed(func() {
		together(inFlight, func(caller int) {
			for more() {
				each[caller] = append(each[caller], timed(func() { call(caller) }))
			}
		})
	})
	all := slices.Concat(each...)
	return result{rate: float64(len(all)) / took.Seconds(), latency: all}
}

func together(n int, do func(i int)) {
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { do(i) })
	}
	group.Wait()
}

// mailboxes lets a peer's worker wake the caller of a call.
type mailboxes [busy]chan struct{}

func newMailboxes() *mailboxes {
	var boxes mailboxes
	for i := range boxes {
		boxes[i] = make(chan struct{}, 1)
	}
	return &boxes
}
