package esdbtest

import (
	"maps"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"
	"sync"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
)

const (
	// recordOverhead stands for the bytes that a record takes beside its data.
	recordOverhead = 97
	// chatterEvery is how many appends pass between two system events.
	chatterEvery = 5
)

type (
	recorded = streams.ReadResp_ReadEvent_RecordedEvent
	proposed = streams.AppendReq_ProposedMessage
)

// log is the transaction file. A position is an offset in it. Its slices only
// grow, so a copy of one that was taken under mu can be read without.
type log struct {
	mu      sync.Mutex
	all     []*recorded
	streams map[string][]*recorded
	end     uint64
	appends int
	// committed is how many of all can be read.
	committed int
	// grown is closed, and replaced, by each commit.
	grown chan struct{}
}

func newLog() *log {
	l := &log{streams: map[string][]*recorded{}, grown: make(chan struct{})}
	l.chatter(3)
	return l
}

func (l *log) clone() *log {
	l.mu.Lock()
	defer l.mu.Unlock()
	copied := &log{all: slices.Clone(l.all), streams: maps.Clone(l.streams), end: l.end, committed: l.committed, grown: make(chan struct{})}
	for name, stream := range copied.streams {
		copied.streams[name] = slices.Clone(stream)
	}
	return copied
}

func (l *log) chatter(count int) {
	l.mu.Lock()
	for range count {
		l.addSystemEvent()
	}
	written := len(l.all)
	l.mu.Unlock()
	l.commit(written)
}

func (l *log) addSystemEvent() {
	id := &shared.UUID_Structured{MostSignificantBits: rand.Int64(), LeastSignificantBits: rand.Int64()}
	l.add("$stats-127.0.0.1:2113", &proposed{
		Id: &shared.UUID{Value: &shared.UUID_Structured_{Structured: id}}, Data: []byte("{}"),
		Metadata: map[string]string{"type": "$statsCollected", "content-type": "application/json"},
	})
}

func (l *log) add(stream string, batch ...*proposed) (last *recorded) {
	for _, p := range batch {
		p.Metadata["created"] = strconv.FormatInt(time.Now().UnixNano()/100, 10)
		last = &recorded{
			Id: p.Id, StreamIdentifier: &shared.StreamIdentifier{StreamName: []byte(stream)}, StreamRevision: uint64(len(l.streams[stream])),
			CommitPosition: l.end, PreparePosition: l.end, Metadata: p.Metadata, CustomMetadata: p.CustomMetadata, Data: p.Data,
		}
		l.all, l.streams[stream] = append(l.all, last), append(l.streams[stream], last)
		l.end += uint64(recordOverhead + len(stream) + size(p))
	}
	return last
}

// commit makes the first count events readable.
func (l *log) commit(count int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.committed = max(l.committed, count)
	close(l.grown)
	l.grown = make(chan struct{})
}

// committedEnd returns the position before which events can be read. The caller holds mu.
func (l *log) committedEnd() uint64 {
	if l.committed < len(l.all) {
		return l.all[l.committed].CommitPosition
	}
	return l.end
}

func (l *log) snapshot() (all []*recorded, end uint64, grown <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.all[:l.committed], l.committedEnd(), l.grown
}

func (l *log) stream(name string) []*recorded {
	l.mu.Lock()
	defer l.mu.Unlock()
	stream, end := l.streams[name], l.committedEnd()
	return stream[:sort.Search(len(stream), func(i int) bool { return stream[i].CommitPosition >= end })]
}

func size(p *proposed) int { return len(p.Data) + len(p.CustomMetadata) + 2*len(p.Metadata["type"]) }
