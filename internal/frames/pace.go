package frames

import "sync/atomic"

const (
	// loneAfter is how many requests in a row must each have followed the answer to the one before.
	loneAfter = 8
	// maxLone is a size that fits any socket's empty buffer.
	maxLone = 4 << 10
)

// pace tells, at either end, when a connection's requests come one at a time.
// A frame is then unlikely to have company in its write. Nor can writing a request
// block: a server that has answered the one before has read all that was sent.
type pace struct {
	// awaited is 1 more than the id of the newest request until a frame answers it, and then 0.
	awaited atomic.Uint64
	inARow  atomic.Int64
}

// note takes in a frame that was received, or is next to be written.
func (p *pace) note(f Frame) {
	switch id := uint64(f.ID) + 1; {
	case f.Kind == Cancel:
	case f.Kind != Request:
		p.awaited.CompareAndSwap(id, 0)
	case p.awaited.Swap(id) == 0:
		p.inARow.Add(1)
	default:
		p.inARow.Store(0)
	}
}

// isLone reports whether the sender of f, which has been noted, should write it at once.
func (p *pace) isLone(f Frame) bool {
	if f.Kind == Cancel || f.Kind == Declined { // their senders are leaving, or must go on reading
		return false
	}
	return p.inARow.Load() >= loneAfter && len(f.Line)+len(f.Body) <= maxLone
}
