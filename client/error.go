package client

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// Error is an answer that is not a success. Any other error of a request means
// that no answer arrived, so the server may or may not have carried it out.
type Error struct {
	Status int
	// RetryAfter is how long the server asked the client to wait, or 0.
	RetryAfter time.Duration
	// Refusal has no Code if the answer came from something else, such as a proxy.
	Refusal onceward.Refusal
}

func (e *Error) Error() string { return e.Refusal.Message }

// Unwrap returns the refusal, for [onceward.CodeOf].
func (e *Error) Unwrap() error { return &e.Refusal }

// StatusOf returns the HTTP status of the answer in err's chain, or 0 if there is none.
func StatusOf(err error) int {
	if answer, ok := errors.AsType[*Error](err); ok {
		return answer.Status
	}
	return 0
}

// RetryAfterOf returns how long the answer in err's chain asked the client to wait, or 0.
func RetryAfterOf(err error) time.Duration {
	if answer, ok := errors.AsType[*Error](err); ok {
		return answer.RetryAfter
	}
	return 0
}

// Temporary reports whether the request that failed with err may succeed later:
// no answer arrived, or the answer says that the server is busy or away.
func Temporary(err error) bool {
	if errors.Is(err, ErrOutcomeUnknown) {
		return false
	}
	if status := StatusOf(err); status != 0 {
		return temporaryStatus(status)
	}
	return err != nil && onceward.CodeOf(err) == ""
}

// mayHaveSucceeded reports whether the server may have carried out a request that failed with err.
func mayHaveSucceeded(err error) bool {
	status := StatusOf(err)
	return err != nil && failureToConnect(err) == nil && (status == 0 || status >= http.StatusInternalServerError)
}

// failureToConnect returns the part of err that says that no socket was opened, or nil.
func failureToConnect(err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		return network
	}
	return nil
}

func temporaryStatus(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	default:
		return false
	}
}

// errorOf reads a failure in the shape of either protocol.
func errorOf(status int, retryAfterSeconds uint64, body []byte) *Error {
	var problem struct {
		Code   onceward.Code `json:"code"`
		Detail string        `json:"detail"`
		Error  string        `json:"error"`
	}
	_ = api.Unmarshal(body, &problem) // a proxy's page is not JSON; its status says enough
	advice := "check its address"
	if status == http.StatusRequestEntityTooLarge {
		advice = "send less, or raise the body limit of the proxy in front of it"
	}
	message := cmp.Or(problem.Detail, problem.Error, fmt.Sprintf("the server answered %d %s; %s", status, http.StatusText(status), advice))
	return &Error{
		Status:     status,
		RetryAfter: time.Duration(retryAfterSeconds) * time.Second,
		Refusal:    onceward.Refusal{Code: problem.Code, Message: message},
	}
}
