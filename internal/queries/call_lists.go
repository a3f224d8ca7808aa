package queries

import (
	"cmp"
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/conversation"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/projections/calls"
)

const (
	// parallelReads is how many rows of a page are joined with their content at once.
	parallelReads = 4
	// maxNamedDevices bounds the search for a device by its name.
	maxNamedDevices = 1000
	// maxResultBytes bounds the results that one page of a conversation reads. It ends early past that.
	maxResultBytes = 32 << 20
)

// CallLists lists calls, and joins each with its content as it is read, so that what was erased is not shown.
type CallLists struct {
	// View is set once the node's projections are open.
	View    calls.View
	History *History
}

// List returns a page of the calls that match, newest first.
func (l *CallLists) List(ctx context.Context, who access.Caller, filter api.CallFilter, paging api.Paging) (api.Page[api.CallSummary], error) {
	page, firsts, named, err := l.find(ctx, who, calls.Selection{CallFilter: filter}, paging)
	if err != nil {
		return page, err
	}
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(parallelReads)
	for i := range page.Items {
		call := &page.Items[i]
		reads.Go(func() error {
			source := l.sourceOf(ctx, *call, named)
			err := l.History.at(api.Moment{}).Event(ctx, events.Turns.Stream(call.Turn), firsts[call.ID], func(e events.Event) {
				if submitted, ok := e.Data.(*events.CallSubmitted); ok {
					call.Subject = conversation.Subject(submitted, source.Content)
				}
			})
			return cmp.Or(err, source.err)
		})
	}
	return page, reads.Wait()
}

// Conversation returns a page of the calls that match, oldest first, each with who asked, who allowed it and what came of it.
func (l *CallLists) Conversation(ctx context.Context, who access.Caller, filter api.CallFilter, paging api.Paging) (page api.Page[api.ConversationCall], err error) {
	selection := calls.Selection{CallFilter: filter, OldestFirst: true}
	found, firsts, named, err := l.find(ctx, who, selection, paging)
	if err != nil {
		return page, err
	}
	bytes := 0
	for i, call := range found.Items {
		if bytes > maxResultBytes && !strings.HasPrefix(paging.Cursor, "-") {
			// The shorter page has the cursors of the calls that were described.
			found, _, _, err = l.find(ctx, who, selection, api.Paging{Cursor: paging.Cursor, Limit: i})
			break
		}
		source := l.sourceOf(ctx, call, named)
		step, err := l.describe(ctx, who, call, firsts[call.ID], source)
		if err != nil {
			return page, err
		}
		page.Items, bytes = append(page.Items, step), bytes+source.bytes
	}
	page.NextCursor, page.PreviousCursor = found.NextCursor, found.PreviousCursor
	return page, err
}

func (l *CallLists) describe(ctx context.Context, who access.Caller, call api.CallSummary, first int64, source *source) (step api.ConversationCall, err error) {
	opening, err := l.History.openingFor(ctx, who, call.Turn, turn.ErrNoCall)
	if err != nil {
		return step, err
	}
	story, err := l.History.at(api.Moment{}).OwnEvents(ctx, opening, call.ID, first)
	if err != nil || story.Call == nil {
		return step, cmp.Or(err, turn.ErrNoCall)
	}
	step = conversation.Describe(call, story, source)
	step.ChatTitle, err = l.History.Calls.ChatTitle(ctx, call.Turn, story.Call.Turn)
	return step, cmp.Or(err, source.err)
}

// find returns a page of calls with their devices' names, and where each begins in its turn.
func (l *CallLists) find(ctx context.Context, who access.Caller, s calls.Selection, paging api.Paging) (page api.Page[api.CallSummary], firsts map[string]int64, named *names, err error) {
	named = &names{history: l.History}
	if s.Device != "" && device.CheckID(s.Device) != nil {
		if s.Devices, err = l.devicesNamed(ctx, who, s.CallFilter, named); err != nil {
			return page, nil, nil, err
		}
	}
	page, err = l.View.Select(ctx, who, s, paging)
	ids := make([]string, len(page.Items))
	for i := 0; i < len(ids) && err == nil; i++ {
		if ids[i] = page.Items[i].ID; page.Items[i].DeviceID != "" {
			page.Items[i].DeviceName, err = named.of(ctx, "device:"+page.Items[i].DeviceID)
		}
	}
	if err == nil {
		firsts, err = l.View.FirstVersions(ctx, ids...)
	}
	return page, firsts, named, err
}

func (l *CallLists) devicesNamed(ctx context.Context, who access.Caller, filter api.CallFilter, named *names) ([]string, error) {
	user := cmp.Or(who.User, filter.User)
	if err := cmp.Or(who.May(access.Read), onceward.CheckOpaque("user", cmp.Or(user, "anyone"))); err != nil {
		return nil, err
	}
	ids, err := l.View.Devices(ctx, user, maxNamedDevices+1)
	if len(ids) > maxNamedDevices {
		return nil, onceward.Refuse(onceward.CodeInvalid, "a name is looked for among at most %d devices; name the user too, or give the device's id", maxNamedDevices)
	}
	matching := []string{}
	for i := 0; i < len(ids) && err == nil; i++ {
		var name string
		if name, err = named.of(ctx, "device:"+ids[i]); strings.EqualFold(strings.TrimSpace(filter.Device), name) {
			matching = append(matching, ids[i])
		}
	}
	return matching, err
}

// source is the conversation.Source of one call. It keeps its first error.
type source struct {
	ctx   context.Context
	vault *content.Vault
	place content.Place
	names *names
	bytes int
	err   error
}

func (l *CallLists) sourceOf(ctx context.Context, call api.CallSummary, named *names) *source {
	return &source{ctx: ctx, vault: l.History.Calls.Vault, names: named, place: content.Place{User: call.User, Stream: events.Turns.Stream(call.Turn), Call: call.Key}}
}

func (s *source) Content(ref events.Ref) []byte {
	stored, err := content.UnlessErased(s.vault.Open(s.ctx, s.place, ref))
	s.bytes, s.err = s.bytes+len(stored), cmp.Or(s.err, err)
	return stored
}

func (s *source) Name(actor string) string {
	name, err := s.names.of(s.ctx, actor)
	s.err = cmp.Or(s.err, err)
	return name
}
