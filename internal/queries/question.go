package queries

import (
	"context"
	"time"

	"github.com/hashicorp/golang-lru/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/projections/live"
)

// How far back a call is looked for that a waiting one would repeat.
const (
	justRanWithin = 10 * time.Minute
	unknownWithin = 24 * time.Hour
	// candidates is how many of the newest calls of a user's device and tool are compared, and how many of those with an unknown outcome.
	candidates = 100
	// listTimeout is how long a question waits for the list of calls, which may be rebuilding.
	listTimeout = 2 * time.Second
	// knownDigests bounds the memory of digests.
	knownDigests = 10_000
)

// CallLister lists calls, newest first.
type CallLister func(context.Context, access.Caller, api.CallFilter, api.Paging) (api.Page[api.CallSummary], error)

// Questions gathers what a person should know before they answer a call.
type Questions struct {
	Calls   *Calls
	Devices *Devices
	// List, unless nil, finds the calls that a waiting one may repeat.
	List CallLister

	// digests holds keyed hashes of arguments by call, since an open page compares the same calls again and again.
	digests *lru.Cache[string, events.Hash]
}

// NewQuestions returns Questions that have no List yet.
func NewQuestions(calls *Calls, devices *Devices) *Questions {
	digests, _ := lru.New[string, events.Hash](knownDigests) // it fails only on a size under 1
	return &Questions{Calls: calls, Devices: devices, digests: digests}
}

// AddTo sets the Question of each call that awaits approval. who must be allowed to know of the calls.
func (q *Questions) AddTo(ctx context.Context, who access.Caller, calls ...*api.Call) error {
	batch := questionBatch{Questions: q, who: who, devices: map[string]api.Device{}, earlier: map[api.CallFilter][]api.IdenticalCall{}}
	for _, shown := range calls {
		call, open := q.Calls.View.Call(shown.ID)
		if !open || shown.State != onceward.AwaitingApproval {
			continue
		}
		var err error
		if shown.Question, err = batch.questionOf(ctx, call, shown.Args); err != nil {
			return err
		}
	}
	return nil
}

// questionBatch reads each device and each list once for several calls.
type questionBatch struct {
	*Questions
	who     access.Caller
	devices map[string]api.Device
	earlier map[api.CallFilter][]api.IdenticalCall
}

func (b questionBatch) questionOf(ctx context.Context, call *live.Call, args api.JSON) (*api.Question, error) {
	title, err := b.Calls.ChatTitle(ctx, call.TurnID(), call.Turn)
	if err != nil {
		return nil, err
	}
	d, err := b.device(ctx, call.Turn.Device)
	if err != nil {
		return nil, err
	}
	name, err := KeyName(ctx, b.Calls.View, b.Calls.Vault, call.Grantee.Agent)
	if err != nil {
		return nil, err
	}
	identical, err := b.identicalTo(ctx, call, args)
	return &api.Question{
		AskedBy: api.Asker{Role: call.Grantee.Role, Agent: call.Grantee.Agent, Name: name}, ChatID: call.Turn.Chat, ChatTitle: title,
		DeviceName: d.Name, DevicePresence: d.Presence, Identical: identical, ExpiresAt: call.Deadline.Time(),
	}, err
}

// ChatTitle returns the title that a turn was opened with, or "" if it has none or that was erased.
func (c *Calls) ChatTitle(ctx context.Context, turnID string, opened *events.TurnOpened) (string, error) {
	title, err := content.UnlessErased(c.Vault.Open(ctx, content.OfTurn(turnID, opened), opened.Title))
	return string(title), err
}

// device returns the zero Device for none, or for one that was revoked.
func (b questionBatch) device(ctx context.Context, id string) (api.Device, error) {
	if _, read := b.devices[id]; !read {
		d, err := b.Devices.Device(ctx, b.who, id)
		if err != nil && onceward.CodeOf(err) != onceward.CodeNotFound {
			return d, err
		}
		b.devices[id] = api.Device{Name: d.Name, Presence: d.Presence}
	}
	return b.devices[id], nil
}

func (b questionBatch) identicalTo(ctx context.Context, call *live.Call, args api.JSON) (*api.IdenticalCall, error) {
	if b.List == nil || args == nil {
		return nil, nil
	}
	filter := api.CallFilter{User: call.Turn.User, Device: call.Turn.Device, Tool: call.Tool}
	if _, listed := b.earlier[filter]; !listed {
		b.earlier[filter] = b.worthAWarning(ctx, filter)
	}
	if len(b.earlier[filter]) == 0 {
		return nil, nil
	}
	want := b.digest(args)
	for _, earlier := range b.earlier[filter] {
		if got, err := b.digestOf(ctx, earlier.ID); err != nil || got == want {
			return &earlier, err
		}
	}
	return nil, nil
}

// worthAWarning lists the calls that it would be a risk to repeat, those with an unknown outcome
// first. It lists none while the view is out of reach, so that people can still answer.
func (b questionBatch) worthAWarning(ctx context.Context, filter api.CallFilter) (found []api.IdenticalCall) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	now := b.Calls.Clock.Now().Time()
	filter.Since = now.Add(-unknownWithin)
	for _, filter.Outcome = range []onceward.Outcome{onceward.OutcomeUnknown, ""} {
		page, _ := b.List(ctx, b.who, filter, api.Paging{Limit: candidates})
		for _, call := range page.Items {
			if warning, warns := warningOf(call, now); warns && call.DeviceID == filter.Device {
				found = append(found, warning)
			}
		}
	}
	return found
}

func warningOf(call api.CallSummary, now time.Time) (_ api.IdenticalCall, warns bool) {
	if call.Settlement == nil {
		return api.IdenticalCall{ID: call.ID, At: call.SubmittedAt, Warning: "An identical call is running now."}, call.State == onceward.Running
	}
	found := api.IdenticalCall{ID: call.ID, Outcome: call.Settlement.Outcome, At: call.Settlement.At}
	var finding onceward.Finding
	if call.Resolution != nil {
		finding = call.Resolution.Finding
	}
	switch {
	case found.Outcome == onceward.NotStarted, finding == onceward.FoundNeverStarted:
		return found, false
	case found.Outcome == onceward.OutcomeUnknown && finding != onceward.FoundFinished:
		found.Warning = "An identical call has an unknown outcome: it may have run already."
		return found, true
	case finding == onceward.FoundFinished:
		found.Warning = "An identical call has already run, though its result came too late for the agent."
		return found, true
	case found.Outcome == onceward.Failed:
		found.Warning = "An identical call has just run, and failed."
	default:
		found.Warning = "An identical call has just run."
	}
	return found, now.Sub(found.At) < justRanWithin
}

// digestOf returns the zero Hash for a call whose arguments were erased.
func (b questionBatch) digestOf(ctx context.Context, id string) (digest events.Hash, err error) {
	if known, found := b.digests.Get(id); found {
		return known, nil
	}
	args, err := b.Calls.Args(ctx, b.who, id)
	if err != nil {
		return digest, err
	}
	if args != nil {
		digest = b.digest(args)
	}
	b.digests.Add(id, digest)
	return digest, nil
}

func (q *Questions) digest(args api.JSON) events.Hash {
	return q.Calls.Vault.Hash("arguments " + api.Canonical(args))
}

// NoteLead comes between a settlement's own message and the note of whoever declined the call.
const NoteLead = " The user's note: "

// addNote ends the message of a declined call with what the person wrote, unless that was erased.
func (c *Calls) addNote(ctx context.Context, turnID string, call *turn.Call, settlement *api.Settlement) error {
	if call.Decided == nil || call.Decided.Note.IsZero() {
		return nil
	}
	note, err := content.UnlessErased(c.Vault.Open(ctx, content.OfCall(turnID, call.Turn, call.Key), call.Decided.Note))
	if note != nil {
		settlement.Message = api.TextOf(settlement.Message.String() + NoteLead + string(note))
	}
	return err
}
