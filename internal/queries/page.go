package queries

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/projections/live"
)

// pageOf shows one page of entries, which are in id order. The cursor is the last id shown.
func pageOf[V, T any](entries []live.Entry[V], paging api.Paging, show func(id string, value V) (T, error)) (api.Page[T], error) {
	return weighedPageOf(entries, paging, func(V) int { return 0 }, show)
}

// weighedPageOf is pageOf for entries with content. It ends a page early rather than let it grow past the limit of a body.
func weighedPageOf[V, T any](entries []live.Entry[V], paging api.Paging, weigh func(V) int, show func(id string, value V) (T, error)) (api.Page[T], error) {
	size, err := paging.Size()
	if err != nil {
		return api.Page[T]{}, err
	}
	first, found := slices.BinarySearchFunc(entries, paging.Cursor, func(e live.Entry[V], id string) int { return cmp.Compare(e.ID, id) })
	if found {
		first++
	}
	var page api.Page[T]
	bytes := 0
	for i, entry := range entries[first:] {
		if bytes += weigh(entry.Value); i == size || i > 0 && bytes > onceward.MaxBodyBytes {
			page.NextCursor = entries[first+i-1].ID
			break
		}
		item, err := show(entry.ID, entry.Value)
		if err != nil {
			return api.Page[T]{}, err
		}
		page.Items = append(page.Items, item)
	}
	return page, nil
}

// newestFirst is pageOf in falling order of a time. The cursor is a sort key, so it stays good when its entry is gone.
func newestFirst[V, T any](entries []live.Entry[V], paging api.Paging, at func(V) onceward.Instant, show func(id string, value V) (T, error)) (api.Page[T], error) {
	keyed := make([]live.Entry[live.Entry[V]], len(entries))
	for i, entry := range entries {
		keyed[i] = live.Entry[live.Entry[V]]{ID: fmt.Sprintf("%016x%s", math.MaxInt64-int64(at(entry.Value)), entry.ID), Value: entry}
	}
	slices.SortFunc(keyed, func(a, b live.Entry[live.Entry[V]]) int { return cmp.Compare(a.ID, b.ID) })
	return pageOf(keyed, paging, func(_ string, entry live.Entry[V]) (T, error) { return show(entry.ID, entry.Value) })
}
