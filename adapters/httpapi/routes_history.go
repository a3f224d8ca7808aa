package httpapi

import (
	"cmp"
	"context"
	"net/http"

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
