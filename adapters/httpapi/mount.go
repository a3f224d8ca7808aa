package httpapi

import (
	"net/http"
)

// Mount serves a pattern of http.ServeMux, such as "/mcp" or "/", with a handler
// that does its own authentication. Call it before serving. The handler shares
// the node's quota for request bodies, so its reads may be refused.
func (a *API) Mount(pattern string, handler http.Handler) {
	a.site.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		body := &meteredReader{ReadCloser: r.Body, quota: a.uploads}
		defer body.release()
		r = r.WithContext(r.Context()) // a copy, since a handler must not change the request that it is given
		r.Body = body
		handler.ServeHTTP(w, r)
	})
}
