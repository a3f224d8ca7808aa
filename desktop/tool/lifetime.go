package tool

import "time"

// Lease is a call's right to run. Once it has ended, the server may give the call's slot to another.
type Lease interface {
	// Left returns how long the lease lasts unless it is renewed, by a clock that counts
	// sleep, and a channel that is closed at the next renewal.
	Left() (left time.Duration, renewed <-chan struct{})
}

// Leftovers is what an action started and left running, such as a server in the background.
type Leftovers interface {
	// Done is closed once all of it is known to have ended, which may be never.
	Done() <-chan struct{}
	// Stop begins to end it. The desktop calls it for a Stop, and before it exits.
	Stop()
}
