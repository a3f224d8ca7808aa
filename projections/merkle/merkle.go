// Package merkle is the projection that makes the log tamper-evident: an RFC 6962
// tree with a leaf for each stored event, kept in tiles of 256 hashes.
package merkle

import (
	"context"
	"crypto/sha256"
	"encoding/binary"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections"
)

// Name is the projection's name.
const Name = "merkle"

// Projection returns the projection.
func Projection() projections.Projection {
	return projections.Projection{Name: Name, Version: 1, Tables: []projections.Table{tilesTable()}, Apply: apply}
}

// LeafHash returns the hash of a stored event, which covers every field of it.
// Checkpoints that auditors hold depend on it, so it can never change.
func LeafHash(r events.Record) tlog.Hash {
	const leafPrefix, format = 0, 1
	var buffer [512]byte
	leaf := append(append(buffer[:0], leafPrefix, format), r.ID[:]...)
	for _, number := range [...]int64{int64(r.Position), r.Version, int64(r.Schema), int64(r.Time)} {
		leaf = binary.BigEndian.AppendUint64(leaf, uint64(number))
	}
	for _, text := range [...]string{string(r.Stream), r.Type, r.Actor, r.Cause, r.Trace} {
		leaf = append(binary.BigEndian.AppendUint32(leaf, uint32(len(text))), text...)
	}
	return sha256.Sum256(append(leaf, r.JSON...))
}

func apply(ctx context.Context, tx *projections.Tx, batch []events.Event) error {
	hashes, positions := make([]tlog.Hash, len(batch)), make([]events.Position, len(batch))
	for i, e := range batch {
		hashes[i], positions[i] = LeafHash(e.Record), e.Position
	}
	var rows []any
	for tier := 0; len(hashes) > 0; tier++ {
		t, err := lastTile(ctx, tx, tier)
		if err != nil {
			return err
		}
		var roots []tlog.Hash // of the tiles that fill up
		for len(hashes) > 0 {
			if len(t.hashes) == tileWidth {
				t = tile{tileID: tileID{tier, t.number + 1}}
			}
			fit := min(len(hashes), tileWidth-len(t.hashes))
			t.hashes, hashes = append(t.hashes, hashes[:fit]...), hashes[fit:]
			if tier == 0 {
				t.positions, positions = append(t.positions, positions[:fit]...), positions[fit:]
			}
			if rows = append(rows, t.row()...); len(t.hashes) == tileWidth {
				roots = append(roots, rootOf(t.hashes))
			}
		}
		hashes = roots
	}
	return tx.Put(ctx, tilesTable(), rows)
}

// rootOf returns the root over a power of two of hashes.
func rootOf(hashes []tlog.Hash) tlog.Hash {
	if len(hashes) == 1 {
		return hashes[0]
	}
	half := len(hashes) / 2
	return tlog.NodeHash(rootOf(hashes[:half]), rootOf(hashes[half:]))
}
