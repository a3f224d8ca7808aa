package eventlog

import (
	"slices"
	"sync"
)

// A flow is commands that keep their order in the queue: those of one actor, with its bulky ones apart.
type flow struct {
	actor string
	bulky bool
}

// fairQueue holds the commands that wait for a commit, and takes one from each flow in turn.
//
// Say that one key has queued 500 bulky commands when a device's claim arrives. The
// claim is second in line, not 501st, and so would be a Stop by the same key.
type fairQueue struct {
	mu      sync.Mutex
	waiting map[flow][]proposal
	turns   []flow // those in waiting, in the order in which they are served
}

func (q *fairQueue) isEmpty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.turns) == 0
}

func (q *fairQueue) push(p proposal) {
	q.mu.Lock()
	defer q.mu.Unlock()
	f := p.flow()
	q.waiting[f] = append(q.waiting[f], p)
	if len(q.waiting[f]) == 1 {
		q.turns = append(q.turns, f)
	}
}

// pop returns the next command, or nil.
func (q *fairQueue) pop() proposal {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.turns) == 0 {
		return nil
	}
	f := q.turns[0]
	q.turns = q.turns[1:]
	line := q.waiting[f]
	p := line[0]
	line[0] = nil
	if len(line) == 1 {
		delete(q.waiting, f)
	} else {
		q.waiting[f], q.turns = line[1:], append(q.turns, f)
	}
	return p
}

// putBack returns commands that a commit had no space for, in the order in which they were
// taken. Each goes to the head of its flow, and their flows are served first.
func (q *fairQueue) putBack(taken []proposal) {
	if len(taken) == 0 {
		return
	}
	heads, flows := map[flow][]proposal{}, []flow(nil)
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, p := range taken {
		f := p.flow()
		if heads[f] == nil {
			flows = append(flows, f)
		}
		heads[f] = append(heads[f], p)
	}
	for f, head := range heads {
		q.waiting[f] = append(head, q.waiting[f]...)
	}
	q.turns = slices.Concat(flows, slices.DeleteFunc(q.turns, func(f flow) bool { return heads[f] != nil }))
}
