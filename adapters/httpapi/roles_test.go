package httpapi_test

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

// operation is a route as the server's OpenAPI document has it. These tests
// start from the document, so that they cover a route as soon as it is added.
type operation struct {
	Roles      []onceward.Role `json:"x-roles"`
	Parameters []struct {
		Name     string `json:"name"`
		In       string `json:"in"`
		Required bool   `json:"required"`
	} `json:"parameters"`
	RequestBody struct {
		Content map[string]struct {
			Schema struct {
				Ref string `json:"$ref"`
			} `json:"schema"`
		} `json:"content"`
	} `json:"requestBody"`
}

func (w world) operations() iter.Seq2[string, operation] {
	var document struct {
		Paths map[string]map[string]operation `json:"paths"`
	}
	require.NoError(w, api.Unmarshal([]byte(w.send(w.key, "GET /openapi.json", "").body), &document))
	for _, wiredInByServer := range []string{"/metrics", "/v1/publishers", "/v1/calls", "/v1/projections", "/v1/calls/{call}/history"} {
		require.Contains(w, document.Paths, wiredInByServer)
	}
	return func(yield func(string, operation) bool) {
		for path, methods := range document.Paths {
			for method, op := range methods {
				if !yield(strings.ToUpper(method)+" "+path, op) {
					return
				}
			}
		}
	}
}

// belongings are one of everything that a user can have. Whatever is private holds the user's id.
type belongings struct {
	desktop
	user, gated, running, token, grant, agent, signIn string
}

func (w world) belongings() belongings {
	user := "user-" + client.NewID()
	b := belongings{desktop: w.desktop(user), user: user}
	private := api.JSON(fmt.Sprintf(`{"of":%q}`, user))
	granted := must(w.admin.Submit(w.Context(), b.turn, api.Submit{Tool: "granted", Approval: true}, 0))
	must(w.admin.Decide(w.Context(), granted.ID, onceward.AlwaysAllow))
	must(w.admin.StopCall(w.Context(), granted.ID))
	b.grant = must(client.Collect(w.admin.Grants(w.Context(), user)))[0].ID
	b.gated = b.submit(api.Submit{Approval: true, Args: private})
	b.agent = must(w.admin.CreateKey(w.Context(), api.CreateKey{Role: onceward.RoleAgent, User: user})).ID
	must(w.admin.CreateUserSignIn(w.Context(), user))
	b.signIn = must(client.Collect(w.admin.SignIns(w.Context(), user)))[0].ID
	b.running, b.token = b.desktop.running()
	return b
}

// aim returns a well-formed request of a route for these things, sent as the given device.
func (b belongings) aim(route string, op operation, device string) (line, body string) {
	values := map[string]string{
		"turn": b.turn, "call": b.gated, "toolCallId": b.gated, "session": b.session.ID, "device": b.ID(), "deviceId": device,
		"key": b.agent, "signIn": b.signIn, "grant": b.grant, "user": b.user, "id": b.gated,
	}
	line, separator := route, "?"
	for _, p := range op.Parameters {
		value, known := values[p.Name]
		if !known {
			value = "absent"
		}
		switch {
		case p.In == "path":
			line = strings.Replace(line, "{"+p.Name+"}", value, 1)
		case p.Required || p.Name == "user":
			line, separator = line+separator+p.Name+"="+value, "&"
		}
	}
	schema := op.RequestBody.Content["application/json"].Schema.Ref
	if schema == "" {
		return line, ""
	}
	register, submit := registration, api.Submit{Key: "new", Tool: "tool", Args: api.JSON("{}")}
	register.DeviceID = b.ID()
	on, report := api.DeviceCall{DeviceID: device, ToolCallID: b.running}, api.Report{ExecutionToken: b.token, Status: onceward.StatusSuccess}
	sample, known := map[string]any{
		"OpenSession": api.OpenSession{User: b.user}, "CreatePairing": api.CreatePairing{User: b.user},
		"OpenTurn": api.OpenTurn{User: b.user, DeviceID: b.ID()}, "Submit": submit, "Steps": api.Steps{Calls: []api.Submit{submit}},
		"CreateSignIn": api.CreateSignIn{User: b.user},
		"CreateKey":    api.CreateKey{Role: onceward.RoleAgent, User: b.user},
		"Decide":       api.Decide{Decision: onceward.Allow}, "Report": report, "Register": register,
		"DeviceClaim":  api.DeviceClaim{DeviceCall: on, Claim: api.Claim{ExecutionToken: b.token}},
		"DeviceRenew":  api.DeviceRenew{DeviceCall: on, Renew: api.Renew{ExecutionToken: b.token}},
		"DeviceReport": api.DeviceReport{DeviceCall: on, Report: report},
		"Permissions":  api.Permissions{Decisions: []api.Permission{{ToolCallID: b.gated, Decision: onceward.Allow}}},
	}[schema[strings.LastIndex(schema, "/")+1:]]
	if !known {
		return line, "{}"
	}
	return line, string(must(api.Marshal(sample)))
}

func (w world) keyFor(role onceward.Role, user string) string {
	if role != onceward.RoleAgent {
		user = ""
	}
	return must(w.admin.CreateKey(w.Context(), api.CreateKey{Role: role, User: user})).Secret
}

func TestEveryRouteAgainstEveryRole(t *testing.T) {
	w := startWorld(t)
	var public []string
	for route, op := range w.operations() {
		if op.Roles == nil {
			public = append(public, route)
			continue
		}
		for _, role := range []onceward.Role{"", onceward.RoleAdmin, onceward.RoleBackend, onceward.RoleAgent, onceward.RoleAuditor, onceward.RoleSession} {
			own := w.belongings()
			credential, denied := "", 403
			switch role {
			case "":
				denied = 401
			case onceward.RoleSession:
				credential = own.session.Token
			default:
				credential = w.keyFor(role, own.user)
			}
			if strings.Contains(route, " /api/") {
				denied = 401
			}
			line, body := own.aim(route, op, own.ID())
			if route == "POST /v1/sign-ins" { // only some of its roles may name a user
				body = ""
			}
			got := w.send(credential, line, body)
			if slices.Contains(op.Roles, role) {
				require.NotContains(t, []int{401, 403, 500}, got.status, "%s as %s: %s", route, role, got.body)
			} else {
				require.Equal(t, denied, got.status, "%s as %q: %s", route, role, got.body)
			}
		}
	}
	require.ElementsMatch(t, []string{"GET /healthz", "GET /readyz", "POST /api/desktop/pair"}, public)
}

func TestNoRouteShowsOrChangesAnotherUsersThings(t *testing.T) {
	w := startWorld(t)
	victim, stranger := w.belongings(), w.desktop("stranger")
	lastSeen := regexp.MustCompile(`"(lastSeenAt|presence)":"[^"]*"`)
	state := func() (all string) {
		for _, path := range []string{"turns/" + victim.turn, "calls/" + victim.gated, "calls/" + victim.running, "devices?user=" + victim.user, "grants?user=" + victim.user, "sign-ins?user=" + victim.user, "keys"} {
			all += w.send(w.key, "GET /v1/"+path, "").body
		}
		return lastSeen.ReplaceAllString(all+w.send(victim.session.Token, "GET /api/desktop/inbox?deviceId="+victim.ID(), "").body, "")
	}
	credentials := []string{stranger.session.Token, w.keyFor(onceward.RoleAgent, "stranger")}
	before := state()
	for _, credential := range credentials {
		for route, op := range w.operations() {
			for _, device := range []string{victim.ID(), stranger.ID()} {
				line, body := victim.aim(route, op, device)
				got := w.send(credential, line, body)
				unfiltered := w.send(credential, strings.Replace(line, "user="+victim.user, "", 1), body)
				require.Less(t, got.status, 500, route)
				if op.Roles != nil && (body != "" || strings.Contains(route, "{")) {
					require.GreaterOrEqual(t, got.status, 400, "%s: %s", route, got.body)
				}
				for _, private := range []string{victim.user, victim.turn, victim.ID(), victim.grant, victim.agent, victim.signIn} {
					require.NotContains(t, got.body+unfiltered.body, private, route)
				}
				require.Equal(t, before, state(), route)
			}
		}
	}
}

func TestOneCredentialDoesNotStandInForAnother(t *testing.T) {
	w := startWorld(t)
	ctx, d, sibling := t.Context(), w.desktop("ada"), w.desktop("ada")
	gated := d.submit(api.Submit{Approval: true})
	require.Equal(t, 404, w.send(sibling.session.Token, "GET /api/desktop/tool/call?deviceId="+sibling.ID()+"&toolCallId="+gated, "").status)

	agent := w.backend(w.keyFor(onceward.RoleAgent, "ada"))
	w.refused(403, onceward.CodeForbidden, errOf(agent.OpenTurn(ctx, "new", api.OpenTurn{User: "bob"})))
	w.refused(404, onceward.CodeNotFound, errOf(agent.Call(ctx, gated, 0)))
	w.refused(409, onceward.CodeMismatch, errOf(w.admin.OpenSession(ctx, api.OpenSession{User: "ada", Token: w.key})))
	w.refused(409, onceward.CodeMismatch, errOf(w.admin.OpenSession(ctx, api.OpenSession{User: "bob", Token: d.session.Token})))
}

func startWorld(t *testing.T) world { return startNode(t, httpapi.Config{}).world }
