package httpapi

import (
	"cmp"
	"net/http"
	"reflect"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/queries"
)

// outputRoutes carry the live output of calls, from their runners to their readers.
func (a *API) outputRoutes() {
	position := reflect.TypeFor[int64]()
	handle(a, route{
		method: http.MethodGet, path: "/v1/calls/{call}/output", id: "getOutput", action: access.Read,
		summary: "Read what a call has printed, or wait for more",
		query: []parameter{
			{name: "from", of: position, meaning: "The `next` of the answer before. The default is the beginning."},
			{name: "last", of: position, meaning: "Skips all but about this many of the newest bytes."},
			{name: waitParameter.name, of: waitParameter.of, meaning: "Holds the request until there is output or the call is settled, for this long at most."},
		},
	}, func(r *request, _ none) (api.Output, error) {
		from, badFrom := r.number("from")
		last, badLast := r.number("last")
		wait, badWait := r.wait()
		if err := cmp.Or(badFrom, badLast, badWait); err != nil {
			return api.Output{}, err
		}
		return a.queries.Calls.Output(r.ctx, r.caller, r.path("call"), queries.OutputRange{From: from, Last: last}, wait)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/calls/{call}/output", id: "sendOutput", action: access.Run,
		summary: "Add to the output of a call that the backend runs",
	}, func(r *request, in api.SendOutput) (none, error) {
		return none{}, a.commands.Output.Send(r.ctx, r.caller, r.path("call"), in)
	})

	handle(a, route{
		method: http.MethodPost, path: "/api/desktop/tool/output", id: "desktopOutput", action: access.ActAsDesktop, cost: costsIfRefused,
		summary: "Add to the output of a running call",
	}, func(r *request, in api.DeviceOutput) (none, error) {
		if err := r.asDevice(in.DeviceID); err != nil {
			return none{}, err
		}
		return none{}, a.commands.Output.Send(r.ctx, r.caller, in.ToolCallID, in.SendOutput)
	})
}
