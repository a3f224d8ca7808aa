package httpapi

import (
	"net/http"

	"github.com/onceward/onceward/api"
)

func (a *API) slotRoutes() {
	list(a, route{
		path: "/v1/slots", id: "listSlots", roles: auditors,
		summary: "List the slots that are taken",
	}, func(r *request, paging api.Paging) (api.Page[api.Slot], error) {
		return a.broker.Slots(r.ctx, r.caller, paging)
	})

	handle(a, route{
		method: http.MethodGet, path: "/v1/slots/{slot}", id: "getSlot", roles: auditors,
		summary: "Read who holds a slot and who waits",
	}, func(r *request, _ none) (api.Slot, error) {
		return a.broker.Slot(r.ctx, r.caller, r.path("slot"))
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/slots/{slot}/hold", id: "holdSlot", roles: backends,
		summary: "Take a free slot for a run that no call drives", details: "The same request again renews its lease.",
	}, func(r *request, in api.SlotRequest) (api.Slot, error) {
		return a.broker.HoldSlot(r.ctx, r.caller, r.path("slot"), in)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/slots/{slot}/follow", id: "followSlot", roles: backends,
		summary: "Say that someone still follows a slot's detached execution",
	}, func(r *request, in api.SlotRequest) (api.Slot, error) {
		return a.broker.FollowSlot(r.ctx, r.caller, r.path("slot"), in)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/slots/{slot}/release", id: "releaseSlot", roles: backends,
		summary: "End the hold of the named owner",
	}, func(r *request, in api.SlotRequest) (api.Slot, error) {
		return a.broker.ReleaseSlot(r.ctx, r.caller, r.path("slot"), in)
	})
}
