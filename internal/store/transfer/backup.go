package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/oklog/ulid/v2"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/atomicfile"
	"github.com/onceward/onceward/internal/store"
)

const (
	pageSize = 2000
	// fetchers is how many payloads are read at once, and so held in memory.
	fetchers = 8
)

// Summary says what a backup holds.
type Summary struct {
	Events, Payloads, Settings int64
	// Head is the position that the last event had in the store that was backed up.
	Head events.Position
}

// Backup writes a store to w, while nodes may be writing to it.
//
// The backup has the log as it was at the start, and every payload that those
// events point to, except what is erased before the backup reaches it. For that
// it has the request to erase. It may have a few payloads more, which no event points to.
func Backup(ctx context.Context, from store.Store, w io.Writer) (Summary, error) {
	if err := Usable(ctx, from.Settings); err != nil {
		return Summary{}, err
	}
	out, err := newEncoder(w)
	if err != nil {
		return Summary{}, err
	}
	b := backup{from: from, out: out}
	// A payload is stored no later than its event, and a setting no later than
	// what depends on it. So in this order nothing is copied without what it needs.
	for _, step := range []func(context.Context) error{b.events, b.payloads, b.erasures, b.settings} {
		if err := step(ctx); err != nil {
			return Summary{}, err
		}
	}
	return b.summary, out.end()
}

// BackupFile writes a Backup to a new file that only its owner can read. The
// file appears at path only when it is whole and on disk.
func BackupFile(ctx context.Context, from store.Store, path string) (summary Summary, err error) {
	err = atomicfile.Create(path, func(file *os.File) error {
		summary, err = Backup(ctx, from, file)
		return err
	})
	if errors.Is(err, fs.ErrExist) {
		return Summary{}, fmt.Errorf("%s already exists: choose another name, or remove it", path)
	} else if err != nil {
		return Summary{}, fmt.Errorf("cannot write %s: %w", path, err)
	}
	return summary, nil
}

type backup struct {
	from    store.Store
	out     *encoder
	summary Summary
}

func (b *backup) events(ctx context.Context) error {
	head, err := b.from.Log.Head(ctx)
	if err != nil {
		return err
	}
	for b.summary.Head < head {
		page, err := b.from.Log.ReadAll(ctx, b.summary.Head, pageSize)
		if err != nil {
			return err
		}
		if page = slices.DeleteFunc(page, func(r events.Record) bool { return r.Position > head }); len(page) == 0 {
			return fmt.Errorf("the log ends at position %d, but reached %d when the backup began: try again", b.summary.Head, head)
		}
		for i := range page {
			if err := b.out.event(&page[i]); err != nil {
				return err
			}
		}
		b.summary.Events += int64(len(page))
		b.summary.Head = page[len(page)-1].Position
	}
	return nil
}

func (b *backup) payloads(ctx context.Context) error {
	// Copying is slower than listing, and might never catch up with a busy store.
	newest, err := b.newestPayload(ctx)
	if err != nil {
		return err
	}
	for after := ulid.Zero; after.Compare(newest) < 0; {
		page, err := b.from.Payloads.List(ctx, "", after, pageSize)
		if err != nil || len(page) == 0 {
			return err
		}
		for some := range slices.Chunk(page, fetchers) {
			if err := b.copyPayloads(ctx, some); err != nil {
				return err
			}
		}
		after = page[len(page)-1].ID
	}
	return nil
}

func (b *backup) newestPayload(ctx context.Context) (newest ulid.ULID, err error) {
	for {
		page, err := b.from.Payloads.List(ctx, "", newest, pageSize)
		if len(page) > 0 {
			newest = page[len(page)-1].ID
		}
		if err != nil || len(page) < pageSize {
			return newest, err
		}
	}
}

func (b *backup) copyPayloads(ctx context.Context, listed []store.Payload) error {
	fetched := make([]*store.Payload, len(listed))
	var group errgroup.Group
	for i := range listed {
		group.Go(func() error {
			payload, err := b.from.Payloads.Get(ctx, listed[i].ID)
			if errors.Is(err, store.ErrAbsent) {
				return nil
			}
			fetched[i] = &payload
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, payload := range fetched {
		if payload == nil {
			continue
		}
		if err := b.out.payload(*payload); err != nil {
			return err
		}
		b.summary.Payloads++
	}
	return nil
}

// erasures adds the newest request of each erasure stream that has grown since the
// backup began. The restored store then finishes it, and its log accounts for the content that is gone.
func (b *backup) erasures(ctx context.Context) error {
	head, err := b.from.Log.Head(ctx)
	if err != nil {
		return err
	}
	nextVersion, requests := map[events.Stream]int64{}, map[events.Stream]events.Record{}
	for after := b.summary.Head; after < head; {
		page, err := b.from.Log.ReadAll(ctx, after, pageSize)
		if err != nil || len(page) == 0 {
			return cmp.Or(err, errors.New("the log became shorter during the backup: try again"))
		}
		for _, r := range page {
			if kind, _ := r.Stream.Split(); kind == events.Erasures && nextVersion[r.Stream] == 0 {
				nextVersion[r.Stream] = r.Version
			}
			if after = r.Position; r.Type == (*events.ErasureRequested)(nil).Type() {
				requests[r.Stream] = r
			}
		}
	}
	for _, stream := range slices.Sorted(maps.Keys(requests)) {
		b.summary.Events, b.summary.Head = b.summary.Events+1, b.summary.Head+1
		request := requests[stream]
		request.Position, request.Version = b.summary.Head, nextVersion[stream]
		if err := b.out.event(&request); err != nil {
			return err
		}
	}
	return nil
}

func (b *backup) settings(ctx context.Context) error {
	all, err := b.from.Settings.All(ctx)
	if err != nil {
		return err
	}
	delete(all, unfinished)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if err := b.out.setting(name, all[name]); err != nil {
			return err
		}
	}
	b.summary.Settings = int64(len(all))
	return nil
}
