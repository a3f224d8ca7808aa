package console

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

// moment is one event of a call, and the call as it left it.
type moment struct {
	events.Event
	Call *turn.Call
}

// lifeOf returns a call's moments in order. There is at least one.
func (c *Console) lifeOf(v visit, id string) (life []moment, err error) {
	span, err := c.calls.Span(v.Context(), v.who, id)
	if err != nil {
		return nil, err
	}
	turnID, key := onceward.SplitCallID(id)
	latest, _, err := c.broker.LoadCall(v.Context(), v.who, id)
	if err != nil {
		return nil, err
	}
	records, err := c.events.ReadStream(v.Context(), events.Turns.Stream(turnID), span.First-1, int(span.Last-span.First+1))
	if err != nil {
		return nil, err
	}
	read, err := c.codec.DecodeAll(records)
	for _, e := range read {
		switch data, ofCall := e.Data.(events.CallData); {
		case !ofCall || data.CallKey() != key:
		case life == nil:
			life = []moment{{e, turn.NewCall(latest.Turn, e)}}
		default:
			life = append(life, moment{e, life[len(life)-1].Call.Evolve(e)})
		}
	}
	return life, err
}
