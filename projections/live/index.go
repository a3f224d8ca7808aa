package live

import (
	"maps"
	"slices"
)

// index groups ids by what they belong to, such as their user.
type index map[string]map[string]struct{}

func (x index) add(user, id string) {
	if x[user] == nil {
		x[user] = map[string]struct{}{}
	}
	x[user][id] = struct{}{}
}

func (x index) remove(user, id string) {
	if delete(x[user], id); len(x[user]) == 0 {
		delete(x, user)
	}
}

// Entry is a value of the view with its id.
type Entry[V any] struct {
	ID    string
	Value V
}

// list returns the entries of a table in id order: all of them, or one user's.
func list[V any](v *View, table *map[string]V, byUser *index, user string) []Entry[V] {
	v.mu.RLock()
	defer v.mu.RUnlock()
	ids := maps.Keys(*table)
	if user != "" {
		ids = maps.Keys((*byUser)[user])
	}
	var entries []Entry[V]
	for _, id := range slices.Sorted(ids) {
		entries = append(entries, Entry[V]{id, (*table)[id]})
	}
	return entries
}
