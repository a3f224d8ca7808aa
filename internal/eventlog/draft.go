package eventlog

import (
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// maxShared bounds an append that several commands share, so that it fits any store.
const maxShared = 1000

// A command is bulky if it has more content than this.
const (
	bulkyPayloads = 16
	bulkyBytes    = 256 << 10
)

type proposalOf[S domain.Aggregate[S]] struct {
	Command[S]
	on     events.Stream
	source Source[S]
	loaded Snapshot[S]
	done   chan struct{}

	// The writer sets the rest before it closes done.
	answered  bool
	postponed bool
	result    Result[S]
	refusal   error
	appended  store.Appended
}

func (p *proposalOf[S]) stream() events.Stream { return p.on }

func (p *proposalOf[S]) flow() flow {
	return flow{actor: p.Actor, bulky: len(p.Content) > bulkyPayloads || p.contentBytes() > bulkyBytes}
}

func (p *proposalOf[S]) contentBytes() (bytes int) {
	for _, payload := range p.Content {
		bytes += len(payload.Sealed)
	}
	for _, payload := range p.Attached {
		bytes += len(payload.Sealed)
	}
	return bytes
}

func (p *proposalOf[S]) join(started draft) draft {
	d, _ := started.(*draftOf[S])
	if d == nil {
		d = &draftOf[S]{}
		if cache, ok := p.source.(*Cache[S]); ok {
			// The commit that ran while p waited has usually moved its stream.
			d.snapshot, _ = cache.peek(p.on)
		}
	}
	if p.loaded.Version > d.snapshot.Version {
		d.snapshot = p.loaded
	}
	d.proposals = append(d.proposals, p)
	return d
}

type draftOf[S domain.Aggregate[S]] struct {
	snapshot  Snapshot[S]
	proposals []*proposalOf[S]
}

func (d *draftOf[S]) decide(w *Writer, now onceward.Instant) (store.Append, []events.Event) {
	now = max(now, d.snapshot.Time) // time in a stream never goes back
	entry := store.Append{Stream: d.proposals[0].on, Expected: d.snapshot.Version}
	var all []events.Event
	for _, p := range d.proposals {
		decided, refusal := p.Decide(d.snapshot.State, now)
		if len(all) > 0 && len(all)+len(decided) > maxShared {
			p.postponed = true
			continue
		}
		encoded, err := p.encode(w, decided, d.snapshot.Version, now)
		if err != nil {
			refusal = err
		}
		for _, e := range encoded {
			d.snapshot = d.snapshot.Evolve(e)
			entry.Records = append(entry.Records, e.Record)
			entry.Payloads = p.appendContentOf(entry.Payloads, e.Data)
		}
		if len(encoded) > 0 {
			entry.Payloads = append(entry.Payloads, p.Attached...)
		}
		if all == nil {
			all = encoded
		} else {
			all = append(all, encoded...)
		}
		p.result, p.refusal = Result[S]{State: d.snapshot.State, Now: now, Events: decided}, refusal
	}
	return entry, all
}

func (d *draftOf[S]) appendTo(list []proposal) []proposal {
	for _, p := range d.proposals {
		list = append(list, p)
	}
	return list
}

func (d *draftOf[S]) cache() { d.proposals[0].source.Put(d.proposals[0].on, d.snapshot) }

// answer tells a failure to every proposal, even one that decided nothing: it
// may have been judged against events that were then not committed.
func (d *draftOf[S]) answer(appended store.Appended) {
	for _, p := range d.proposals {
		p.answered, p.appended = true, appended
		close(p.done)
	}
}

func (p *proposalOf[S]) encode(w *Writer, decided []events.Data, version int64, now onceward.Instant) ([]events.Event, error) {
	envelope := events.Record{Stream: p.on, Version: version, Time: now, Actor: p.Actor, Cause: p.Cause, Trace: p.Trace}
	encoded := make([]events.Event, len(decided))
	for i, data := range decided {
		envelope.Version++
		var err error
		if encoded[i], err = w.encode(envelope, data); err != nil {
			return nil, err
		}
	}
	return encoded, nil
}

func (p *proposalOf[S]) appendContentOf(payloads []store.Payload, data events.Data) []store.Payload {
	if len(p.Content) == 0 {
		return payloads
	}
	for _, ref := range events.Refs(data) {
		if i := slices.IndexFunc(p.Content, func(payload store.Payload) bool { return payload.ID == ref.ID }); i >= 0 {
			payloads = append(payloads, p.Content[i])
		}
	}
	return payloads
}
