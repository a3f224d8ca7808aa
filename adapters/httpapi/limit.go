package httpapi

import (
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"github.com/onceward/onceward"
)

// Wrong pairing codes a minute: from one address, and from all together.
const (
	guessesFromOne = 10
	guessesFromAll = 100
)

// maxBuckets bounds a limiter's memory. The bucket that is dropped is the one
// longest unused, which has most likely filled up again anyway.
const maxBuckets = 100_000

// limiter allows each key a burst of requests, which refills in a minute.
type limiter struct {
	burst   int // 0 allows everything
	message string

	mu      sync.Mutex
	buckets *simplelru.LRU[string, *rate.Limiter]
}

func newLimiter(burst int, message string) *limiter {
	buckets, _ := simplelru.NewLRU[string, *rate.Limiter](maxBuckets, nil) // it fails only on a size under 1
	return &limiter{burst: burst, message: message, buckets: buckets}
}

// take spends one of key's requests, or refuses. Calling refund gives it back.
func (l *limiter) take(key string) (refund func(), err error) {
	if l.burst <= 0 {
		return func() {}, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket, ok := l.buckets.Get(key)
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(l.burst)/60, l.burst)
		l.buckets.Add(key, bucket)
	}
	now := time.Now()
	taken := bucket.ReserveN(now, 1)
	refund = func() { taken.CancelAt(now) }
	if wait := taken.DelayFrom(now); wait > 0 {
		refund()
		return nil, &failure{status: http.StatusTooManyRequests, code: onceward.CodeRateLimited, message: l.message, retryAfter: wait}
	}
	return refund, nil
}

// guess runs try unless too many guesses have failed. It pays first, so that
// guesses made all at once count too.
func (a *API) guess(r *http.Request, try func() error) error {
	refundOne, err := a.guessesByAddress.take(networkOf(r.RemoteAddr))
	if err != nil {
		return err
	}
	refundAll, err := a.guesses.take("")
	if err != nil {
		refundOne()
		return err
	}
	if err = try(); err == nil || failureOf(err).status >= http.StatusInternalServerError {
		refundOne()
		refundAll()
	}
	return err
}

// networkOf returns an IPv4 address, or the /64 of an IPv6 one, since one host can use all of that.
func networkOf(remote string) string {
	parsed, _ := netip.ParseAddrPort(remote) // whatever is not IP shares one key
	address := parsed.Addr().Unmap()
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
