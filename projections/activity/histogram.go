package activity

import (
	"math/bits"
	"time"

	"github.com/onceward/onceward"
)

const buckets = 28

// Histogram counts calls by the time from their submit to their settlement.
// Bucket i holds those under Bound(i) that no earlier one does. The bounds double from
// 1 ms, and the last, which is over the longest life of a call, takes all the rest.
type Histogram [buckets]int64

// Bound returns the latency at which a bucket ends.
func Bound(bucket int) time.Duration { return time.Millisecond << bucket }

func bucketOf(latency onceward.Millis) int {
	return min(bits.Len64(uint64(max(latency, 0))), buckets-1)
}

// Count returns the number of calls.
func (h Histogram) Count() (count int64) {
	for _, n := range h {
		count += n
	}
	return count
}

// Add returns the calls of both.
func (h Histogram) Add(other Histogram) Histogram {
	for i, n := range other {
		h[i] += n
	}
	return h
}

// Quantile estimates the latency that the share q of the calls stayed under,
// taking each bucket's calls as evenly spread. It is 0 if there are none.
func (h Histogram) Quantile(q float64) time.Duration {
	rank, from := min(q, 1)*float64(h.Count()), time.Duration(0)
	for i, n := range h {
		if n > 0 && rank <= float64(n) {
			return from + time.Duration(float64(Bound(i)-from)*rank/float64(n))
		}
		rank, from = rank-float64(n), Bound(i)
	}
	return 0
}
