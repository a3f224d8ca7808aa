package queries

import (
	"cmp"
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
