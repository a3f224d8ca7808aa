package desktop_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

const deviceID = "7b0e4a52-6a4e-4a8b-9d55-0d4c6f1d2e3f"

// broker is a server that does as a test says, even what a real one never
// would, on a network that the test can break. test/desktop uses the real one.
type broker struct {
	mu       sync.Mutex
	calls    []*call
	device   api.Register
	rings    chan string
	requests map[string][]time.Time
	// fault, if set, sees each request by the last word of its path, and may fail it or answer it.
	fault func(route string) (*http.Response, error)
}

type call struct {
	id       string
	claim    api.Claimed
	listedAs api.ItemKind
	gatedBy  onceward.Gate
	token    string
	decision onceward.Decision
	// answered is the id of the question that decision was for.
	answered string
	lapsed   bool
	reports  []api.Report
	// asks are those that gave the call back.
	asks []api.Ask
	// refusedToken is that of the last claim made while it awaited approval.
	refusedToken string
	// restoredAge is listed with its cancel.
	restoredAge onceward.Millis
}

var errDown = errors.New("the network is down")

func (b *broker) with(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

func (b *broker) ring(reason api.RingReason, id string) {
	select {
	case b.rings <- fmt.Sprintf("event: inbox_changed\ndata: {\"reason\":%q,\"toolCallIds\":[%q]}\n\n", reason, id):
	default:
	}
}

func (b *broker) find(id string) *call {
	if i := slices.IndexFunc(b.calls, func(c *call) bool { return c.id == id }); i >= 0 {
		return b.calls[i]
	}
	return &call{}
}

func answer(status int, body any) *http.Response {
	if status != http.StatusOK && body == nil {
		body = map[string]string{"error": "refused", "code": "refused"}
	}
	encoded, _ := api.Marshal(body)
	return &http.Response{StatusCode: status, Body: io.NopCloser(bytes.NewReader(encoded))}
}

func (b *broker) RoundTrip(r *http.Request) (*http.Response, error) {
	route := path.Base(r.URL.Path)
	body, _ := io.ReadAll(r.Body)
	var fault func(string) (*http.Response, error)
	b.with(func() { b.requests[route], fault = append(b.requests[route], time.Now()), b.fault })
	if fault != nil {
		if response, err := fault(route); response != nil || err != nil {
			return response, err
		}
	}
	if route == "stream" {
		return b.doorbell(r), nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.serve(route, r.URL.Query().Get("toolCallId"), body), nil
}

// doorbell sends no heartbeats, so it is also a socket that has gone half open.
func (b *broker) doorbell(r *http.Request) *http.Response {
	stream, rings := io.Pipe()
	go func() {
		for event := ": connected\n\n"; ; {
			_, _ = io.WriteString(rings, event)
			select {
			case event = <-b.rings:
			case <-r.Context().Done():
				rings.CloseWithError(r.Context().Err())
				return
			}
		}
	}()
	return &http.Response{StatusCode: http.StatusOK, Body: stream}
}

func (b *broker) serve(route, id string, body []byte) *http.Response {
	var request struct {
		api.DeviceReport
		api.Permissions
	}
	_ = api.Unmarshal(body, &request)
	c := b.find(cmp.Or(id, request.ToolCallID))
	switch {
	case route == "devices":
		_ = api.Unmarshal(body, &b.device)
		return answer(http.StatusOK, api.Registered{Enabled: true, ProtocolVersion: api.ProtocolVersion, LeaseRenew: 20 * onceward.Second, Reconcile: 10 * onceward.Second})
	case route == "inbox":
		var inbox api.Inbox
		for _, c := range b.calls {
			inbox.Items = append(inbox.Items, api.InboxItem{Kind: c.listedAs, ToolCallID: c.id, RestoredAge: c.restoredAge})
		}
		return answer(http.StatusOK, inbox)
	case route == "call" && c.listedAs == api.ItemApprovalNeeded:
		return answer(http.StatusOK, api.UndecidedCall{ToolName: c.claim.ToolName, Args: c.claim.Args, GatedBy: c.gatedBy, Fallback: &c.claim.Fallback})
	case route == "tool-permission":
		c = b.find(request.Decisions[0].ToolCallID)
		c.decision, c.answered, c.listedAs = request.Decisions[0].Decision, request.Decisions[0].QuestionID, ""
		if b.ring(api.RingApproval, c.id); c.decision != onceward.Skip {
			c.listedAs, c.claim.ApprovedBy = api.ItemCall, new(onceward.ApprovedByDevice)
			b.ring(api.RingCall, c.id)
		}
		return answer(http.StatusOK, api.Permitted{Success: true})
	case route == "claim" && (c.listedAs == api.ItemCall || c.token == request.ExecutionToken && !c.lapsed && c.reports == nil):
		c.listedAs, c.token = "", request.ExecutionToken
		return answer(http.StatusOK, c.claim)
	case route == "claim" && c.listedAs == api.ItemApprovalNeeded:
		c.refusedToken = request.ExecutionToken
		return answer(http.StatusForbidden, map[string]onceward.Code{"code": onceward.CodeNotApproved})
	case route == "ask" && request.ExecutionToken == "":
		return answer(http.StatusOK, api.Asked{State: onceward.AwaitingApproval, QuestionID: "question of " + c.id})
	case route == "ask" && c.token == request.ExecutionToken && !c.lapsed:
		var ask api.Ask
		_ = api.Unmarshal(body, &ask)
		c.token, c.asks, c.listedAs, c.gatedBy = "", append(c.asks, ask), api.ItemApprovalNeeded, onceward.GatedByDevice
		b.ring(api.RingApproval, c.id)
		return answer(http.StatusOK, api.Asked{})
	case route == "lease" && !c.lapsed:
		return answer(http.StatusOK, api.Renewed{Renewed: true, TimeLeft: c.claim.TimeLeft, LeaseLeft: c.claim.LeaseLeft})
	case route == "lease":
		return answer(http.StatusGone, nil)
	case route == "complete" && (c.token == request.ExecutionToken || c.restoredAge > 0):
		c.listedAs, c.reports = "", append(c.reports, request.Report)
		return answer(http.StatusOK, api.Reported{Outcome: api.Recorded})
	default:
		return answer(http.StatusNotFound, nil)
	}
}
