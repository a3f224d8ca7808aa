package client

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/onceward/onceward/internal/frames"
)

const (
	// attemptTimeout is how long one attempt may take, beyond its wait and the time to send its body.
	attemptTimeout = 30 * time.Second
	// slowestUpload is the time allowed for each byte of a body: 50 kB/s.
	slowestUpload = 20 * time.Microsecond
	maxErrorBytes = 64 << 10
)

// attempt sends r once and returns the whole body of a successful answer.
func (l *link) attempt(ctx context.Context, r request, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, r.wait+attemptTimeout+time.Duration(int64(len(body))+r.file.size())*slowestUpload)
	defer cancel()
	if e, err := l.multiplexed(ctx, r, body, false); err == nil {
		return e.bytes(), nil
	} else if !errors.Is(err, errUnsent) {
		return nil, err
	}
	reply, err := l.plain(ctx, r, body)
	if err != nil {
		return nil, err
	}
	defer reply.Close()
	return io.ReadAll(reply)
}

// stream sends r once, and returns the body of a successful answer for the
// caller to read and close. Only ctx bounds it.
func (l *link) stream(ctx context.Context, r request) (io.ReadCloser, error) {
	body, err := r.encode()
	if err != nil {
		return nil, err
	}
	if r.lowVolume {
		if e, err := l.multiplexed(ctx, r, body, true); err == nil {
			return e, nil
		} else if !errors.Is(err, errUnsent) {
			return nil, err
		}
	}
	return l.plain(ctx, r, body)
}

func (l *link) multiplexed(ctx context.Context, r request, body []byte, live bool) (*exchange, error) {
	if l.dialer == nil || r.file != nil || len(body) > frames.MaxBody || ctx.Err() != nil {
		return nil, errUnsent
	}
	line := r.method + " " + r.target()
	if traceparent := traceparentOf(ctx); traceparent != "" {
		line += " " + traceparent
	}
	if len(line) > frames.MaxLine || strings.Contains(line, "\n") {
		return nil, errUnsent
	}
	conn, err := l.dialer.connection(ctx)
	if err != nil {
		return nil, err
	}
	return conn.start(ctx, line, body, live)
}

func (l *link) plain(ctx context.Context, r request, body []byte) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, l.server+r.target(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if l.credential != "" {
		req.Header.Set("Authorization", "Bearer "+l.credential)
	}
	if r.file != nil {
		r.file.attachTo(req)
	} else if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if traceparent := traceparentOf(ctx); traceparent != "" {
		req.Header.Set("Traceparent", traceparent)
	}
	res, err := l.http.Do(req)
	if unreadable, ok := errors.AsType[*Error](err); ok {
		return nil, unreadable // without the URL
	} else if err != nil {
		return nil, err
	}
	if res.StatusCode/100 != 2 {
		defer res.Body.Close()
		problem, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBytes))      // the status stands without it
		seconds, _ := strconv.ParseUint(res.Header.Get("Retry-After"), 10, 16) // likewise
		return nil, errorOf(res.StatusCode, seconds, problem)
	}
	return res.Body, nil
}
