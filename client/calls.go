package client

import (
	"context"
	"crypto/rand"
	"iter"
	"net/http"
	"slices"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// NewID returns a random id that is valid for a turn, a call's key or an execution token.
func NewID() string { return rand.Text() }

// OpenTurn opens a turn, or returns it if it is already open with the same contents.
func (b *Backend) OpenTurn(ctx context.Context, id string, turn api.OpenTurn) (api.Turn, error) {
	if err := b.noteIfLost(ctx, id); err != nil {
		return api.Turn{}, err
	}
	return send[api.Turn](ctx, b.link, request{method: http.MethodPut, path: at("/v1/turns/", id, ""), body: turn})
}

// Turn reads a turn.
func (b *Backend) Turn(ctx context.Context, id string) (api.Turn, error) {
	return send[api.Turn](ctx, b.link, get(at("/v1/turns/", id, ""), nil))
}

// StopTurn settles every open call of a turn and refuses new ones. It waits for no device.
func (b *Backend) StopTurn(ctx context.Context, id string) (api.Turn, error) {
	return send[api.Turn](ctx, b.link, post(at("/v1/turns/", id, "/stop"), nil))
}

// StopChat stops every turn of a user's chat. An agent key or a session may leave user empty.
func (b *Backend) StopChat(ctx context.Context, user, chat string) (api.Stopped, error) {
	r := post(at("/v1/chats/", chat, "/stop"), nil)
	r.query = where("user", user)
	return send[api.Stopped](ctx, b.link, r)
}

// StopUser stops every turn of a user.
func (b *Backend) StopUser(ctx context.Context, user string) (api.Stopped, error) {
	return send[api.Stopped](ctx, b.link, post(at("/v1/users/", user, "/stop"), nil))
}

// EndTurn closes a turn whose agent has finished.
func (b *Backend) EndTurn(ctx context.Context, id string) (api.Turn, error) {
	return send[api.Turn](ctx, b.link, post(at("/v1/turns/", id, "/end"), nil))
}

// Submit asks for a call and returns it once it is settled or handed over, or
// when wait has passed. Cancelling ctx does not affect the call; see [Backend.Run].
// A missing key is minted, and missing arguments are {}. A call that this client
// submitted before, and that the server has lost, fails with [ErrOutcomeUnknown] and is not submitted again.
func (b *Backend) Submit(ctx context.Context, turn string, call api.Submit, wait time.Duration) (api.Call, error) {
	call = filled(call)
	return submit[api.Call](ctx, b, turn, []api.Submit{call}, post(at("/v1/turns/", turn, "/calls"), call).waiting(wait))
}

// Steps is [Backend.Submit] for several calls, which are accepted in order, all or none.
func (b *Backend) Steps(ctx context.Context, turn string, calls []api.Submit, wait time.Duration) ([]api.Call, error) {
	calls = slices.Clone(calls)
	for i, call := range calls {
		calls[i] = filled(call)
	}
	page, err := submit[api.Page[api.Call]](ctx, b, turn, calls, post(at("/v1/turns/", turn, "/steps"), api.Steps{Calls: calls}).waiting(wait))
	for i, call := range page.Items {
		if call.Abridged && err == nil {
			page.Items[i], err = b.Call(ctx, call.ID, 0)
			page.Items[i].Repeat = call.Repeat
		}
	}
	if err != nil {
		return nil, err
	}
	return page.Items, nil
}

func filled(call api.Submit) api.Submit {
	if call.Key == "" {
		call.Key = NewID()
	}
	if len(call.Args) == 0 {
		call.Args = api.JSON("{}")
	}
	return call
}

// Call reads a call once it is settled or handed over, or when wait has passed.
func (b *Backend) Call(ctx context.Context, id string, wait time.Duration) (api.Call, error) {
	return b.sendForCall(ctx, id, get(at("/v1/calls/", id, ""), nil).waiting(wait))
}

// CallAfter reads a call once it is in any other state than the one given, or when wait has passed.
func (b *Backend) CallAfter(ctx context.Context, id string, state onceward.State, wait time.Duration) (api.Call, error) {
	return b.sendForCall(ctx, id, get(at("/v1/calls/", id, ""), nil).waiting(wait).while(state))
}

// StopCall settles one call, unless it is settled already.
func (b *Backend) StopCall(ctx context.Context, id string) (api.Call, error) {
	return b.sendForCall(ctx, id, post(at("/v1/calls/", id, "/stop"), nil))
}

// Approvals lists the calls of user that await approval, or with "" all that the key may see.
func (b *Backend) Approvals(ctx context.Context, user string) iter.Seq2[api.Call, error] {
	return pages[api.Call](ctx, b.link, "/v1/approvals", where("user", user))
}

// AwaitApprovals returns the oldest calls that await approval, as soon as there is one. After wait it returns none.
func (b *Backend) AwaitApprovals(ctx context.Context, user string, wait time.Duration) ([]api.Call, error) {
	page, err := send[api.Page[api.Call]](ctx, b.link, get("/v1/approvals", where("user", user)).waiting(wait))
	return page.Items, err
}

// Decide answers a call that awaits approval. The first answer stands, so one
// that was repeated after a lost reply comes back with Applied false.
func (b *Backend) Decide(ctx context.Context, id string, decision onceward.Decision) (api.Decided, error) {
	return b.Answer(ctx, id, api.Decide{Decision: decision})
}

// Answer is [Backend.Decide] with all that an answer can carry. For a call that was
// shown to a person, set QuestionID, so that they cannot allow what they have not seen.
func (b *Backend) Answer(ctx context.Context, id string, answer api.Decide) (api.Decided, error) {
	return send[api.Decided](ctx, b.link, post(at("/v1/calls/", id, "/decision"), answer))
}

// DecideAs is [Backend.Decide] on behalf of a person, whose name histories then show.
func (b *Backend) DecideAs(ctx context.Context, id string, decision onceward.Decision, person string) (api.Decided, error) {
	return b.Answer(ctx, id, api.Decide{Decision: decision, By: person})
}

// Grants lists the remembered answers of user, or with "" all that the key may see.
func (b *Backend) Grants(ctx context.Context, user string) iter.Seq2[api.Grant, error] {
	return pages[api.Grant](ctx, b.link, "/v1/grants", where("user", user))
}

// WithdrawGrant forgets a remembered answer.
func (b *Backend) WithdrawGrant(ctx context.Context, id string) error {
	return do(ctx, b.link, remove(at("/v1/grants/", id, "")))
}

// Claim takes a call of an unbound turn, or one that was handed over, for the
// backend to run. It mints the execution token if the claim has none.
func (b *Backend) Claim(ctx context.Context, id string, claim api.Claim) (api.Claimed, error) {
	return send[api.Claimed](ctx, b.link, post(at("/v1/calls/", id, "/claim"), withToken(claim)))
}

// Renew extends the lease on a call that the backend runs.
func (b *Backend) Renew(ctx context.Context, id, executionToken string) (api.Renewed, error) {
	return send[api.Renewed](ctx, b.link, post(at("/v1/calls/", id, "/lease"), api.Renew{ExecutionToken: executionToken}))
}

// Complete reports the result of a call that the backend ran.
func (b *Backend) Complete(ctx context.Context, id string, report api.Report) (api.Reported, error) {
	return send[api.Reported](ctx, b.link, post(at("/v1/calls/", id, "/complete"), report))
}

func withToken(claim api.Claim) api.Claim {
	if claim.ExecutionToken == "" {
		claim.ExecutionToken = NewID()
	}
	return claim
}

// Decline skips a call that awaits approval, with a note that the model reads in the settlement's message.
func (b *Backend) Decline(ctx context.Context, id, note string) (api.Decided, error) {
	return b.Answer(ctx, id, api.Decide{Decision: onceward.Skip, Note: note})
}
