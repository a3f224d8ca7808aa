package httpapi

import (
	"cmp"
	"net/http"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/render"
)

// agentRoutes hold the rules between a model and a desktop, so that no SDK has to.
func (a *API) agentRoutes() {
	handle(a, route{
		method: http.MethodPut, path: "/v1/turns/{turn}/tools", id: "openToolset", action: access.Submit,
		summary: "Open a turn on the user's desktop, and list its tools for a model",
		details: "Without `deviceId` it takes the only desktop that is signed in, or else the only one that is not offline. " +
			"If there is none to take, it opens no turn. The same request again keeps the same desktop.",
	}, func(r *request, in api.OpenTurn) (api.Toolset, error) {
		return a.commands.Calls.OpenToolset(r.ctx, r.caller, r.path("turn"), in)
	})
	handle(a, route{
		method: http.MethodPost, path: "/v1/turns/{turn}/tool-calls", id: "submitToolCall", action: access.Submit, isStop: isStopTool,
		summary: "Submit a call as a model made it", details: "Follow its progress for as long as the answers have a `cursor`.",
	}, func(r *request, in api.ToolCall) (api.Progress, error) {
		return a.commands.Calls.SubmitToolCall(r.ctx, r.caller, r.path("turn"), in, queries.Wait{Quota: r.share, Ticket: r.ticket})
	})
	handle(a, route{
		method: http.MethodPost, path: "/v1/turns/{turn}/tool-calls/stop", id: "stopToolCall", action: access.Stop,
		summary: "Stop a call by the id that the model gave it",
	}, func(r *request, in api.ToolCallRef) (api.Call, error) {
		return a.commands.Calls.StopToolCall(r.ctx, r.caller, r.path("turn"), in, r.share)
	})
	handle(a, route{
		method: http.MethodGet, path: "/v1/calls/{call}/progress", id: "getProgress", action: access.Read,
		summary: "Follow a call's state, assessment and output together",
		query: []parameter{
			{name: "cursor", meaning: "That of the answer before. The default is the beginning."},
			{name: waitParameter.name, of: waitParameter.of, meaning: "Holds the request until something is new, for this long at most."},
		},
	}, func(r *request, _ none) (api.Progress, error) {
		seen, badCursor := queries.ParseSeen(r.query.Get("cursor"))
		wait, badWait := r.wait()
		if err := cmp.Or(badCursor, badWait); err != nil {
			return api.Progress{}, err
		}
		return a.queries.Calls.Progress(r.ctx, r.caller, r.path("call"), seen, wait)
	})
}

// isStopTool reports whether a body is a model's call of the tool that stops another call.
func isStopTool(body []byte) bool {
	var call api.ToolCall
	return decode(body, &call, strict, false) == nil && call.Name == render.StopTool
}
