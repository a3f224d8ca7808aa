package transfer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// unfinished names the setting that holds a backup's checksum while it is being
// restored. It is empty afterwards.
const unfinished = "restore.unfinished"

var (
	// ErrNotEmpty marks a store that a restore would have to overwrite.
	ErrNotEmpty = errors.New("the store is not empty: restore into a new folder or database")
	// ErrRenumbered marks a restore after which events would have other positions.
	ErrRenumbered = errors.New("a log cannot move to or from EventStoreDB, because its events refer to each other by position and those would change: " +
		"use EventStoreDB's own backups, and then `onceward restore --in-place`")
	// ErrUnfinished marks a store that holds only part of a backup.
	ErrUnfinished = errors.New("a restore into this store has not finished: run it again with the same backup")
)

// Usable fails with ErrUnfinished if a restore has begun and not finished. A
// server must ask before it serves.
func Usable(ctx context.Context, settings store.Settings) error {
	all, err := settings.All(ctx)
	if len(all[unfinished]) > 0 {
		return ErrUnfinished
	}
	return err
}

// Check reads a whole backup, and says what it holds or why it cannot be restored.
func Check(ctx context.Context, r io.Reader) (Summary, error) {
	summary, _, err := check(ctx, r)
	return summary, err
}

func check(ctx context.Context, r io.Reader) (s Summary, checksum []byte, err error) {
	checksum, err = decode(r, visitor{
		event:   func(r events.Record) error { s.Events, s.Head = s.Events+1, r.Position; return ctx.Err() },
		payload: func(store.Payload) error { s.Payloads++; return ctx.Err() },
		setting: func(string, []byte) error { s.Settings++; return ctx.Err() },
	})
	return s, checksum, err
}

// Restore loads a backup into an empty store, with the same positions, ids and
// bytes. Only gapless positions can be kept: others fail with ErrRenumbered. It
// checks the whole backup before it writes anything.
//
// It then calls settle, unless that is nil, for whatever else must be done before
// a server may start. The store is not Usable until settle has succeeded. A restore
// that fails or is killed can be run again, so settle must be safe to repeat.
func Restore(ctx context.Context, backup io.ReadSeeker, into store.Store, settle func(context.Context) error) (Summary, error) {
	summary, checksum, err := check(ctx, backup)
	if err != nil {
		return Summary{}, err
	}
	if into.Sparse || int64(summary.Head) != summary.Events {
		return Summary{}, ErrRenumbered
	}
	if _, err := backup.Seek(0, io.SeekStart); err != nil {
		return Summary{}, fmt.Errorf("a backup is read twice, so it must be a file: %w", err)
	}
	if err := begin(ctx, into, checksum); err != nil {
		return Summary{}, err
	}
	if err := load(ctx, backup, into, checksum); err != nil {
		return Summary{}, err
	}
	if settle != nil {
		if err := settle(ctx); err != nil {
			return Summary{}, err
		}
	}
	return summary, into.Settings.Replace(ctx, unfinished, nil)
}

// begin marks a store as being restored, if it is empty or holds part of the same backup.
func begin(ctx context.Context, into store.Store, checksum []byte) error {
	settings, err := into.Settings.All(ctx)
	if err != nil || bytes.Equal(settings[unfinished], checksum) {
		return err
	}
	head, err := into.Log.Head(ctx)
	if err != nil {
		return err
	}
	payloads, err := into.Payloads.List(ctx, "", ulid.Zero, 1)
	if err != nil {
		return err
	}
	if head > 0 || len(payloads) > 0 || len(settings[unfinished]) > 0 {
		return ErrNotEmpty
	}
	return into.Settings.Replace(ctx, unfinished, checksum)
}

func load(ctx context.Context, backup io.Reader, into store.Store, checksum []byte) error {
	log, payloads := newLogLoader(into.Log), &payloadLoader{into: into.Payloads}
	read, err := decode(backup, visitor{
		event:   func(r events.Record) error { return log.add(ctx, r) },
		payload: func(p store.Payload) error { return payloads.add(ctx, p) },
		setting: func(name string, value []byte) error { return into.Settings.Replace(ctx, name, value) },
	})
	if err != nil {
		return err
	}
	if !bytes.Equal(read, checksum) {
		return errors.New("the backup changed while it was being restored: start again with an empty store")
	}
	if err := log.flush(ctx); err != nil {
		return err
	}
	return payloads.flush(ctx)
}
