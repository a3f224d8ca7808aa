package store

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// probeSetting is the setting that probes write. It is empty between them.
	probeSetting = "probe"
	// probeBytes is enough that a store needs new space for it, as it does for an append.
	probeBytes = 64 << 10
	// probeEvery bounds the writes that callers of Writable can cause.
	probeEvery = time.Second
)

// Prober is a Log that is kept in another database than the settings.
type Prober interface {
	// Probe writes data to that database, where no reader of the log sees it.
	Probe(ctx context.Context, data []byte) error
}

// WriteMonitor is a Log that can tell whether its store takes writes.
//
// It cannot go by appends alone. Say that the disk fills, an append fails, and the
// load balancer stops sending requests. No later append would show that there is
// space again. So it makes writes of its own.
type WriteMonitor struct {
	Log
	settings Settings

	// suspect is set if a write was refused, and no probe has succeeded since.
	suspect atomic.Bool

	// lock is full while a caller of Writable uses the fields below.
	lock      chan struct{}
	verdict   error
	decidedAt time.Time
}

// NewWriteMonitor returns a monitor of s. Use it in place of s.Log.
func NewWriteMonitor(s Store) *WriteMonitor {
	return &WriteMonitor{Log: s.Log, settings: s.Settings, lock: make(chan struct{}, 1)}
}

// Append appends to the log, and notes a refusal.
func (m *WriteMonitor) Append(ctx context.Context, batch []Append) []Appended {
	answers := m.Log.Append(ctx, batch)
	if slices.ContainsFunc(answers, func(a Appended) bool { return a.Err != nil && !errors.Is(a.Err, ErrConflict) }) {
		m.suspect.Store(true)
	}
	return answers
}

// Writable returns nil if the store takes writes. Its answer is up to a second old.
func (m *WriteMonitor) Writable(ctx context.Context) error {
	select {
	case m.lock <- struct{}{}:
		defer func() { <-m.lock }()
	case <-ctx.Done():
		return errors.Join(ErrUnavailable, ctx.Err())
	}
	if time.Since(m.decidedAt) < probeEvery && (m.verdict != nil || !m.suspect.Load()) {
		return m.verdict
	}
	err := m.probe(ctx)
	if err != nil {
		m.suspect.Store(true)
		err = errors.Join(ErrUnavailable, err)
	}
	if !errors.Is(ctx.Err(), context.Canceled) { // A caller's leaving says nothing of the store.
		m.verdict, m.decidedAt = err, time.Now()
	}
	return err
}

// probe makes the smallest write, or after a refusal a large one: a full disk may still take an overwrite.
func (m *WriteMonitor) probe(ctx context.Context) error {
	if m.suspect.Swap(false) {
		filler := make([]byte, probeBytes)
		_, _ = rand.Read(filler) // It never fails. Random bytes do not compress.
		if prober, ok := m.Log.(Prober); ok {
			if err := prober.Probe(ctx, filler); err != nil {
				return err
			}
		}
		if err := m.settings.Replace(ctx, probeSetting, filler); err != nil {
			return err
		}
	}
	return m.settings.Replace(ctx, probeSetting, nil)
}
