package merkle

import (
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections"
)

const (
	tileHeight = 8
	tileWidth  = 1 << tileHeight
	tierShift  = 48
)

// tileID names a tile. Tier 0 holds the leaves, and each tier above it the roots of the full tiles below.
type tileID struct {
	tier   int
	number int64
}

func (id tileID) key() int64 { return int64(id.tier)<<tierShift | id.number }

type tile struct {
	tileID
	hashes []tlog.Hash
	// positions are those of the leaves' events. Only tier 0 has them.
	positions []events.Position
}

// start is the first position of a tile of leaves, and below zero for any other.
func tilesTable() projections.Table {
	columns := append(projections.Integers("id", "start"),
		projections.Column{Name: "hashes", Type: projections.Bytes}, projections.Column{Name: "gaps", Type: projections.Bytes})
	return projections.Table{Name: "tiles", Columns: columns, Unique: "start"}
}

func (t tile) row() []any {
	start, hashes, gaps := -t.key(), make([]byte, 0, len(t.hashes)*tlog.HashSize), []byte{}
	for _, hash := range t.hashes {
		hashes = append(hashes, hash[:]...)
	}
	if t.tier == 0 {
		start = int64(t.positions[0])
	}
	for i := 1; i < len(t.positions); i++ {
		gaps = binary.AppendUvarint(gaps, uint64(t.positions[i]-t.positions[i-1]))
	}
	return []any{t.key(), start, hashes, gaps}
}

func selectTiles(ctx context.Context, tx *projections.Tx, where string, args ...any) (tiles []tile, err error) {
	err = tx.Each(ctx, "SELECT * FROM "+tx.Table(tilesTable())+" WHERE "+where, args, func(rows *sql.Rows) error {
		var key int64
		var position events.Position
		var hashes, gaps []byte
		if err := rows.Scan(&key, &position, &hashes, &gaps); err != nil {
			return err
		}
		t := tile{tileID: tileID{int(key >> tierShift), key & (1<<tierShift - 1)}}
		if len(hashes) == 0 || len(hashes)%tlog.HashSize != 0 {
			return t.damaged()
		}
		for hash := range slices.Chunk(hashes, tlog.HashSize) {
			if t.hashes = append(t.hashes, tlog.Hash(hash)); t.tier == 0 {
				t.positions = append(t.positions, position)
				gap, size := binary.Uvarint(gaps)
				position, gaps = position+events.Position(gap), gaps[max(0, size):]
			}
		}
		tiles = append(tiles, t)
		return nil
	})
	return tiles, err
}

// lastTile returns the last tile of a tier, which is empty if the tier is.
func lastTile(ctx context.Context, tx *projections.Tx, tier int) (tile, error) {
	first := tileID{tier: tier}
	tiles, err := selectTiles(ctx, tx, "id >= $1 AND id < $2 ORDER BY id DESC LIMIT 1", first.key(), tileID{tier: tier + 1}.key())
	if len(tiles) == 0 {
		return tile{tileID: first}, err
	}
	return tiles[0], err
}

func (id tileID) damaged() error {
	return fmt.Errorf("tile %d/%d of the Merkle tree is missing or damaged; run `onceward projections check`", id.tier, id.number)
}
