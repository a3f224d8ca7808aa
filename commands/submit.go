package commands

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/device"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/store"
)

const largeArgs = 16 << 10

// Submit adds a call to a turn, and then waits as asked. The same key again is the same call.
func (c *Calls) Submit(ctx context.Context, who access.Caller, turnID string, request api.Submit, wait queries.Wait) (api.Call, error) {
	calls, err := c.Steps(ctx, who, turnID, api.Steps{Calls: []api.Submit{request}}, wait)
	if err != nil {
		return api.Call{}, err
	}
	return calls[0], nil
}

// Steps submits calls in order, all or none. It then waits until all are settled, or one is handed over.
func (c *Calls) Steps(ctx context.Context, who access.Caller, turnID string, request api.Steps, wait queries.Wait) ([]api.Call, error) {
	if err := cmp.Or(who.May(access.Submit), checkSteps(request.Calls), wait.Check()); err != nil {
		return nil, err
	}
	wait.Ticket.ChargeCalls(len(request.Calls))
	submissions, err := c.submit(ctx, who, turnID, request.Calls)
	for errors.Is(err, turn.ErrKeyRaced) { // each time, one more of the keys is known
		submissions, err = c.submit(ctx, who, turnID, request.Calls)
	}
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(submissions))
	for i, submission := range submissions {
		keys[i] = submission.Call.Key
		wait.Started = wait.Started || submission.Call.Background && wait.While == ""
		if submission.Call.Slot != "" {
			c.Slots.finishHandOff(ctx, onceward.CallID(turnID, keys[i]))
		}
	}
	calls, err := c.Read.Await(ctx, who, turnID, keys, wait)
	for i := range calls {
		calls[i].Repeat = submissions[i].Repeats != nil
	}
	return calls, err
}

func (c *Calls) submit(ctx context.Context, who access.Caller, turnID string, requests []api.Submit) ([]turn.Submission, error) {
	t, err := c.Read.LoadTurn(ctx, who, turnID)
	if err != nil {
		return nil, err
	}
	d, err := c.deviceOf(ctx, turnID, t.Opened)
	if err = cmp.Or(err, c.checkUsage(who, t, requests)); err != nil {
		return nil, err
	}
	offline := c.Presence.IsOffline(ctx, t.Opened.Device)
	submissions := make([]turn.Submission, len(requests))
	var payloads []store.Payload
	for i, request := range requests {
		if err := c.checkInput(ctx, who, turnID, t.Opened, request); err != nil {
			return nil, err
		}
		args := api.JSON("{}")
		if request.Args != nil {
			args = api.Compact(request.Args)
		}
		submissions[i] = c.submission(who, t, d, offline, request, args)
		if known := submissions[i].Repeats; known == nil {
			payloads = append(payloads, c.sealArgs(content.OfCall(turnID, t.Opened, request.Key), submissions[i].Call, args)...)
		} else if err := c.checkSameArgs(ctx, turnID, known, args); err != nil {
			return nil, err
		}
	}
	unlock, err := c.lineUp(ctx, t.Opened, submissions)
	if err != nil {
		return nil, err
	}
	defer unlock()
	_, err = c.Turns.execute(ctx, who, turnID, turnCommand{
		Command: turn.Submit{Calls: submissions}, cause: "submit", content: payloads, offline: offline,
	})
	return submissions, err
}

// checkUsage bounds the open calls and turns of an agent key. Requests that race can pass the bound by their own calls.
func (c *Calls) checkUsage(who access.Caller, t turn.Turn, requests []api.Submit) error {
	usage := c.View.UsageOf(who.Owner())
	for _, request := range requests {
		if t.Call(request.Key) != nil {
			continue
		}
		if t.IsIdle() && usage.Turns >= onceward.MaxOpenTurnsOfAgent {
			return errTooManyTurns
		}
		if usage.Calls++; usage.Calls > onceward.MaxOpenCallsOfAgent {
			return onceward.Refuse(onceward.CodeLimitReached, "an agent key has at most %d open calls; wait for some to settle, or stop them", onceward.MaxOpenCallsOfAgent)
		}
	}
	return nil
}

// deviceOf returns the device whose rules gate a turn's calls, or the zero Device
// if the turn is unbound. A revoked device has no rules left, and a call that
// slipped past them could still run by hand-over, so its turn is ended first.
func (c *Calls) deviceOf(ctx context.Context, turnID string, opened *events.TurnOpened) (device.Device, error) {
	if opened.Device == "" {
		return device.Device{}, nil
	}
	d, err := c.Devices.Load(ctx, opened.Device)
	if err == nil && d.Revoked {
		_, err = c.Turns.execute(ctx, access.Server(), turnID, ending(onceward.DeviceRevoked))
	}
	return d, err
}

// submission gathers what the device's tool list and the user's grants say of a call.
func (c *Calls) submission(who access.Caller, t turn.Turn, d device.Device, offline bool, request api.Submit, args api.JSON) turn.Submission {
	call := &events.CallSubmitted{
		OfCall: events.OfCall{Key: request.Key}, Tool: request.Tool, Approval: request.Approval, Slot: request.Slot,
		Budget: onceward.DefaultBudget, MinTime: request.MinTime, Fallback: request.Fallback,
		WhenOffline: request.WhenOffline, Lease: request.Lease,
	}
	var terminal api.TerminalArgs
	if call.Tool == onceward.TerminalTool {
		_ = api.Unmarshal(args, &terminal) // the device refuses arguments of another shape
	}
	if call.Background = terminal.Args.Background; !request.Parallel {
		call.Order = d.OrderOf(call.Tool)
	}
	if call.Order != "" && (terminal.Args.Background || terminal.Args.TTY) {
		call.Order = events.OrderStart
	}
	if request.Timeout != nil {
		call.Budget = *request.Timeout
	}
	submission := turn.Submission{Call: call, Repeats: t.Call(request.Key)}
	if t.Opened.Device != "" {
		submission.Unsupported, call.Gate = !d.Supports(call.Tool), d.Gate(call.Tool, who.Role)
	}
	if request.Approval {
		call.Gate = onceward.GatedBySubmit
	}
	if call.Gate != "" && d.Approvals != onceward.ApprovalsLocal {
		// Only the device knows which grant fits, if any. It gives the call back if the newest does not.
		if grants := c.View.GrantsFor(c.scopeOf(t.Opened, call, args), who.Grantee()); len(grants) > 0 {
			submission.Grant = &grants[0].Grant
		}
	}
	submission.Grant = cmp.Or(c.sandboxGrantToTry(who, t.Opened, d, call), submission.Grant)
	// A device that asks per call is offered the call directly. That is not done where the backend
	// might run it unasked, where it would hold a slot while a person decides, or where it could not be picked up.
	if call.Gate == onceward.GatedByDevice && submission.Grant == nil && d.AsksPerCall(call.Tool) && call.Fallback == "" && call.Slot == "" && !offline {
		call.Gate = ""
	}
	return submission
}

// sealArgs points call at its arguments. A gated command, and any call with large arguments, also
// gets their summary, so that an inbox or a list of calls never has to read them whole.
func (c *Calls) sealArgs(place content.Place, call *events.CallSubmitted, args api.JSON) []store.Payload {
	payloads := make([]store.Payload, 1, 2)
	call.Args, payloads[0] = c.Vault.Seal(place, args)
	var terminal api.TerminalArgs
	if call.Gate != "" {
		_ = api.Unmarshal(args, &terminal) // arguments of another shape have no command
	}
	if len(args) > largeArgs || strings.TrimSpace(terminal.Args.Command) != "" {
		payloads = payloads[:2]
		call.Summary, payloads[1] = c.Vault.Seal(place, []byte(api.SubjectOf(args)))
	}
	return payloads
}

func (c *Calls) checkSameArgs(ctx context.Context, turnID string, known *turn.Call, args api.JSON) error {
	stored, err := c.Read.ArgsOf(ctx, turnID, known)
	switch {
	case errors.Is(err, content.ErrErased):
		return nil
	case err == nil && !bytes.Equal(stored, args) && api.Canonical(stored) != api.Canonical(args):
		return turn.KeyInUse(known.Key)
	default:
		return err
	}
}

func checkSteps(requests []api.Submit) error {
	if len(requests) == 0 || len(requests) > onceward.MaxOpenCalls {
		return onceward.Refuse(onceward.CodeInvalid, "calls must hold 1 to %d calls", onceward.MaxOpenCalls)
	}
	keys := make(map[string]bool, len(requests))
	for _, request := range requests {
		if err := checkSubmit(request); err != nil {
			return err
		}
		if keys[request.Key] {
			return onceward.Refuse(onceward.CodeInvalid, "key %s is given twice", request.Key)
		}
		keys[request.Key] = true
	}
	return nil
}

func checkSubmit(request api.Submit) error {
	err := cmp.Or(onceward.CallKeys.Check(request.Key), onceward.ToolNames.Check(request.Tool))
	if request.Slot != "" {
		err = cmp.Or(err, onceward.SlotNames.Check(request.Slot))
	}
	switch {
	case err != nil:
		return err
	case request.Timeout != nil && (*request.Timeout < 1 || *request.Timeout > onceward.MaxBudget):
		return onceward.Refuse(onceward.CodeInvalid, "timeoutMs must be from 1 to %d (24 h)", onceward.MaxBudget)
	case request.MinTime < 0 || request.MinTime > onceward.MaxBudget:
		return onceward.Refuse(onceward.CodeInvalid, "minTimeMs must be from 0 to %d (24 h)", onceward.MaxBudget)
	case request.Fallback != "" && request.Fallback != onceward.FallbackBackend:
		return onceward.Refuse(onceward.CodeInvalid, "fallback must be backend, or be left out")
	case request.WhenOffline != "" && request.WhenOffline != onceward.WaitForDevice:
		return onceward.Refuse(onceward.CodeInvalid, "whenOffline must be wait, or be left out")
	case request.WhenOffline != "" && request.Fallback != "":
		return onceward.Refuse(onceward.CodeInvalid, "a call either waits for its device or has a fallback; leave out whenOffline or fallback")
	case request.Lease != 0 && (request.Lease < onceward.Second || request.Lease > onceward.MaxBudget):
		return onceward.Refuse(onceward.CodeInvalid, "leaseMs must be from 1000 to %d (24 h)", onceward.MaxBudget)
	case request.Args != nil:
		return api.CheckArgs(request.Args)
	default:
		return nil
	}
}
