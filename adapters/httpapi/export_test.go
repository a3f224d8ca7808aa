package httpapi

import (
	"context"
	"net/http"

	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/quota"
)

// PanicAt adds a route that panics with cause.
func (a *API) PanicAt(path, cause string) {
	stream(a, route{method: http.MethodGet, path: path}, func(*request) error { panic(cause) })
}

// PanicOutsideAt is PanicAt for code that a connection runs around a route's handler.
func (a *API) PanicOutsideAt(path, cause string) {
	a.routes.HandleFunc(path, func(http.ResponseWriter, *http.Request) { panic(cause) })
}

// FailAt adds a route that fails with err.
func (a *API) FailAt(path string, err error) {
	stream(a, route{method: http.MethodGet, path: path}, func(*request) error { return err })
}

// FillUploadQuota takes all the quota for large bodies, until release is called.
func (a *API) FillUploadQuota() (release func()) {
	if !a.uploads.TryAcquire(uploadQuota) {
		panic("quota was never given back")
	}
	return func() { a.uploads.Release(uploadQuota) }
}

// FillSendingQuota takes all the quota for sending answers, for good.
func (a *API) FillSendingQuota() {
	a.fill(quota.Medium + 1)
	a.fill(quota.Small + 1)
}

// FillBuildingQuota takes all the quota for building answers, for good.
func (a *API) FillBuildingQuota() {
	_ = a.quota.Open(1).ReserveToBuild(context.Background(), 1<<30)
}

func (a *API) fill(size int) {
	connection := a.quota.ForConnection()
	for err := error(nil); err == nil; {
		err = connection.Open(1).ReserveToSend(size)
	}
}

// FloodAt adds a route that streams until a write fails.
func (a *API) FloodAt(path string) <-chan error {
	failed := make(chan error, 1)
	stream(a, route{method: http.MethodGet, path: path}, func(r *request) (err error) {
		for out := r.startStream("text/plain"); err == nil; {
			_, err = out.Write(make([]byte, 4096))
		}
		failed <- err
		return err
	})
	return failed
}

// AnswerAt adds a route that answers with value, and signals when it has.
func (a *API) AnswerAt(path, value string) <-chan struct{} {
	answered := make(chan struct{}, 100)
	stream(a, route{method: http.MethodGet, path: path}, func(r *request) error {
		defer func() { answered <- struct{}{} }()
		return a.answer(r.share, nil, r.w, http.StatusOK, jsonType, value)
	})
	return answered
}

// StreamAround adds a route that streams one word before it calls between, and one after.
func (a *API) StreamAround(path string, between func()) {
	stream(a, route{method: http.MethodGet, path: path, action: access.Audit}, func(r *request) error {
		out := r.startStream("text/plain")
		_, _ = out.Write([]byte("before"))
		between()
		_, err := out.Write([]byte("after"))
		return err
	})
}
