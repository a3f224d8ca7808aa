package httpapi

import (
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/onceward/onceward"
)

const (
	// smallBody is the size up to which a body is read without taking quota.
	smallBody = 64 << 10
	// uploadQuota bounds the large bodies that are being read at one time.
	uploadQuota = 128 << 20
	// slowestByte is the time allowed for each byte, either way: 50 kB/s.
	slowestByte = 20 * time.Microsecond
)

var (
	errBodyTooLarge = onceward.Refuse(onceward.CodeTooLarge, "the request body is over the limit of 10 MiB")
	errUploadsFull  = onceward.Refuse(onceward.CodeUnavailable, "too many large requests are arriving at once; repeat this one")
	errBodyLate     = &failure{status: http.StatusRequestTimeout, code: onceward.CodeUnavailable, message: "the request body did not arrive whole and in time; repeat the request"}
)

// deadlineFor returns when a transfer of size bytes that starts now must be done.
func (a *API) deadlineFor(size int64) time.Time {
	return time.Now().Add(a.clientTimeout + time.Duration(size)*slowestByte)
}

// readBody reads all of a request's body, of at most limit bytes.
func (a *API) readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if op, ok := w.(*operation); ok && int64(len(op.requestBody)) <= limit {
		return op.requestBody, nil
	}
	size := r.ContentLength
	switch {
	case size > limit:
		return nil, tooLarge(limit)
	case size < 0:
		size = limit
	}
	// Once the body has been read, net/http lifts this deadline, so it does not end a long poll.
	_ = http.NewResponseController(w).SetReadDeadline(a.deadlineFor(size)) // unsupported only in tests
	metered := &meteredReader{ReadCloser: http.MaxBytesReader(w, r.Body, limit), quota: a.uploads}
	defer metered.release()
	body, err := io.ReadAll(metered)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge(limit)
	}
	if err != nil && !errors.Is(err, errUploadsFull) {
		return nil, bodyFailure(r, err)
	}
	return body, err
}

// bodyFailure words an error in reading the body of r.
func bodyFailure(r *http.Request, err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, io.ErrUnexpectedEOF) || r.Context().Err() != nil {
		return errBodyLate
	}
	return onceward.Refuse(onceward.CodeInvalid, "the request body is not framed as HTTP requires")
}

func tooLarge(limit int64) error {
	if limit == onceward.MaxBodyBytes {
		return errBodyTooLarge
	}
	return onceward.Refuse(onceward.CodeTooLarge, "the request body is over this route's limit of %d bytes", limit)
}

// meteredReader takes quota for bytes as they arrive, so that merely announcing a
// large body takes none. It gives the quota back when the body ends.
type meteredReader struct {
	io.ReadCloser
	quota       *semaphore.Weighted
	read, taken int64
}

func (m *meteredReader) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	if m.read += int64(n); m.read > smallBody {
		if !m.quota.TryAcquire(int64(n)) {
			return 0, errUploadsFull
		}
		m.taken += int64(n)
	}
	if err != nil {
		m.release()
	}
	return n, err
}

func (m *meteredReader) release() {
	m.quota.Release(m.taken)
	m.taken = 0
}
