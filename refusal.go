package onceward

import (
	"errors"
	"fmt"
)

// Code is the stable name of a kind of refusal. Programs match on it.
type Code string

// The codes of refusals.
const (
	CodeInvalid         Code = "invalid"         // the request is malformed
	CodeTooLarge        Code = "too_large"       // it is past a limit of size
	CodeUnauthenticated Code = "unauthenticated" // no credential, or not one for this device
	CodeForbidden       Code = "forbidden"       // the credential may not do this
	CodeNotFound        Code = "not_found"       // absent, or someone else's
	CodeMismatch        Code = "mismatch"        // the id is in use with other contents
	CodeLimitReached    Code = "limit_reached"   // a turn has too many calls
	CodeRateLimited     Code = "rate_limited"    // too many requests; try again later
	CodeTurnClosed      Code = "turn_closed"     // the turn was stopped or has ended
	CodeNotGated        Code = "not_gated"       // the call never needed approval
	CodeOutOfDate       Code = "out_of_date"     // the call now asks another question than the one answered
	CodeNotApproved     Code = "not_approved"    // the call is undecided or was declined
	CodeNotWaiting      Code = "not_waiting"     // the call is not on offer
	CodeWrongRunner     Code = "wrong_runner"    // the call is the device's, or was handed over
	CodeLeaseLost       Code = "lease_lost"      // the runner must stop
	CodeDeviceTaken     Code = "device_taken"    // the device id is revoked or another user's
	CodeSlotTaken       Code = "slot_taken"      // the slot is not free
	CodeNotOwner        Code = "not_owner"       // the slot is not held as the request says
	CodeUnavailable     Code = "unavailable"     // the store is out of reach; repeat the request
	CodeInternal        Code = "internal"        // a fault in the server
)

// Refusal is an error that says why a request was not carried out. Its message
// is safe to show: it never holds arguments, results or credentials.
type Refusal struct {
	Code    Code
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a *Refusal whose message is formatted as by fmt.Sprintf.
func Refuse(code Code, format string, args ...any) error {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the code of the refusal in err's chain, or "" if there is none.
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Code
	}
	return ""
}
