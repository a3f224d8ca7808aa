// Package report turns an export into one page that any browser shows, with no script and nothing to fetch.
package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/oklog/ulid/v2"
	"golang.org/x/mod/sumdb/note"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/conversation"
	"github.com/onceward/onceward/internal/audit/export"
	"github.com/onceward/onceward/internal/audit/history"
)

// MaxCalls bounds a report, which is held in memory until its export has been verified.
const MaxCalls = 20_000

// chat is the calls of one conversation.
type chat struct {
	User, ID, Title string
	Calls           []*call
}

// call is what the page shows of one.
type call struct {
	api.ConversationCall
	// Args and Output are cut to their start and end.
	Args, Output string
	Events       []api.HistoryEvent
	// story and content are kept until the call is over.
	story   history.Story
	content map[ulid.ULID][]byte
	names   map[string]string
}

// Content implements conversation.Source.
func (c *call) Content(ref events.Ref) []byte { return c.content[ref.ID] }

// Name implements conversation.Source.
func (c *call) Name(actor string) string { return c.names[actor] }

type openTurn struct {
	terms *events.TurnOpened
	title string
	calls map[string]*call
}

type collector struct {
	chats []*chat
	count int
	// earlier holds the calls that have events in the export, but were submitted before its period.
	earlier map[string]bool
	byChat  map[[2]string]*chat
	turns   map[string]*openTurn
	names   map[string]string
}

// Write verifies an export, and only then writes its report.
func Write(page io.Writer, in io.Reader, key note.Verifier, publicKey string) error {
	c := &collector{earlier: map[string]bool{}, byChat: map[[2]string]*chat{}, turns: map[string]*openTurn{}, names: map[string]string{}}
	verified, err := export.Read(in, key, nil, c.take)
	if err != nil {
		return fmt.Errorf("not verified: %w", err)
	}
	if c.count > MaxCalls {
		return fmt.Errorf("the export has %d calls, and a report holds up to %d; narrow it with --user, --chat, --since or --until", c.count, MaxCalls)
	}
	for _, t := range c.turns {
		for _, unfinished := range t.calls {
			unfinished.finish()
		}
	}
	return draw(page, document{Verified: verified, PublicKey: publicKey, Chats: c.chats, Calls: c.count, Earlier: slices.Sorted(maps.Keys(c.earlier))})
}

func (c *collector) take(e events.Event, content map[ulid.ULID][]byte) {
	kind, id := e.Stream.Split()
	if name := conversation.NameIn(e, func(ref events.Ref) []byte { return content[ref.ID] }); name != "" {
		c.names[string(kind)+":"+id] = name
	}
	switch data := e.Data.(type) {
	case *events.TurnOpened:
		c.turns[id] = &openTurn{terms: data, title: string(content[data.Title.ID]), calls: map[string]*call{}}
	case *events.CallSubmitted:
		if c.count++; c.count <= MaxCalls {
			c.submit(id, e, data)
		}
	}
	data, ofCall := e.Data.(events.CallData)
	if !ofCall || c.count > MaxCalls {
		return
	}
	t, key := c.turns[id], data.CallKey()
	if t == nil || t.calls[key] == nil {
		c.earlier[onceward.CallID(id, key)] = true
		return
	}
	k := t.calls[key]
	maps.Copy(k.content, content)
	if k.story.Add(t.terms, key, e); !k.story.Call.IsOpen() && !k.story.Call.MayBeRunning() {
		k.finish()
		delete(t.calls, key)
	}
}

func (c *collector) submit(turnID string, e events.Event, submitted *events.CallSubmitted) {
	if c.turns[turnID] == nil { // an export of a period, without content, can lack the opening
		c.turns[turnID] = &openTurn{terms: &events.TurnOpened{Chat: turnID}, calls: map[string]*call{}}
	}
	t := c.turns[turnID]
	name := [2]string{t.terms.User, t.terms.Chat}
	if c.byChat[name] == nil {
		c.byChat[name] = &chat{User: t.terms.User, ID: t.terms.Chat}
		c.chats = append(c.chats, c.byChat[name])
	}
	k := &call{content: map[ulid.ULID][]byte{}, names: c.names}
	k.CallSummary = api.CallSummary{ID: onceward.CallID(turnID, submitted.Key), Tool: submitted.Tool, DeviceID: t.terms.Device, SubmittedAt: e.Time.Time()}
	t.calls[submitted.Key] = k
	c.byChat[name].Calls, c.byChat[name].Title = append(c.byChat[name].Calls, k), cmp.Or(t.title, c.byChat[name].Title)
}

// finish keeps of the call only what the page shows.
func (c *call) finish() {
	state := c.story.Call
	if c.DeviceName = c.Name("device:" + c.DeviceID); state.Resolved != nil {
		c.Result = state.Resolved.Finding.Outcome(state.Resolved.Report.Status)
	} else if state.Settled != nil {
		c.Result = state.Settled.Outcome
	}
	c.ConversationCall, c.Events = conversation.Describe(c.CallSummary, c.story, c), history.Show(c.story.Events)
	if args := c.Content(state.Args); args != nil {
		c.Args = excerpt(argumentsOf(state.Tool, args))
	}
	if report := state.LastReport(); report != nil {
		c.Output = excerpt(outputOf(state.Tool, c.Content(report.Result)))
	}
	c.story, c.content = history.Story{}, nil
}
