package httpapi

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/commands"
)

// failure is an error as it is answered.
type failure struct {
	status     int
	code       onceward.Code
	message    string
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.message }

// statuses answers each code. One that is not listed is a conflict with how things stand.
var statuses = map[onceward.Code]int{
	onceward.CodeInvalid:         http.StatusBadRequest,
	onceward.CodeTooLarge:        http.StatusRequestEntityTooLarge,
	onceward.CodeUnauthenticated: http.StatusUnauthorized,
	onceward.CodeForbidden:       http.StatusForbidden,
	onceward.CodeNotApproved:     http.StatusForbidden,
	onceward.CodeNotFound:        http.StatusNotFound,
	onceward.CodeNotWaiting:      http.StatusNotFound,
	onceward.CodeLeaseLost:       http.StatusGone,
	onceward.CodeRateLimited:     http.StatusTooManyRequests,
	onceward.CodeUnavailable:     http.StatusServiceUnavailable,
	onceward.CodeInternal:        http.StatusInternalServerError,
}

func failureOf(err error) failure {
	var f failure
	if known, ok := errors.AsType[*failure](err); ok {
		f = *known
	} else {
		refusal := commands.RefusalOf(err)
		f.code, f.message = refusal.Code, refusal.Message
	}
	if f.status == 0 {
		f.status = statuses[f.code]
	}
	if f.status == 0 {
		f.status = http.StatusConflict
	}
	if f.status == http.StatusServiceUnavailable || f.status == http.StatusTooManyRequests {
		f.retryAfter = max(f.retryAfter, time.Second)
	}
	return f
}

// fail answers with err, in the shape of the route's protocol.
func (a *API) fail(w http.ResponseWriter, rt *route, err error) {
	f := failureOf(err)
	entry := a.log.Debug()
	if f.code == onceward.CodeInternal {
		entry = a.log.Error().Err(err)
	}
	// The route's pattern and not the request's path or body: those hold what callers chose.
	entry.Str("method", rt.method).Str("route", rt.path).Int("status", f.status).Str("code", string(f.code)).Msg("request failed")

	var retryAt onceward.Instant
	if f.retryAfter > 0 {
		retryAt = onceward.InstantOf(time.Now().Add(f.retryAfter))
		w.Header().Set("Retry-After", strconv.Itoa(int((f.retryAfter+time.Second-1)/time.Second)))
	}
	if f.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if rt.ofDeviceProtocol() {
		_ = a.answer(nil, nil, w, f.status, jsonType, api.DeviceError{Error: f.message, Code: f.code, RetryAfter: retryAt}) // it always encodes
		return
	}
	_ = a.answer(nil, nil, w, f.status, problemType, api.Problem{Title: http.StatusText(f.status), Status: f.status, Detail: f.message, Code: f.code}) // likewise
}

// StatusOf returns the HTTP status that answers err.
func StatusOf(err error) int { return failureOf(err).status }
