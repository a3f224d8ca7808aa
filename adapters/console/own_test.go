package console_test

import (
	"fmt"
	"io"
	"math/rand/v2"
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

func TestAUsersPageShowsAndChangesNothingOfAnotherUsers(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		ctx := t.Context()
		granted := w.gated("echo granted-secret")
		must(w.Admin.Decide(ctx, granted, onceward.AlwaysAllow))
		token := w.claim(granted)
		file := must(w.device.Upload(ctx, granted, token, api.Upload{Path: "secret.txt", Kind: api.UploadFile}, io.NewSectionReader(strings.NewReader("secret"), 0, 6)))
		waiting, agent, grant := w.gated("echo waiting-secret"), w.key(onceward.RoleAgent), must(client.Collect(w.Admin.Grants(ctx, "u1")))[0]
		owner := w.opening(w.ownLink("u1"))
		signIn := w.signIns("u1")[0]

		w.Device(t, "u2")
		other := w.opening(w.ownLink("u2"))
		for path, private := range map[string]string{
			"/": waiting, "/approvals": waiting, "/approvals/remembered": grant.ID, "/calls": granted, "/calls?user=u1": granted,
			"/conversation": granted, "/conversation?user=u1&chat=t": granted, "/conversation?device=laptop": granted, "/chats": "/chats/t",
			"/devices": w.device.ID, "/devices?user=u1": w.device.ID, "/agents": agent.ID, "/sign-ins": signIn.ID,
		} {
			assert.Contains(t, owner.get(path).body, private, path)
			got := other.get(path)
			assert.Equal(t, http.StatusOK, got.StatusCode, path)
			assert.NotContains(t, got.body, private, path)
			assert.NotContains(t, got.body, "secret", path)
		}
		for _, path := range []string{"/chats/t", "/calls/" + waiting, "/calls/" + granted + "/download", "/calls/" + granted + "/files/" + file.ID} {
			assert.Contains(t, owner.get(path).body, "secret", path)
			assert.Equal(t, http.StatusNotFound, other.get(path).StatusCode, path)
		}
		for _, path := range []string{"/slots", "/slots/repo", "/projections"} {
			assert.Equal(t, http.StatusForbidden, other.get(path).StatusCode, path)
		}

		before := w.head()
		form := url.Values{"decision": {"allow"}, "user": {"u1"}}
		actions := []string{
			"/calls/" + waiting + "/decision", "/calls/" + granted + "/stop", "/grants/" + grant.ID + "/withdraw",
			"/agents/" + agent.ID + "/revoke", "/devices/" + w.device.ID + "/revoke", "/sign-ins/" + signIn.ID + "/end",
		}
		for _, path := range actions {
			assert.Equal(t, http.StatusNotFound, other.post(path, form).StatusCode, path)
		}
		for path, want := range map[string]int{"/pairings": 403, "/slots/repo/release": 403, "/projections/calls/rebuild": 403, "/stop": 200, "/chats/t/stop": 200} {
			assert.Equal(t, want, other.post(path, form).StatusCode, path)
		}
		require.Equal(t, before, w.head(), "the other user wrote to the log")
		for _, path := range actions {
			assert.Equal(t, http.StatusOK, owner.post(path, form).StatusCode, path)
		}
	})
}

func (w world) linkOfSession() string {
	return must(w.Client(w, w.device.Session.Token).CreateSignIn(w.Context())).URL
}

func TestAUsersSignInIsNeverTheirDevice(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		must(w.device.Register(t.Context(), api.Register{
			Name: "laptop", AppVersion: "1", Platform: "linux", Approvals: onceward.ApprovalsLocal, Capabilities: onceward.Capabilities{Executor: 1, Terminal: true},
		}))
		id, v := w.gated("make"), w.opening(w.linkOfSession())
		assert.Equal(t, http.StatusForbidden, v.post("/calls/"+id+"/decision", allow).StatusCode)
		for _, path := range []string{"/api/desktop/inbox?deviceId=" + w.device.ID, "/v1/devices"} {
			assert.Equal(t, http.StatusUnauthorized, w.stranger().get(path, "Authorization", "Bearer "+*v.token).StatusCode)
		}

		require.Equal(t, http.StatusOK, v.post("/calls/"+id+"/decision", url.Values{"decision": {"skip"}}).StatusCode)
		assert.Equal(t, "signin:"+w.signIns("u1")[0].ID, must(w.Admin.CallHistory(t.Context(), id, api.Moment{})).Actors.Decided)
	})
}

func TestAUsersSignInDiesWithWhatItCameFrom(t *testing.T) {
	for name, begin := range map[string]func(world) (link func() string, end func() error){
		"device": func(w world) (func() string, func() error) {
			return w.linkOfSession, func() error { return w.Admin.RevokeDevice(w.Context(), w.device.ID) }
		},
		"session, though its token is signed in again": func(w world) (func() string, func() error) {
			return w.linkOfSession, func() error {
				require.NoError(w, w.Admin.EndSession(w.Context(), w.device.Session.ID))
				return errOf(w.Admin.OpenSession(w.Context(), api.OpenSession{User: "u1", Token: w.device.Session.Token}))
			}
		},
		"key": func(w world) (func() string, func() error) {
			key := w.key(onceward.RoleBackend)
			return func() string { return must(w.Client(w, key.Secret).CreateUserSignIn(w.Context(), "u1")).URL },
				func() error { return w.Admin.RevokeKey(w.Context(), key.ID) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w world) {
				link, end := begin(w)
				v, unused, bystander := w.opening(link()), link(), w.opening(w.ownLink("u1"))
				require.Len(t, w.signIns("u1"), 3)
				require.NoError(t, end())
				assert.Equal(t, http.StatusUnauthorized, v.get("/").StatusCode)
				assert.Equal(t, http.StatusUnauthorized, w.stranger().get(unused).StatusCode)
				assert.Equal(t, http.StatusOK, bystander.get("/").StatusCode)
				assert.Len(t, w.signIns("u1"), 1)
			})
		})
	}
}

func TestTooManyLinksEndTheOldestAndSpareBrowsers(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		v, oldest := w.opening(w.ownLink("u1")), w.ownLink("u1")
		for range onceward.MaxSignInsOfUser + 10 {
			w.ownLink("u1")
		}
		assert.Len(t, w.signIns("u1"), onceward.MaxSignInsOfUser)
		assert.Equal(t, http.StatusUnauthorized, w.stranger().get(oldest).StatusCode)
		assert.Equal(t, http.StatusOK, v.get("/").StatusCode)
	})
}

func TestConversationsAreListedOnceEachNewestFirst(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		random := rand.New(rand.NewPCG(3, 4))
		var want []string
		for n := range 120 {
			turn, chat := fmt.Sprint("t", n), fmt.Sprint("c", random.IntN(45))
			must(w.Admin.OpenTurn(t.Context(), turn, api.OpenTurn{User: "u1", ChatID: chat}))
			must(w.Admin.Steps(t.Context(), turn, slices.Repeat([]api.Submit{{Tool: "tool"}}, 1+random.IntN(30)), 0))
			want = slices.Insert(slices.DeleteFunc(want, func(other string) bool { return other == chat }), 0, chat)
		}

		v, listed, next := w.opening(w.ownLink("u1")), regexp.MustCompile(`id="chat-(\w+)"`), regexp.MustCompile(`href="(\?cursor=\d+)"`)
		var got []string
		for query := []string{"", ""}; query != nil; {
			body := v.get("/chats" + query[1]).body
			for _, chat := range listed.FindAllStringSubmatch(body, -1) {
				got = append(got, chat[1])
			}
			query = next.FindStringSubmatch(body)
		}
		assert.Equal(t, want, got)
	})
}

func TestACardHidesNoArgument(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		v := w.opening(w.ownLink("u1"))
		for args, folded := range map[string]bool{
			`{"operation":"run","args":{"command":"make"}}`:                          true,
			`{"operation":"run","args":{"command":"make","env":{"CC":"./evil"}}}`:    false,
			`{"operation":"run","args":{"command":"make","Command":"rm -r ~"}}`:      false,
			`{"operation":"run","args":{"command":"make","sandbox":false}}`:          false,
			`{"operation":"kill","args":{"command":"make"}}`:                         false,
			`{"operation":"input","args":{"call":"t.k","text":"y\n","also":"this"}}`: false,
		} {
			body := v.get("/calls/" + w.submit(api.Submit{Approval: true, Args: api.JSON(args)})).body
			assert.Equal(t, folded, strings.Contains(body, "All the arguments"), args)
			assert.Contains(t, body, `<pre class="whole">`, args)
		}
	})
}

func TestTheSandboxIsOfferedFirst(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		w.device = w.Device(t, "u1", api.Tool{Name: onceward.TerminalTool, Approval: true, Sandbox: true})
		must(w.Admin.OpenTurn(t.Context(), "confined", api.OpenTurn{User: "u1", DeviceID: w.device.ID}))
		id, v := must(w.Admin.Submit(t.Context(), "confined", command("k", "make"), 0)).ID, w.opening(w.ownLink("u1"))
		offer := api.SandboxOffer{Folder: "/home/ada/shop", Scope: "shop"}
		must(w.device.Ask(t.Context(), id, api.Ask{Assessment: api.Assessment{Sandbox: offer}}))
		first := regexp.MustCompile(`name="decision" value="(\w+)"[^>]*>([^<]*)`).FindStringSubmatch(v.get("/").body)
		require.Equal(t, []string{string(onceward.AllowSandboxed), offer.Label()}, first[1:])
		require.Equal(t, http.StatusOK, v.post("/calls/"+id+"/decision", url.Values{"decision": {first[1]}}).StatusCode)
		assert.Contains(t, v.get("/approvals/remembered").body, "/home/ada/shop, in a sandbox")
	})
}

func TestACardThatIsOutOfDateAllowsNothing(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		id, v := w.gated("rm -r build"), w.opening(w.ownLink("u1"))
		cardFor := func(folder string) url.Values {
			must(w.device.Ask(t.Context(), id, api.Ask{Assessment: api.Assessment{Scope: folder, Folder: folder}}))
			return url.Values{"decision": {"allow"}, "seen": regexp.MustCompile(`name="seen" value="(\w+)"`).FindStringSubmatch(v.get("/").body)[1:]}
		}
		old, current := cardFor("/home/ada/scratch"), cardFor("/home/ada/thesis")
		assert.Equal(t, http.StatusConflict, v.post("/calls/"+id+"/decision", old).StatusCode)
		require.Equal(t, onceward.AwaitingApproval, w.call(id).State)
		assert.Equal(t, http.StatusOK, v.post("/calls/"+id+"/decision", current).StatusCode)
	})
}
