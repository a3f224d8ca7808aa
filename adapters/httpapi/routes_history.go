package httpapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/commands"
)

var atParameter = parameter{name: "at", meaning: "Tells the story only as far as this position, or this time in RFC 3339."}

func (a *API) historyRoutes() {
	handle(a, route{
		method: http.MethodGet, path: "/v1/calls/{call}/history", id: "getCallHistory", roles: everyone, query: []parameter{atParameter},
		summary: "Read a call's story",
	}, func(r *request, _ none) (api.CallHistory, error) {
		at, err := api.ParseMoment(r.query.Get(atParameter.name))
		if err != nil {
			return api.CallHistory{}, err
		}
		return a.broker.CallHistory(r.ctx, r.caller, r.path("call"), at)
	})

	a.streamHistory("turn", route{id: "getTurnHistory", roles: everyone}, (*commands.Broker).TurnHistory)
	a.streamHistory("device", route{id: "getDeviceHistory", roles: everyone}, (*commands.Broker).DeviceHistory)
	a.streamHistory("slot", route{id: "getSlotHistory", roles: auditors}, (*commands.Broker).SlotHistory)
}

type historyReader func(*commands.Broker, context.Context, commands.Caller, string, api.Moment, api.Paging) (api.StreamHistory, error)

func (a *API) streamHistory(of string, rt route, read historyReader) {
	rt.method, rt.path, rt.summary = http.MethodGet, "/v1/"+of+"s/{"+of+"}/history", "Read the events of a "+of
	rt.query = []parameter{atParameter, cursorParameter, limitParameter}
	handle(a, rt, func(r *request, _ none) (api.StreamHistory, error) {
		at, badMoment := api.ParseMoment(r.query.Get(atParameter.name))
		paging, badPaging := r.paging()
		if err := cmp.Or(badMoment, badPaging); err != nil {
			return api.StreamHistory{}, err
		}
		return read(a.broker, r.ctx, r.caller, r.path(of), at, paging)
	})
}
