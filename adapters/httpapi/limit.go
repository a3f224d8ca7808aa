package httpapi

import (
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"github.com/onceward/onceward"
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

// take spends one of key's requests, or refuses.
func (l *limiter) take(key string) error {
	if l.burst <= 0 {
		return nil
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
	if wait := taken.DelayFrom(now); wait > 0 {
		taken.CancelAt(now)
		return &failure{status: http.StatusTooManyRequests, code: onceward.CodeRateLimited, message: l.message, retryAfter: wait}
	}
	return nil
}
