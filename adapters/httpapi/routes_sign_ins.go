package httpapi

import (
	"net/http"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

func (a *API) signInRoutes() {
	handle(a, route{
		method: http.MethodPost, path: "/v1/sign-ins", id: "createSignIn", action: access.UseConsole,
		summary: "Make a link that signs one browser in",
		details: "With `user`, which takes an admin or backend key, or from a session, it leads to that user's own page. Otherwise it leads to the console, as this key.",
	}, func(r *request, in api.CreateSignIn) (api.SignInLink, error) {
		link, err := a.commands.Credentials.CreateLink(r.ctx, r.caller, in)
		link.URL = api.SignInURL(a.public.URL(r.http), link.Code)
		return link, err
	})
	list(a, route{
		path: "/v1/sign-ins", id: "listSignIns", action: access.ReviewSignIns, query: []parameter{userParameter},
		summary: "List the browsers that are signed in, and unused links, newest first",
	}, func(r *request, paging api.Paging) (api.Page[api.SignIn], error) {
		return a.queries.Access.SignIns(r.ctx, r.caller, r.query.Get("user"), paging)
	})
	handle(a, route{
		method: http.MethodDelete, path: "/v1/sign-ins/{signIn}", id: "endSignIn", action: access.SignOut,
		summary: "Sign a browser out, or cancel a link",
	}, func(r *request, _ none) (none, error) {
		return none{}, a.commands.Credentials.EndSignIn(r.ctx, r.caller, r.path("signIn"))
	})
}
