package httpapi

import (
	"cmp"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/audit/export"
)

const jsonLinesType = "application/jsonl"

func (a *API) erasureRoutes() {
	handle(a, route{
		method: http.MethodPost, path: "/v1/users/{user}/erasure", id: "eraseUser", action: access.Administer,
		summary: "Stop a user's turns, withdraw their grants and erase their content", details: "It answers once the request is in the log.",
	}, func(r *request, _ none) (api.Erasure, error) {
		return a.commands.Erasures.Erase(r.ctx, r.caller, r.path("user"))
	})

	handle(a, route{
		method: http.MethodGet, path: "/v1/users/{user}/erasure", id: "getErasure", action: access.Audit,
		summary: "Read whether a user's latest erasure has finished",
	}, func(r *request, _ none) (api.Erasure, error) {
		return a.queries.Erasures.Latest(r.ctx, r.caller, r.path("user"))
	})
}

func (a *API) exportRoutes(exporter *export.Exporter) {
	handle(a, route{
		method: http.MethodGet, path: "/v1/checkpoint", id: "getCheckpoint", action: access.Audit,
		summary: "Read a signed checkpoint of the log, and the key that verifies it",
	}, func(r *request, _ none) (api.Checkpoint, error) {
		return exporter.Checkpoint(r.ctx, r.caller)
	})

	stream(a, route{
		method: http.MethodGet, path: "/v1/export", id: "exportLog", action: access.Audit, streams: jsonLinesType,
		summary: "Export the log, or part of it, with proofs", details: "`onceward verify` checks the answer.",
		query: []parameter{
			{name: "call", meaning: "Exports only this call's history."},
			{name: "user", meaning: "Exports only this user's events."},
			{name: "chat", meaning: "Exports only the turns of this chat."},
			{name: "since", of: reflect.TypeFor[time.Time](), meaning: "Exports only events from this time on."},
			{name: "until", of: reflect.TypeFor[time.Time](), meaning: "Exports only events before this time."},
			{name: "content", of: reflect.TypeFor[bool](), meaning: "Adds the content that is still kept."},
			{name: "extends", of: reflect.TypeFor[int64](), meaning: "The size of an earlier checkpoint, for a partial export to prove that it extends it."},
		},
	}, func(r *request) error {
		scope, err := r.exportScope()
		if err != nil {
			return err
		}
		return exporter.Export(r.ctx, r.caller, scope, func() io.Writer { return r.startStream(jsonLinesType) })
	})
}

func (r *request) exportScope() (scope api.ExportScope, err error) {
	scope = api.ExportScope{Call: r.query.Get("call"), User: r.query.Get("user"), Chat: r.query.Get("chat"), Content: r.query.Get("content") == "true"}
	if !scope.Content && cmp.Or(r.query.Get("content"), "false") != "false" {
		return scope, onceward.Refuse(onceward.CodeInvalid, "content must be true or false")
	}
	for name, at := range map[string]*time.Time{"since": &scope.Since, "until": &scope.Until} {
		if text := r.query.Get(name); text != "" && at.UnmarshalText([]byte(text)) != nil {
			return scope, onceward.Refuse(onceward.CodeInvalid, "%s must be a time in RFC 3339", name)
		}
	}
	scope.Extends, err = r.number("extends")
	return scope, err
}
