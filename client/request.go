package client

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/sleep"
)

// request is one operation.
type request struct {
	method string
	path   string // escaped; see at
	query  url.Values
	body   any
	// file, unless nil, is sent in place of body, and always as plain HTTP.
	file *fileBody
	// wait is how long the server may hold the request.
	wait time.Duration
	// once marks a request that must not be repeated after a lost reply.
	once bool
	// lowVolume marks a stream that sends so little that it can share the multiplexed connection.
	lowVolume bool
	// onUnanswered, if set, is called after each failed attempt that the server may have carried out.
	onUnanswered func()
}

func get(path string, query url.Values) request {
	return request{method: http.MethodGet, path: path, query: query}
}

func post(path string, body any) request {
	return request{method: http.MethodPost, path: path, body: body}
}

func remove(path string) request { return request{method: http.MethodDelete, path: path} }

func (r request) waiting(d time.Duration) request { r.wait = max(d, 0); return r }

func (r request) while(state onceward.State) request {
	r.query = where("while", string(state))
	return r
}

func (r request) unrepeatable() request { r.once = true; return r }

// at returns prefix and suffix with id between them, as one segment of a path.
func at(prefix, id, suffix string) string {
	if id == "." || id == ".." { // left alone, they would name another route
		return prefix + "%2E" + id[1:] + suffix
	}
	return prefix + url.PathEscape(id) + suffix
}

// where builds a query from names and values in turn, leaving out empty values.
func where(pairs ...string) url.Values {
	query := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return query
}

func (r request) target() string {
	target, separator := r.path, "?"
	if len(r.query) > 0 {
		target, separator = target+"?"+r.query.Encode(), "&"
	}
	if r.wait > 0 {
		target += separator + "waitMs=" + strconv.FormatInt(r.wait.Milliseconds(), 10)
	}
	return target
}

func (r request) encode() ([]byte, error) {
	if r.body == nil {
		return nil, nil
	}
	body, err := api.Marshal(r.body)
	if err != nil {
		return nil, onceward.Refuse(onceward.CodeInvalid, "the request cannot be written as JSON: %v", err)
	}
	if len(body) > onceward.MaxBodyBytes {
		// A server that refuses mid-upload may reset the connection, which would read as a lost reply.
		return nil, refusedUnsent(http.StatusRequestEntityTooLarge, onceward.Refuse(onceward.CodeTooLarge, "the request body is over the limit of 10 MiB"))
	}
	return body, nil
}

// send carries out r, repeating it while that is safe, and decodes its answer.
func send[T any](ctx context.Context, l *link, r request) (T, error) {
	var answer T
	body, err := r.encode()
	if err != nil {
		return answer, err
	}
	reply, err := l.persist(ctx, r, body)
	if err != nil {
		return answer, err
	}
	if err := api.UnmarshalShared(reply, &answer, api.Verbatim); err != nil {
		return answer, fmt.Errorf("%s did not answer as an Onceward server does; check the address: %w", l.server, err)
	}
	return answer, nil
}

// do is send for a request whose answer says nothing more than its status.
func do(ctx context.Context, l *link, r request) error {
	_, err := send[struct{}](ctx, l, r)
	return err
}

// pages yields every item of a paged list. An error is the last thing that it yields.
func pages[T any](ctx context.Context, l *link, path string, filter url.Values) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		query := url.Values{}
		maps.Copy(query, filter)
		for {
			page, err := send[api.Page[T]](ctx, l, get(path, query))
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if page.NextCursor == "" {
				return
			}
			query.Set("cursor", page.NextCursor)
			query.Set("limit", "1000") // the first page was small, since many callers want no more
		}
	}
}

// Collect gathers a list into a slice, stopping at the first error.
func Collect[T any](list iter.Seq2[T, error]) ([]T, error) {
	items := []T{}
	for item, err := range list {
		if err != nil {
			return items, err
		}
		items = append(items, item)
	}
	return items, nil
}

// persist attempts r until it succeeds, fails for good, or has failed for l.retryFor.
func (l *link) persist(ctx context.Context, r request, body []byte) ([]byte, error) {
	var pauses *backoff.ExponentialBackOff
	var giveUp time.Time
	for {
		began := time.Now()
		reply, err := l.attempt(ctx, r, body)
		if r.onUnanswered != nil && mayHaveSucceeded(err) {
			r.onUnanswered()
		}
		repeatable := Temporary(err) && (!r.once || StatusOf(err) == http.StatusTooManyRequests)
		if !repeatable || ctx.Err() != nil {
			return reply, err
		}
		// A proxy ends a long wait at its idle timeout. That is no outage, so the rest of the wait starts afresh.
		if waited := time.Since(began); r.wait > longPoll && waited > longPoll {
			r, pauses = r.waiting(r.wait-waited), nil
		}
		if pauses == nil {
			pauses, giveUp = newPauses(), time.Now().Add(l.retryFor)
		}
		pause := RetryAfterOf(err) + pauses.NextBackOff()
		if time.Until(giveUp) < pause {
			return nil, err
		}
		if !sleep.For(ctx, pause) {
			return nil, fmt.Errorf("%w, while repeating a request that failed: %s", ctx.Err(), err.Error())
		}
	}
}

func newPauses() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: 25 * time.Millisecond, MaxInterval: 2 * time.Second, Multiplier: 2, RandomizationFactor: 0.5,
	}
}
