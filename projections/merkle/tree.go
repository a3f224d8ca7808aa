package merkle

import (
	"context"
	"slices"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections"
)

const (
	readAhead = 64 // tiles
	keptTiles = 8 * readAhead
)

// Tree is the tree as it was when it was opened. Tiles only grow, so it needs no
// transaction to stay so. It is for one goroutine, and quickest from left to right.
type Tree struct {
	// Size is the number of leaves, and End the position of the last one's event.
	Size int64
	End  events.Position

	set   *projections.Set
	tiles *simplelru.LRU[tileID, tile]
	found tile // by Find
}

// Leaf is the hash of the event at Position, and its place in the tree.
type Leaf struct {
	Index    int64
	Position events.Position
	Hash     tlog.Hash
}

// Open returns the tree over every event that has been acknowledged.
func Open(ctx context.Context, set *projections.Set) (*Tree, error) {
	tiles, _ := simplelru.NewLRU[tileID, tile](keptTiles, nil) // it fails only for a size below 1
	t := &Tree{set: set, tiles: tiles}
	return t, set.Read(ctx, Name, func(tx *projections.Tx) error {
		last, err := lastTile(ctx, tx, 0)
		if t.Size = last.number*tileWidth + int64(len(last.hashes)); t.Size > 0 {
			t.End = last.positions[len(last.positions)-1]
			tiles.Add(last.tileID, last)
		}
		return err
	})
}

// Root returns the tree's size and root hash.
func (t *Tree) Root(ctx context.Context) (tlog.Tree, error) {
	root, err := tlog.TreeHash(t.Size, tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, err error) {
		hashes = make([]tlog.Hash, len(indexes))
		for i := 0; i < len(indexes) && err == nil; i++ {
			level, n := tlog.SplitStoredHashIndex(indexes[i])
			hashes[i], err = t.Subtree(ctx, level, n)
		}
		return hashes, err
	}))
	return tlog.Tree{N: t.Size, Hash: root}, err
}

// Subtree returns the hash of the n'th whole subtree of 2^level leaves.
func (t *Tree) Subtree(ctx context.Context, level int, n int64) (tlog.Hash, error) {
	width := int64(1) << (level % tileHeight)
	hashes, _, err := t.stretch(ctx, level/tileHeight, n*width, width)
	if err != nil {
		return tlog.Hash{}, err
	}
	return rootOf(hashes), nil
}

// Leaf returns the leaf at an index below Size.
func (t *Tree) Leaf(ctx context.Context, index int64) (Leaf, error) {
	hashes, in, err := t.stretch(ctx, 0, index, 1)
	if err != nil {
		return Leaf{}, err
	}
	return Leaf{index, in.positions[index%tileWidth], hashes[0]}, nil
}

// Find returns the leaf of the event at a position, if the tree has one.
func (t *Tree) Find(ctx context.Context, position events.Position) (leaf Leaf, found bool, err error) {
	if !t.found.covers(position) {
		if t.found, err = t.tileAt(ctx, position); err != nil {
			return Leaf{}, false, err
		}
	}
	i, found := slices.BinarySearch(t.found.positions, position)
	if !found || position > t.End {
		return Leaf{}, false, nil
	}
	return Leaf{t.found.number*tileWidth + int64(i), position, t.found.hashes[i]}, true, nil
}

func (t tile) covers(position events.Position) bool {
	return len(t.positions) > 0 && t.positions[0] <= position && position <= t.positions[len(t.positions)-1]
}

func (t *Tree) tileAt(ctx context.Context, position events.Position) (tile, error) {
	for _, kept := range t.tiles.Values() {
		if kept.covers(position) {
			return kept, nil
		}
	}
	return t.load(ctx, func(tx *projections.Tx) ([]tile, error) {
		return selectTiles(ctx, tx, "start >= (SELECT max(start) FROM "+tx.Table(tilesTable())+" WHERE start > 0 AND start <= $1) ORDER BY start LIMIT $2", int64(position), readAhead)
	})
}

// stretch returns some hashes of a tier that lie in one tile, and that tile.
func (t *Tree) stretch(ctx context.Context, tier int, from, count int64) (hashes []tlog.Hash, in tile, err error) {
	id, offset := tileID{tier, from / tileWidth}, from%tileWidth
	in, kept := t.tiles.Get(id)
	if !kept {
		in, err = t.load(ctx, func(tx *projections.Tx) ([]tile, error) {
			return selectTiles(ctx, tx, "id >= $1 AND id < $2 ORDER BY id", id.key(), id.key()+readAhead)
		})
	}
	switch {
	case err != nil:
		return nil, in, err
	case in.tileID != id || int64(len(in.hashes)) < offset+count:
		return nil, in, id.damaged()
	default:
		return in.hashes[offset : offset+count], in, nil
	}
}

// load keeps the tiles that query selects, and returns the first.
func (t *Tree) load(ctx context.Context, query func(*projections.Tx) ([]tile, error)) (first tile, err error) {
	err = t.set.Read(ctx, Name, func(tx *projections.Tx) error {
		tiles, err := query(tx)
		for _, first = range slices.Backward(tiles) {
			t.tiles.Add(first.tileID, first)
		}
		return err
	})
	return first, err
}
