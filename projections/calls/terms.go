package calls

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/projections"
)

// blockSize is how many consecutive calls share their bitmaps.
const blockSize = 1 << 15

// term is a field that calls are filtered by, with a value. One without a value is not indexed.
type term struct{ field, value string }

// clockSlack is how far a call's time of submit usually falls behind that of an earlier call, as between two nodes.
const clockSlack = int64(onceward.Second)

// The terms that a call either has or lacks. One that is backdated was submitted after the clock went back.
var (
	unconfirmed = term{"unconfirmed", "true"}
	backdated   = term{"backdated", "true"}
)

const termsOfRow = 13

func (r *row) terms() [termsOfRow]term {
	turn, _ := onceward.SplitCallID(r.id)
	return [...]term{
		{"user", r.user}, {"device", r.device}, {"owner", r.owner}, {"turn", turn}, {"tool", r.tool}, {"state", r.state}, {"outcome", r.outcome},
		{"chat", r.chat}, {"slot", r.slot}, {"reason", r.reason}, {"result", r.result},
		unconfirmed.when(r.running != 0), backdated.when(r.submitted < r.latest-clockSlack),
	}
}

func (t term) when(has bool) term {
	if !has {
		t.value = ""
	}
	return t
}

// key names the bitmap of a term in a block. The block comes first, so that new keys stay together.
func (t term) key(block int64) string { return fmt.Sprintf("%06x %s=%s", block, t.field, t.value) }

func termsTable() projections.Table {
	return projections.Table{Name: "terms", Columns: []projections.Column{{Name: "term", Type: projections.Text}, {Name: "calls", Type: projections.Bytes}}}
}

// loadBitmaps returns those of the bitmaps that have calls.
func loadBitmaps(ctx context.Context, tx *projections.Tx, keys []any) (map[string]*roaring.Bitmap, error) {
	loaded := map[string]*roaring.Bitmap{}
	return loaded, tx.Get(ctx, termsTable(), "term", keys, func(rows *sql.Rows) error {
		var (
			key    string
			stored []byte
		)
		if err := rows.Scan(&key, &stored); err != nil {
			return err
		}
		loaded[key] = roaring.New()
		_, err := loaded[key].FromUnsafeBytes(stored)
		return err
	})
}

// edits are a batch's changes to the bitmaps.
type edits map[termInBlock]*edit

type termInBlock struct {
	term
	block int64
}

type edit struct{ added, removed []uint32 }

// move files a call under the terms of after instead of those of before, which is nil for a new call.
func (e edits) move(before, after *row) {
	var old [termsOfRow]term
	if before != nil {
		old = before.terms()
	}
	block, offset := after.number/blockSize, uint32(after.number%blockSize)
	for i, t := range after.terms() {
		if t.value == old[i].value {
			continue
		}
		if old[i].value != "" {
			of := e.of(old[i], block)
			of.removed = append(of.removed, offset)
		}
		if t.value != "" {
			of := e.of(t, block)
			of.added = append(of.added, offset)
		}
	}
}

func (e edits) of(t term, block int64) *edit {
	found := e[termInBlock{t, block}]
	if found == nil {
		found = &edit{}
		e[termInBlock{t, block}] = found
	}
	return found
}

func (e edits) save(ctx context.Context, tx *projections.Tx) error {
	byKey := make(map[string]*edit, len(e))
	for t, change := range e {
		byKey[t.key(t.block)] = change
	}
	keys := projections.Keys(byKey)
	bitmaps, err := loadBitmaps(ctx, tx, keys)
	if err != nil {
		return err
	}
	var values, emptied []any
	for _, key := range keys {
		bitmap, change := bitmaps[key.(string)], byKey[key.(string)]
		if bitmap == nil {
			bitmap = roaring.New()
		}
		bitmap.AddMany(change.added)
		for _, offset := range change.removed {
			bitmap.Remove(offset)
		}
		if bitmap.IsEmpty() {
			emptied = append(emptied, key)
			continue
		}
		stored, err := bitmap.ToBytes()
		if err != nil {
			return err
		}
		values = append(values, key, stored)
	}
	if err := tx.Delete(ctx, termsTable(), emptied); err != nil {
		return err
	}
	return tx.Put(ctx, termsTable(), values)
}
