package scenarios_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/commands"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/queries"
)

// turn opens ID, bound to the device named next, if one is.
func (w *world) turn(a words) (string, error) {
	request := api.OpenTurn{User: cmp.Or(a.options["user"], "u"), ChatID: a.options["chat"], ChatTitle: a.options["title"], SessionID: a.options["session"]}
	if len(a.plain) > 1 {
		request.DeviceID = w.desktop[a.plain[1]].id
	}
	turn, err := acting(w, a.options["as"], func(who access.Caller) (api.Turn, error) {
		return w.broker.Commands.Calls.OpenTurn(w.ctx, who, a.plain[0], request)
	})
	switch {
	case err == nil && !turn.Bound:
		return "unbound: " + *turn.UnboundReason, nil
	case turn.State != onceward.TurnIsOpen:
		return printTurn(turn, err)
	default:
		return "", nil
	}
}

func (w *world) receipt(a words) (string, error) {
	return printTurn(w.broker.Queries.Calls.Turn(w.ctx, access.Server(), a.plain[0]))
}

func (w *world) stopIt(a words) (string, error) {
	return acting(w, a.options["as"], func(who access.Caller) (string, error) {
		if strings.Contains(a.plain[0], ".") {
			call, err := w.broker.Commands.Calls.StopCall(w.ctx, who, a.plain[0], nil)
			return printCall(call), err
		}
		return printTurn(w.broker.Commands.Calls.StopTurn(w.ctx, who, a.plain[0]))
	})
}

func (w *world) end(a words) (string, error) {
	return printTurn(w.broker.Commands.Calls.EndTurn(w.ctx, access.Server(), a.plain[0]))
}

// submit submits, as one step, each of its words that is a call's id.
func (w *world) submit(a words) (string, error) {
	var turn string
	var steps api.Steps
	for _, word := range a.plain {
		if !strings.Contains(word, ".") {
			continue
		}
		call := api.Submit{
			Tool: cmp.Or(a.options["tool"], onceward.TerminalTool), Slot: a.options["slot"], Approval: a.has("approval"),
			Args:    api.JSON(cmp.Or(a.options["args"], fmt.Sprintf(`{"operation":"run","args":{"command":%q}}`, cmp.Or(a.options["command"], "ls")))),
			Timeout: a.millis("timeout"), MinTime: *cmp.Or(a.millis("min"), new(onceward.Millis)), Fallback: onceward.Fallback(a.options["fallback"]),
			Parallel: a.has("parallel"), WhenOffline: onceward.WhenOffline(a.options["offline"]), Lease: *cmp.Or(a.millis("lease"), new(onceward.Millis)),
		}
		turn, call.Key = onceward.SplitCallID(word)
		steps.Calls = append(steps.Calls, call)
	}
	calls, err := acting(w, a.options["as"], func(who access.Caller) ([]api.Call, error) {
		return w.broker.Commands.Calls.Steps(w.ctx, who, turn, steps, queries.Wait{})
	})
	return printCalls(calls), err
}

func (w *world) show(a words) (string, error) {
	var calls []api.Call
	for _, id := range a.plain {
		call, err := acting(w, a.options["as"], func(who access.Caller) (api.Call, error) {
			return w.broker.Queries.Calls.Call(w.ctx, who, id, queries.Wait{For: *cmp.Or(a.millis("wait"), new(onceward.Millis))})
		})
		if err != nil {
			return "", err
		}
		calls = append(calls, call)
	}
	return printCalls(calls), nil
}

func (w *world) message(a words) (string, error) {
	call, err := w.broker.Queries.Calls.Call(w.ctx, access.Server(), a.plain[0], queries.Wait{})
	if err != nil {
		return "", err
	}
	printed := call.Settlement.Message.String() + "\n" + string(call.Settlement.Data)
	if call.Resolution != nil {
		printed += "\nlater: " + string(call.Resolution.Data)
	}
	return strings.TrimSpace(strings.ReplaceAll(printed, ". ", ".\n")), nil
}

// revokeKey revokes the key of the caller named "auditor", after a second, so that a wait can begin first.
func (w *world) revokeKey(words) (string, error) {
	time.Sleep(time.Second) // on the fake clock
	return "revoked", w.broker.Commands.Credentials.RevokeKey(w.ctx, access.Server(), w.auditor.ID)
}

// makeKey makes that key.
func (w *world) makeKey(words) (_ string, err error) {
	w.auditor, err = w.broker.Commands.Credentials.CreateKey(w.ctx, access.Server(), api.CreateKey{Role: onceward.RoleAuditor})
	return "", err
}

func (w *world) decide(a words) (string, error) {
	decided, err := acting(w, a.options["as"], func(who access.Caller) (api.Decided, error) {
		return w.broker.Commands.Calls.AnswerApproval(w.ctx, who, a.plain[0], api.Decide{Decision: onceward.Decision(a.plain[1])})
	})
	if !decided.Applied {
		return "not applied: " + string(decided.Decision), err
	}
	return "applied: " + string(decided.Decision), err
}

// withdraw withdraws every grant.
func (w *world) withdraw(words) (string, error) {
	grants, err := w.broker.Queries.Access.Grants(w.ctx, access.Server(), "", api.Paging{})
	for _, grant := range grants.Items {
		err = cmp.Or(err, w.broker.Commands.Grants.Withdraw(w.ctx, access.Server(), grant.ID))
	}
	return fmt.Sprint(len(grants.Items), " withdrawn"), err
}

func (w *world) slot(a words) (string, error) {
	return printSlot(w.broker.Queries.Slots.Slot(w.ctx, access.Server(), a.plain[0]))
}

func slotVerb(do func(*commands.Slots, context.Context, access.Caller, string, api.SlotRequest) (api.Slot, error)) verb {
	return func(w *world, a words) (string, error) {
		request := api.SlotRequest{ExecutionID: a.plain[1], Lease: a.millis("lease"), Force: a.has("force")}
		return printSlot(do(w.broker.Commands.Slots, w.ctx, access.Server(), a.plain[0], request))
	}
}

// status sets what the status URL says of an execution: "settled" or "running". Until then it fails.
func (w *world) status(a words) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.statuses[a.plain[0]] = a.plain[1]
	return "", nil
}

// asked prints how often the status URL was asked since the last time, and the pauses between.
func (w *world) asked(words) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	printed := fmt.Sprint(len(w.askedAt), " times")
	for i := 1; i < len(w.askedAt); i++ {
		printed += " " + w.askedAt[i].Sub(w.askedAt[i-1]).String()
	}
	w.askedAt = nil
	return printed, nil
}

func printTurn(turn api.Turn, err error) (string, error) {
	if len(turn.Unconfirmed) > 0 {
		return string(turn.State) + ", unconfirmed: " + strings.Join(turn.Unconfirmed, " "), err
	}
	return string(turn.State), err
}

func printCalls(calls []api.Call) string {
	lines := make([]string, len(calls))
	for i, call := range calls {
		lines[i] = printCall(call)
	}
	return strings.Join(lines, "\n")
}

func printCall(call api.Call) string {
	printed := string(call.State)
	if call.Settlement != nil {
		printed = strings.TrimSpace(string(call.Settlement.Outcome) + " " + string(call.Settlement.Reason))
	}
	if call.Resolution != nil {
		printed += ", resolved " + string(call.Resolution.Finding)
	}
	if call.Repeat {
		printed += " (repeat)"
	}
	return printed
}

func printSlot(slot api.Slot, err error) (string, error) {
	if slot.Owner == nil {
		return "free", err
	}
	printed := strings.Join(strings.Fields(string(slot.Owner.Kind)+" "+slot.Owner.Call+" "+slot.Owner.ExecutionID), " ")
	for i, waiter := range slot.Waiters {
		if i == 0 {
			printed += ", then"
		}
		printed += " " + waiter.Call
	}
	return printed, err
}
