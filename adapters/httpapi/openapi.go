package httpapi

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

func (a *API) openAPIRoutes() {
	document := sync.OnceValues(func() ([]byte, error) { return a.openAPI().MarshalJSON() })
	handle(a, route{
		method: http.MethodGet, path: "/openapi.json", id: "getOpenAPI", action: access.Read,
		summary: "Read this document",
	}, func(*request, none) (api.JSON, error) { return document() })
}

// openAPI describes every route of the table.
func (a *API) openAPI() *huma.OpenAPI {
	types := newSchemas()
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "Onceward", Version: "1", License: &huma.License{Name: "Apache-2.0", Identifier: "Apache-2.0"},
			Description: "Runs an agent's tool calls on a person's computer at most once. " +
				"Routes under /v1 are the backend API, and those under /api the device protocol.",
		},
		Components: &huma.Components{
			Schemas: types.Registry,
			SecuritySchemes: map[string]*huma.SecurityScheme{
				"bearer": {Type: "http", Scheme: "bearer", Description: "A key, or a session's token."},
				"cookie": {Type: "apiKey", In: "cookie", Name: sessionCookie, Description: "A session's token."},
			},
		},
	}
	for _, rt := range a.table {
		document.AddOperation(rt.describe(types))
	}
	event, tools := types.addUnions()
	document.Webhooks = map[string]*huma.PathItem{"event": {Post: &huma.Operation{
		OperationID: "receiveEvent", Summary: "Receive an event, signed as Standard Webhooks specifies",
		RequestBody: &huma.RequestBody{Required: true, Content: content(jsonType, event)},
		Responses:   map[string]*huma.Response{"200": {Description: "Delivered."}},
	}}}
	// huma drops a schema that nothing refers to.
	document.Extensions = map[string]any{"x-built-in-tools": tools, "x-presence-event": types.of(reflect.TypeFor[api.PresenceHint]())}
	return document
}

func (rt *route) describe(types *schemas) *huma.Operation {
	op := &huma.Operation{
		Method: rt.method, Path: rt.path, OperationID: rt.id, Summary: rt.summary, Description: rt.details,
		Tags:      []string{rt.tag()},
		Responses: rt.describeAnswers(types),
	}
	if roles := rt.action.Roles(); roles != nil {
		op.Extensions = map[string]any{"x-roles": roles}
		op.Description = strings.TrimSpace(fmt.Sprintf("%s Roles: %s.", op.Description, listRoles(roles)))
		op.Security = []map[string][]string{{"bearer": {}}}
		if rt.ofDeviceProtocol() {
			op.Security = append(op.Security, map[string][]string{"cookie": {}})
		}
	}
	for _, match := range pathParameter.FindAllStringSubmatch(rt.path, -1) {
		op.Parameters = append(op.Parameters, &huma.Param{Name: match[1], In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
	}
	for _, p := range rt.query {
		schema := types.of(cmp.Or(p.of, reflect.TypeFor[string]()))
		op.Parameters = append(op.Parameters, &huma.Param{Name: p.name, In: "query", Required: p.required, Description: p.meaning, Schema: schema})
	}
	if rt.uploads {
		op.Parameters = append(op.Parameters, &huma.Param{Name: api.ExecutionTokenHeader, In: "header", Description: "The token of the claim.", Schema: &huma.Schema{Type: huma.TypeString}})
		op.RequestBody = &huma.RequestBody{Content: content(bytesType, &huma.Schema{Type: huma.TypeString, Format: "binary"})}
	}
	if rt.in != nil {
		op.RequestBody = &huma.RequestBody{Required: true, Content: content(jsonType, types.of(rt.in))}
	}
	return op
}

func (rt *route) describeAnswers(types *schemas) map[string]*huma.Response {
	failed := content(problemType, types.of(reflect.TypeFor[api.Problem]()))
	if rt.ofDeviceProtocol() {
		failed = content(jsonType, types.of(reflect.TypeFor[api.DeviceError]()))
	}
	answers := map[string]*huma.Response{"default": {Description: "A refusal or a failure.", Content: failed}}
	switch {
	case rt.upgrades:
		answers["101"] = &huma.Response{Description: "The connection is a WebSocket."}
	case rt.streams != "":
		answers["200"] = &huma.Response{Description: "A stream.", Content: content(rt.streams, &huma.Schema{Type: huma.TypeString})}
	case rt.out == nil:
		answers["200"] = &huma.Response{Description: "Done.", Content: content(jsonType, &huma.Schema{Type: huma.TypeObject})}
	default:
		answers["200"] = &huma.Response{Description: "Success.", Content: content(jsonType, types.of(rt.out))}
	}
	return answers
}

func content(mediaType string, schema *huma.Schema) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: schema}}
}

// tag groups a route by the segment after /v1.
func (rt *route) tag() string {
	if rest, ok := strings.CutPrefix(rt.path, "/v1/"); ok {
		area, _, _ := strings.Cut(rest, "/")
		return area
	}
	if rt.ofDeviceProtocol() {
		return "device protocol"
	}
	return "server"
}

func listRoles(roles []onceward.Role) string {
	names := make([]string, len(roles))
	for i, role := range roles {
		names[i] = string(role)
	}
	return strings.Join(names, ", ")
}
