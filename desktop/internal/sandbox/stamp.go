package sandbox

import (
	"slices"
	"time"
)

// stamp changes whenever a file does, or the entries of a folder. It holds the time of the
// last change of status, because a command can set the time of modification back.
type stamp struct {
	inode           uint64
	size, changedAt int64
}

func (s stamp) changed() time.Time { return time.Unix(0, s.changedAt) }

// memo keeps what was worked out from files, by a key, until one of them changes.
type memo[T any] map[string]memoized[T]

type memoized[T any] struct {
	stamps []stamp
	value  T
}

func (m memo[T]) get(key string, files []string, compute func() (T, error)) (T, error) {
	stamps := make([]stamp, len(files))
	for i, file := range files {
		stamps[i], _ = stampOf(file)
	}
	if known, ok := m[key]; ok && slices.Equal(known.stamps, stamps) {
		return known.value, nil
	}
	value, err := compute()
	if err == nil {
		m[key] = memoized[T]{stamps, value}
	}
	return value, err
}
