package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

var (
	links = regexp.MustCompile(`href="(/[^"]*)"`)
	forms = regexp.MustCompile(`action="/(?:[^"]*/)?(decision|stop|withdraw|revoke|pairings|rebuild|release)"`)
	allow = url.Values{"decision": {"allow"}}
)

// crawl opens every page that links lead to, and returns the kinds of action that they offer.
func crawl(t *testing.T, v visitor) (offered []string) {
	for pages, i := []string{"/"}, 0; i < len(pages); i++ {
		got := v.get(strings.ReplaceAll(pages[i], "&amp;", "&"))
		require.Equal(t, http.StatusOK, got.StatusCode, pages[i])
		require.Contains(t, got.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
		for _, link := range links.FindAllStringSubmatch(got.body, -1) {
			if !slices.Contains(pages, link[1]) {
				pages = append(pages, link[1])
			}
		}
		for _, form := range forms.FindAllStringSubmatch(got.body, -1) {
			offered = append(offered, form[1])
		}
	}
	slices.Sort(offered)
	return slices.Compact(offered)
}

func TestARoleIsOfferedWhatItMayDoAndCanDoNoMore(t *testing.T) {
	for role, may := range map[onceward.Role][]string{
		onceward.RoleAdmin:   {"decision", "pairings", "rebuild", "release", "revoke", "stop", "withdraw"},
		onceward.RoleBackend: {"decision", "pairings", "release", "revoke", "stop", "withdraw"},
		onceward.RoleAgent:   {"stop"},
		onceward.RoleAuditor: nil,
	} {
		t.Run(string(role), func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w world) {
				key := w.key(role).Secret
				must(w.Admin.Decide(t.Context(), w.submit(api.Submit{Approval: true, Slot: "repo"}), onceward.AlwaysAllow))
				grant := must(client.Collect(w.Admin.Grants(t.Context(), "")))[0]
				submitter := w.Admin
				if role == onceward.RoleAgent {
					submitter = w.Client(t, key)
				}
				must(submitter.OpenTurn(t.Context(), "own", api.OpenTurn{User: "u1", DeviceID: w.device.ID}))
				must(submitter.Submit(t.Context(), "own", api.Submit{Key: "k", Tool: "other", Approval: true}, 0))

				must(w.Admin.HoldSlot(t.Context(), "keyboard", api.SlotRequest{ExecutionID: "run"}))
				v := w.signIn(key)
				require.Equal(t, may, crawl(t, v))
				for _, path := range []string{
					"/calls/own.k/decision", "/calls/own.k/stop", "/grants/" + grant.ID + "/withdraw",
					"/pairings", "/devices/" + w.device.ID + "/revoke", "/projections/calls/rebuild", "/slots/keyboard/release",
				} {
					want, form := http.StatusForbidden, url.Values{"decision": {"allow"}, "user": {"u1"}, "owner": {"run"}}
					if slices.Contains(may, path[strings.LastIndex(path, "/")+1:]) {
						want = http.StatusOK
					}
					assert.Equal(t, http.StatusUnauthorized, w.stranger().post(path, form).StatusCode, path)
					assert.Equal(t, want, v.post(path, form).StatusCode, path)
				}
			})
		})
	}
}

func TestAnAgentSeesOnlyItsOwnCalls(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		id, v := w.submit(api.Submit{Approval: true}), w.signIn(w.key(onceward.RoleAgent).Secret)
		for _, path := range []string{"/approvals", "/calls", "/conversation"} {
			assert.NotContains(t, v.get(path).body, id)
			assert.NotContains(t, v.get(path).body, `class="badge"`)
		}
		assert.Equal(t, http.StatusNotFound, v.get("/calls/"+id).StatusCode)
		assert.Equal(t, http.StatusNotFound, v.get("/calls/"+id+"/download").StatusCode)
		assert.Equal(t, http.StatusNotFound, v.post("/calls/"+id+"/stop", nil).StatusCode)
		assert.Equal(t, onceward.AwaitingApproval, w.call(id).State)
	})
}

func TestAnotherUsersAgentSeesNoDevice(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		require.Contains(t, w.signIn(w.AdminKey).get("/devices").body, w.device.ID)
		key, err := w.Admin.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleAgent, User: "stranger"})
		require.NoError(t, err)
		page := w.signIn(key.Secret).get("/devices")
		assert.Equal(t, http.StatusOK, page.StatusCode)
		assert.NotContains(t, page.body, w.device.ID)
	})
}

func TestAFormFromAnotherOriginDoesNothing(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		id, v := w.submit(api.Submit{Approval: true}), w.signIn(w.AdminKey)
		for _, header := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://other.invalid"}} {
			assert.Equal(t, http.StatusForbidden, v.post("/calls/"+id+"/decision", allow, header...).StatusCode)
		}
		require.Equal(t, onceward.AwaitingApproval, w.call(id).State)
		require.Contains(t, v.post("/calls/"+id+"/decision", allow, "Origin", w.URL).body, "Allowed.")
		require.Contains(t, v.post("/calls/"+id+"/decision", url.Values{"decision": {"skip"}}).body, "already allowed")
	})
}

func TestAllowIsOfferedOnlyBesideAllOfTheArguments(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		v := w.signIn(w.AdminKey)
		nested := strings.Repeat("[", 200) + strings.Repeat("1,", 400_000) + "1" + strings.Repeat("]", 200)
		id := w.submit(api.Submit{Approval: true, Args: api.JSON(`{"a":` + nested + `,"z":"the end"}`)})

		list := v.get("/approvals").body
		assert.NotContains(t, list, `value="allow"`)
		assert.Contains(t, list, `value="skip"`)
		assert.Less(t, len(list), 10_000)

		whole := v.get("/calls/" + id).body
		assert.True(t, strings.Contains(whole, nested) && strings.Contains(whole, "the end") && strings.Contains(whole, `value="allow"`))
		assert.Less(t, len(whole), len(nested)+20_000)
	})
}

func TestADeviceThatTakesOnlyItsOwnConsentIsOfferedNoAllow(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		must(w.device.Register(t.Context(), api.Register{
			Name: "laptop", AppVersion: "1", Platform: "linux", Approvals: onceward.ApprovalsLocal, Capabilities: onceward.Capabilities{Executor: 1, Terminal: true},
		}))
		w.submit(api.Submit{Approval: true})
		list := w.signIn(w.AdminKey).get("/approvals").body
		assert.Contains(t, list, "Only the device itself can allow")
		assert.NotContains(t, list, `value="allow"`)
	})
}

func TestAHugeResultMakesASmallPageAndAWholeDownload(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		v := w.signIn(w.AdminKey)
		for _, size := range []int{200 << 10, 8 << 20} {
			id, output := w.submit(api.Submit{}), strings.Repeat("<", size)
			w.finish(id, w.claim(id), fmt.Sprintf(`{"stdout":%q}`, output))
			assert.Less(t, len(v.get("/calls/"+id).body), 100<<10)

			download := v.get("/calls/" + id + "/download")
			assert.True(t, strings.Contains(download.body, output))
			assert.Contains(t, download.Header.Get("Content-Disposition"), "attachment")
		}
	})
}

func TestAMistakeInTheAddressIsExplained(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		v := w.signIn(w.AdminKey)
		for path, want := range map[string]int{
			"/nowhere": 404, "/calls/t.absent": 404, "/approvals?cursor=x": 400, "/slots/a%00b": 400,
		} {
			got := v.get(path)
			assert.Equal(t, want, got.StatusCode, path)
			assert.Contains(t, got.body, "Back to the console", path)
		}
	})
}

func TestOnlyAssetsAreServedAsFiles(t *testing.T) {
	v := newWorld(t).stranger()
	assert.Equal(t, http.StatusOK, v.get("/assets/console.css").StatusCode)
	assert.Equal(t, http.StatusNotFound, v.get("/assets/%2e%2e%2ftemplates%2flayout.html").StatusCode)
}
