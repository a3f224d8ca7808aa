package httpapi

import (
	"net/http"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

func (a *API) slotRoutes() {
	list(a, route{
		path: "/v1/slots", id: "listSlots", action: access.Audit,
		summary: "List the slots that are taken or waited for",
	}, func(r *request, paging api.Paging) (api.Page[api.Slot], error) {
		return a.queries.Slots.List(r.ctx, r.caller, paging)
	})

	handle(a, route{
		method: http.MethodGet, path: "/v1/slots/{slot}", id: "getSlot", action: access.Audit,
		summary: "Read who holds a slot and who waits",
	}, func(r *request, _ none) (api.Slot, error) {
		return a.queries.Slots.Slot(r.ctx, r.caller, r.path("slot"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/slots/{slot}/hold", id: "holdSlot", action: access.Run,
		summary: "Take a free slot for a run that no call drives", details: "The same request again renews its lease.",
	}, func(r *request, in api.SlotRequest) (api.Slot, error) {
		return a.commands.Slots.Hold(r.ctx, r.caller, r.path("slot"), in)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/slots/{slot}/follow", id: "followSlot", action: access.Run,
		summary: "Say that someone still follows a slot's detached execution",
	}, func(r *request, in api.SlotRequest) (api.Slot, error) {
		return a.commands.Slots.Follow(r.ctx, r.caller, r.path("slot"), in)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/slots/{slot}/release", id: "releaseSlot", action: access.Run,
		summary: "End the hold of the named owner",
	}, func(r *request, in api.SlotRequest) (api.Slot, error) {
		return a.commands.Slots.Release(r.ctx, r.caller, r.path("slot"), in)
	})
}
