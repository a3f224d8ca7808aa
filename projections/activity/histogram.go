package activity

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/onceward/onceward"
)

// ratio is the step between buckets. A latency is within 2.5% of the middle of its own, which is then rounded to the millisecond.
const ratio = 1.05

// Histogram counts calls, by bucket, by the time from their submit to their settlement. The nil Histogram has none.
type Histogram map[int]int64

// HistogramOf returns the histogram of some latencies.
func HistogramOf(latencies ...onceward.Millis) Histogram {
	h := Histogram{}
	for _, latency := range latencies {
		bucket := -1
		if latency > 0 {
			bucket = int(math.Round(math.Log(float64(latency)) / math.Log(ratio)))
		}
		h[bucket]++
	}
	return h
}

// Count returns the number of calls.
func (h Histogram) Count() (count int64) {
	for _, n := range h {
		count += n
	}
	return count
}

// Add adds the calls of other to h, as append does, and returns it.
func (h Histogram) Add(other Histogram) Histogram {
	if h == nil {
		h = Histogram{}
	}
	for bucket, n := range other {
		h[bucket] += n
	}
	return h
}

// Quantile returns, within 5%, the least latency that the share q of the calls did not pass. It is 0 if there are none.
func (h Histogram) Quantile(q float64) time.Duration {
	rank := int64(math.Ceil(min(q, 1) * float64(h.Count())))
	for _, bucket := range slices.Sorted(maps.Keys(h)) {
		if rank -= h[bucket]; rank > 0 {
			continue
		}
		if bucket < 0 {
			break
		}
		return time.Duration(math.Round(math.Pow(ratio, float64(bucket)))) * time.Millisecond
	}
	return 0
}
