package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections"
)

func (a *API) viewRoutes(set *projections.Set) {
	if set == nil {
		return
	}
	listCalls(a, route{
		path: "/v1/calls", id: "listCalls", summary: "List calls, newest first",
		details: "An agent key sees the calls of its own turns, and a session those of its user.",
	}, a.queries.CallLists.List)

	listCalls(a, route{
		path: "/v1/conversation", id: "readConversation", summary: "Read calls as a conversation, oldest first",
		details: "Each says who asked, who or what allowed it, whether it was confined, and its result in a line.",
	}, a.queries.CallLists.Conversation)

	list(a, route{
		path: "/v1/projections/{projection}/rows", id: "readProjection", action: access.Audit,
		query:   []parameter{{name: "table", meaning: "One of the projection's `tables`. The default is the first."}},
		summary: "Read the rows of a projection's table",
	}, func(r *request, paging api.Paging) (api.Page[api.ProjectionRow], error) {
		return set.Rows(r.ctx, r.caller, r.path("projection"), r.query.Get("table"), paging)
	})

	handle(a, route{
		method: http.MethodGet, path: "/v1/projections", id: "listProjections", action: access.Audit,
		summary: "List the projections, with their lag and rebuilds",
	}, func(r *request, _ none) (api.Page[api.Projection], error) {
		items, err := set.List(r.ctx, r.caller)
		return api.Page[api.Projection]{Items: items}, err
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/projections/rebuild", id: "rebuildProjections", action: access.Administer,
		summary: "Start to rebuild projections", details: "It answers at once. The list of projections shows the progress.",
	}, func(r *request, in api.RebuildProjections) (none, error) {
		return none{}, set.Rebuild(r.ctx, r.caller, in.Names...)
	})

	stream(a, route{
		method: http.MethodPost, path: "/v1/projections/check", id: "checkProjections", action: access.Administer, streams: eventStreamType,
		summary: "Compare the projections with a replay of the log",
		details: "Events named `progress` hold `position` and `head`. The last event is `checked`, which adds `results`, or `failed`, which holds a problem's `code` and `detail`.",
	}, func(r *request) error { return a.check(r, set) })
}

// listCalls adds a route that lists the calls that match a filter.
func listCalls[Item any](a *API, rt route, read func(context.Context, access.Caller, api.CallFilter, api.Paging) (api.Page[Item], error)) {
	outcome, moment := reflect.TypeFor[onceward.Outcome](), reflect.TypeFor[time.Time]()
	rt.action, rt.query = access.Read, []parameter{
		userParameter,
		{name: "id", meaning: "Lists only this call."},
		{name: "device", meaning: "Lists only the calls of turns bound to the device with this id or name."},
		{name: "chat", meaning: "Lists only this chat's."},
		{name: "turn", meaning: "Lists only this turn's."},
		{name: "tool", meaning: "Lists only the calls of this tool."},
		{name: "slot", meaning: "Lists only the calls that named this slot."},
		{name: "state", of: reflect.TypeFor[onceward.State](), meaning: "Lists only the calls in this state."},
		{name: "outcome", of: outcome, meaning: "Lists only the calls that were settled with this outcome."},
		{name: "reason", of: reflect.TypeFor[onceward.Reason](), meaning: "Lists only the calls that were settled for this reason."},
		{name: "result", of: outcome, meaning: "As `outcome`, but a call that was resolved counts as what it came to."},
		{name: "unconfirmed", of: reflect.TypeFor[bool](), meaning: "If true, lists only settled calls that may still be running."},
		{name: "since", of: moment, meaning: "Lists only the calls submitted at this time or later."},
		{name: "until", of: moment, meaning: "Lists only the calls submitted before this time."},
	}
	list(a, rt, func(r *request, paging api.Paging) (api.Page[Item], error) {
		filter, err := api.ParseCallFilter(r.query)
		if err != nil {
			return api.Page[Item]{}, err
		}
		return read(r.ctx, r.caller, filter, paging)
	})
}

// check reports progress every so often, which also keeps the stream alive while tables are compared.
func (a *API) check(r *request, set *projections.Set) error {
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	defer context.AfterFunc(a.draining, cancel)()
	var (
		position, head atomic.Int64
		results        []api.ProjectionCheck
		ended          = make(chan error, 1)
	)
	go func() {
		var err error
		results, err = set.Check(ctx, r.caller, func(at, of events.Position) { position.Store(int64(at)); head.Store(int64(of)) })
		ended <- err
	}()
	out, tick := r.startStream(eventStreamType), time.NewTicker(250*time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			if err := out.event("", "progress", api.CheckProgress{Position: position.Load(), Head: head.Load()}); err != nil {
				cancel()
				<-ended
				return err
			}
		case err := <-ended:
			if err == nil {
				return out.event("", "checked", api.CheckProgress{Position: head.Load(), Head: head.Load(), Results: results})
			}
			if a.draining.Err() != nil {
				err = errShuttingDown
			}
			// Only an admin reads this, and needs the cause.
			return out.event("", "failed", api.Problem{Code: failureOf(err).code, Detail: err.Error()})
		}
	}
}
