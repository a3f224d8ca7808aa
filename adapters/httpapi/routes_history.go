package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"reflect"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

var atParameter = parameter{name: "at", meaning: "Tells the story only as far as this position, or this time in RFC 3339."}

func (a *API) historyRoutes() {
	handle(a, route{
		method: http.MethodGet, path: "/v1/calls/{call}/history", id: "getCallHistory", action: access.Read, query: []parameter{atParameter},
		summary: "Read a call's story",
	}, func(r *request, _ none) (api.CallHistory, error) {
		at, err := api.ParseMoment(r.query.Get(atParameter.name))
		if err != nil {
			return api.CallHistory{}, err
		}
		return a.queries.History.Call(r.ctx, r.caller, r.path("call"), at, r.share)
	})

	list(a, route{
		path: "/v1/log", id: "listEvents", action: access.Audit,
		summary: "List the events of the log, in commit order", details: "A page can be empty and still have a `nextCursor`.",
		query: []parameter{
			{name: "stream", meaning: "Lists only this stream's, such as `turn-t1`."},
			{name: "type", meaning: "Lists only those of this type, or whose type begins with this and a dot."},
			{name: "after", of: reflect.TypeFor[int64](), meaning: "The position to start after."},
		},
	}, func(r *request, paging api.Paging) (api.Page[api.LogEvent], error) {
		after, err := r.number("after")
		if err != nil {
			return api.Page[api.LogEvent]{}, err
		}
		return a.queries.History.Events(r.ctx, r.caller, api.EventFilter{Stream: r.query.Get("stream"), Type: r.query.Get("type"), After: after}, paging)
	})
	a.streamHistory("turn", route{id: "getTurnHistory", action: access.Read}, a.queries.History.Turn)
	a.streamHistory("device", route{id: "getDeviceHistory", action: access.Read}, a.queries.History.Device)
	a.streamHistory("slot", route{id: "getSlotHistory", action: access.Audit}, a.queries.History.Slot)
}

type historyReader func(context.Context, access.Caller, string, api.Moment, api.Paging) (api.StreamHistory, error)

func (a *API) streamHistory(of string, rt route, read historyReader) {
	rt.method, rt.path, rt.summary = http.MethodGet, "/v1/"+of+"s/{"+of+"}/history", "Read the events of a "+of
	rt.query = []parameter{atParameter, cursorParameter, limitParameter}
	handle(a, rt, func(r *request, _ none) (api.StreamHistory, error) {
		at, badMoment := api.ParseMoment(r.query.Get(atParameter.name))
		paging, badPaging := r.paging()
		if err := cmp.Or(badMoment, badPaging); err != nil {
			return api.StreamHistory{}, err
		}
		return read(r.ctx, r.caller, r.path(of), at, paging)
	})
}
