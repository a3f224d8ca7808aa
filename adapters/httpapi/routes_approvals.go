package httpapi

import (
	"net/http"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

func (a *API) approvalRoutes() {
	list(a, route{
		path: "/v1/approvals", id: "listApprovals", action: access.Read,
		query:   []parameter{userParameter, {name: waitParameter.name, of: waitParameter.of, meaning: "Holds the request until a call awaits approval, for this long at most."}},
		summary: "List the calls that await approval, with their arguments",
	}, func(r *request, paging api.Paging) (api.Page[api.Call], error) {
		wait, err := r.wait()
		if err == nil {
			err = a.queries.Calls.AwaitApproval(r.ctx, r.caller, r.query.Get("user"), paging, wait)
		}
		if err != nil {
			return api.Page[api.Call]{}, err
		}
		return a.queries.Calls.Approvals(r.ctx, r.caller, r.query.Get("user"), paging)
	})

	handle(a, route{
		method: http.MethodPost, path: "/v1/calls/{call}/decision", id: "decideCall", action: access.Decide,
		summary: "Answer a call that awaits approval", details: "The first answer stands.",
	}, func(r *request, in api.Decide) (api.Decided, error) {
		return a.commands.Calls.AnswerApproval(r.ctx, r.caller, r.path("call"), in)
	})

	list(a, route{
		path: "/v1/grants", id: "listGrants", action: access.ReviewGrants, query: []parameter{userParameter},
		summary: "List remembered answers, newest first",
	}, func(r *request, paging api.Paging) (api.Page[api.Grant], error) {
		return a.queries.Access.Grants(r.ctx, r.caller, r.query.Get("user"), paging)
	})

	handle(a, route{
		method: http.MethodDelete, path: "/v1/grants/{grant}", id: "withdrawGrant", action: access.Decide,
		summary: "Withdraw a remembered answer",
	}, func(r *request, _ none) (none, error) {
		return none{}, a.commands.Grants.Withdraw(r.ctx, r.caller, r.path("grant"))
	})
}
