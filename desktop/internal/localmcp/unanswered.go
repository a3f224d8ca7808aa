package localmcp

import (
	"cmp"
	"context"
	"net"
	"time"
)

// A server on HTTP whose session has ended is looked for every probeEvery, while it may still be running a call.
// Windows takes 2 s to refuse a connection, which probeTimeout allows for.
const probeEvery, probeTimeout = time.Second, 5 * time.Second

// unansweredCall is a cancelled call that a server on HTTP may still be running. It is closed when that is over.
type unansweredCall chan struct{}

// Done implements tool.Leftovers.
func (u unansweredCall) Done() <-chan struct{} { return u }

// Stop implements tool.Leftovers. The server has had the cancellation, and nothing more can be done.
func (unansweredCall) Stop() {}

// awaitOver returns true once the server has answered a call, ended its stream or gone, and false if the desktop exits first.
func (e *endpoint) awaitOver(seen *exchange, hungUp <-chan struct{}) bool {
	var probe <-chan time.Time
	for seen.isOpen() {
		select {
		case <-seen.replied:
		case <-hungUp: // the desktop also ends the session of a server that is too busy to list its tools
			hungUp, probe = nil, time.Tick(probeEvery)
		case <-probe:
			if e.isGone() {
				return true
			}
		case <-e.shutdown:
			return false
		}
	}
	return true
}

// isGone reports whether nothing listens at the server's address.
func (e *endpoint) isGone() bool {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	connection, err := e.network.DialContext(ctx, "tcp", net.JoinHostPort(e.address.Hostname(), cmp.Or(e.address.Port(), e.address.Scheme)))
	if err == nil {
		_ = connection.Close() // nothing was sent
	}
	return err != nil && ctx.Err() == nil
}
