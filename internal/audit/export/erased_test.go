package export

import (
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward/events"
)

// The verifier does not take the server's word that content was erased.
func TestErasedContentNeedsAnErasureInAWholeExport(t *testing.T) {
	const sealed = 1000
	var (
		gone      = &events.CallSubmitted{}
		requested = &events.ErasureRequested{User: "ann"}
		finished  = &events.ErasureFinished{User: "ann"}
	)
	for name, c := range map[string]struct {
		log   []events.Data
		sound bool
	}{
		"no erasure":            {[]events.Data{gone}, false},
		"another user's":        {[]events.Data{gone, &events.ErasureRequested{User: "bob"}}, false},
		"one that came before":  {[]events.Data{requested, finished, gone}, false},
		"one that came after":   {[]events.Data{gone, requested, finished}, true},
		"one under way":         {[]events.Data{requested, gone, finished}, true},
		"a report that raced":   {[]events.Data{requested, finished, &events.CallResolved{}}, true},
		"retention of older":    {[]events.Data{gone, &events.ErasureRequested{Before: sealed}}, false},
		"retention that covers": {[]events.Data{gone, &events.ErasureRequested{Before: sealed + 1}}, true},
	} {
		check := erasureCheck{newErasures(), map[string]absence{}}
		for i, data := range c.log {
			e := events.Event{Record: events.Record{Position: events.Position(i + 1)}, Data: data}
			var content []attachment
			if _, ofCall := data.(events.CallData); ofCall {
				content = []attachment{{ID: ulid.MustNew(sealed, nil), Erased: true}}
			}
			check.take(e, content, "ann")
		}
		assert.Equal(t, c.sound, check.result() == nil, name)
	}
}
