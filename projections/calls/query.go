package calls

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"
	"sort"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/projections"
)

// query finds calls by their bitmaps.
type query struct {
	// A call must have one term of each group, and none of without.
	groups       [][]term
	without      []term
	id           string
	since, until int64
	// It finds up to limit calls, going up or down from the number from. Zero is the end that it starts at.
	rising bool
	from   int64
	limit  int
}

// span is the call numbers from low up to, and without, high.
type span struct{ low, high int64 }

func newQuery(who access.Caller, s Selection) query {
	q := query{id: s.ID, since: s.Since.UnixMilli(), until: math.MaxInt64}
	if !s.Until.IsZero() {
		q.until = s.Until.UnixMilli()
	}
	if s.Devices != nil {
		var anyDevice []term
		for _, id := range s.Devices {
			anyDevice = append(anyDevice, term{"device", id})
		}
		q.groups, s.Device = append(q.groups, anyDevice), ""
	}
	for _, t := range []term{
		{"turn", s.Turn}, {"chat", s.Chat}, unconfirmed.when(s.Unconfirmed), {"owner", who.Owner()}, {"device", s.Device}, {"user", who.User}, {"user", s.User},
		{"slot", s.Slot}, {"reason", string(s.Reason)}, {"tool", s.Tool}, {"result", string(s.Result)}, {"outcome", string(s.Outcome)}, {"state", string(s.State)},
	} {
		if t.value != "" {
			q.groups = append(q.groups, []term{t})
		}
	}
	return q
}

// run returns the calls in the query's direction.
func (q query) run(ctx context.Context, tx *projections.Tx) (found []*row, err error) {
	left, inTime, err := q.bounds(ctx, tx)
	for err == nil && len(found) < q.limit {
		var numbers []any
		if numbers, err = q.matches(ctx, tx, left, inTime, q.limit-len(found)); err != nil || len(numbers) == 0 {
			break
		}
		left = q.beyond(left, numbers[len(numbers)-1].(int64))
		err = tx.Get(ctx, callsTable(), "number", numbers, func(rows *sql.Rows) error {
			r, err := scanRow(rows)
			if q.since <= r.submitted && r.submitted < q.until {
				found = append(found, r)
			}
			return err
		})
	}
	slices.SortFunc(found, func(a, b *row) int { return cmp.Compare(a.number, b.number) })
	if !q.rising {
		slices.Reverse(found)
	}
	return found, err
}

// beyond returns what is left of s once the query has passed a number.
func (q query) beyond(s span, number int64) span {
	if q.rising {
		return span{max(s.low, min(number, s.high)+1), s.high}
	}
	return span{s.low, min(s.high, number)}
}

// bounds returns the numbers to search. From inTime on, only a backdated call can be early enough.
func (q query) bounds(ctx context.Context, tx *projections.Tx) (all span, inTime int64, err error) {
	last, _, err := newest(ctx, tx)
	all, inTime = span{1, last + 1}, last+1
	if q.since > 0 && err == nil {
		all.low, err = firstAt(ctx, tx, q.since, last)
	}
	if q.until < math.MaxInt64 && err == nil {
		inTime, err = firstAt(ctx, tx, q.until+clockSlack, last)
	}
	if q.id != "" && err == nil {
		var only span
		err = tx.Get(ctx, callsTable(), "id", []any{q.id}, func(rows *sql.Rows) error {
			r, err := scanRow(rows)
			only = span{r.number, r.number + 1}
			return err
		})
		all = only
	}
	if q.from != 0 {
		all = q.beyond(all, q.from)
	}
	return all, inTime, err
}

// firstAt returns the number of the first call that was submitted at a time or later, or last+1.
func firstAt(ctx context.Context, tx *projections.Tx, at, last int64) (number int64, err error) {
	place := sort.Search(int(last), func(i int) bool {
		var latest int64
		err = cmp.Or(err, tx.QueryRowContext(ctx, `SELECT latest FROM `+tx.Table(callsTable())+` WHERE number = $1`, i+1).Scan(&latest))
		return latest >= at
	})
	return int64(place) + 1, err
}

// matches returns, in the query's direction, up to limit numbers within a span of calls that have the terms.
func (q query) matches(ctx context.Context, tx *projections.Tx, within span, inTime int64, limit int) (numbers []any, err error) {
	var blocks []int64
	for block := within.low / blockSize; within.low < within.high && block <= (within.high-1)/blockSize; block++ {
		blocks = append(blocks, block)
	}
	if !q.rising {
		slices.Reverse(blocks)
	}
	// Most pages are in the first block. The rarer the calls, the more blocks are read at once.
	for width := 1; len(blocks) > 0; width = min(width*32, 1024) {
		some := blocks[:min(width, len(blocks))]
		blocks = blocks[len(some):]
		matching, err := q.intersect(ctx, tx, some, within, inTime)
		if err != nil {
			return nil, err
		}
		for _, block := range some {
			if matching[block] == nil {
				continue
			}
			each := matching[block].ReverseIterator()
			if q.rising {
				each = matching[block].Iterator()
			}
			for each.HasNext() {
				if numbers = append(numbers, block*blockSize+int64(each.Next())); len(numbers) == limit {
					return numbers, nil
				}
			}
		}
	}
	return numbers, nil
}

// intersect returns the calls that have the terms, for those of the blocks that have any.
func (q query) intersect(ctx context.Context, tx *projections.Tx, blocks []int64, within span, inTime int64) (map[int64]*roaring.Bitmap, error) {
	matching := map[int64]*roaring.Bitmap{}
	for _, block := range blocks {
		matching[block] = within.in(block)
	}
	if inTime < within.high {
		if err := narrow(ctx, tx, matching, []term{backdated}, span{1, inTime}); err != nil {
			return nil, err
		}
	}
	for _, group := range q.groups {
		if err := narrow(ctx, tx, matching, group, span{}); err != nil {
			return nil, err
		}
	}
	return matching, q.exclude(ctx, tx, matching)
}

// narrow keeps the calls that have one of the terms, or are within a span.
func narrow(ctx context.Context, tx *projections.Tx, matching map[int64]*roaring.Bitmap, terms []term, or span) error {
	var keys []any
	for block := range matching {
		for _, t := range terms {
			keys = append(keys, t.key(block))
		}
	}
	bitmaps, err := loadBitmaps(ctx, tx, keys)
	for block, calls := range matching {
		kept := or.in(block)
		for _, t := range terms {
			if having := bitmaps[t.key(block)]; having != nil {
				kept.Or(having)
			}
		}
		if calls.And(kept); calls.IsEmpty() {
			delete(matching, block)
		}
	}
	return err
}

// in returns the part of the span that lies in a block.
func (s span) in(block int64) *roaring.Bitmap {
	offset := func(number int64) uint64 { return uint64(min(max(number-block*blockSize, 0), blockSize)) }
	calls := roaring.New()
	calls.AddRange(offset(s.low), offset(s.high))
	return calls
}
