package api

import (
	"cmp"

	"github.com/onceward/onceward"
)

// The sizes of a page.
const (
	DefaultPageSize = 100
	MaxPageSize     = 1000
)

// Size returns how many items the page may hold.
func (p Paging) Size() (int, error) {
	if p.Limit < 0 || p.Limit > MaxPageSize {
		return 0, onceward.Refuse(onceward.CodeInvalid, "limit must be 1 to %d", MaxPageSize)
	}
	return cmp.Or(p.Limit, DefaultPageSize), nil
}
