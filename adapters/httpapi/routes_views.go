package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections"
	"github.com/onceward/onceward/projections/calls"
)

func (a *API) viewRoutes(set *projections.Set) {
	if set == nil {
		return
	}
	list(a, route{
		path: "/v1/calls", id: "listCalls", action: access.Read,
		summary: "List calls, newest first", details: "An agent key sees the calls of its own turns, and a session those of its user.",
		query: []parameter{
			userParameter,
			{name: "device", meaning: "Lists only the calls of turns bound to this device."},
			{name: "chat", meaning: "Lists only this chat's."},
			{name: "turn", meaning: "Lists only this turn's."},
			{name: "tool", meaning: "Lists only the calls of this tool."},
			{name: "state", of: reflect.TypeFor[onceward.State](), meaning: "Lists only the calls in this state."},
			{name: "outcome", of: reflect.TypeFor[onceward.Outcome](), meaning: "Lists only the calls that were settled with this outcome."},
			{name: "since", of: reflect.TypeFor[time.Time](), meaning: "Lists only the calls submitted at this time or later."},
		},
	}, func(r *request, paging api.Paging) (api.Page[api.CallSummary], error) {
		filter, err := r.callFilter()
		if err != nil {
			return api.Page[api.CallSummary]{}, err
		}
		return calls.NewView(set).List(r.ctx, r.caller, filter, paging)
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

func (r *request) callFilter() (filter api.CallFilter, err error) {
	q := r.query
	filter = api.CallFilter{
		User: q.Get("user"), Device: q.Get("device"), Chat: q.Get("chat"), Turn: q.Get("turn"), Tool: q.Get("tool"),
		State: onceward.State(q.Get("state")), Outcome: onceward.Outcome(q.Get("outcome")),
	}
	if since := q.Get("since"); since != "" {
		// The plus of an offset that was not escaped arrives as a space.
		if filter.Since, err = time.Parse(time.RFC3339, strings.ToUpper(strings.ReplaceAll(since, " ", "+"))); err != nil {
			return filter, onceward.Refuse(onceward.CodeInvalid, "since must be a time in RFC 3339, such as 2026-03-01T09:00:00Z")
		}
	}
	return filter, nil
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
