package commands

import (
	"cmp"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/projections/live"
)

// The sizes of a page.
const (
	DefaultPageSize = 100
	MaxPageSize     = 1000
)

// PageSize returns how many items paging asks for.
func PageSize(paging api.Paging) (int, error) {
	if paging.Limit < 0 || paging.Limit > MaxPageSize {
		return 0, onceward.Refuse(onceward.CodeInvalid, "limit must be 1 to %d", MaxPageSize)
	}
	return cmp.Or(paging.Limit, DefaultPageSize), nil
}

// pageOf shows one page of entries, which are in id order. The cursor is the last id shown.
func pageOf[V, T any](entries []live.Entry[V], paging api.Paging, show func(id string, value V) (T, error)) (api.Page[T], error) {
	size, err := PageSize(paging)
	if err != nil {
		return api.Page[T]{}, err
	}
	first, found := slices.BinarySearchFunc(entries, paging.Cursor, func(e live.Entry[V], id string) int { return cmp.Compare(e.ID, id) })
	if found {
		first++
	}
	var page api.Page[T]
	if entries = entries[first:]; len(entries) > size {
		entries, page.NextCursor = entries[:size], entries[size-1].ID
	}
	for _, entry := range entries {
		item, err := show(entry.ID, entry.Value)
		if err != nil {
			return api.Page[T]{}, err
		}
		page.Items = append(page.Items, item)
	}
	return page, nil
}
