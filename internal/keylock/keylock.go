// Package keylock is a read-write lock for each of any number of keys.
package keylock

import (
	"context"
	"math"
	"sync"

	"golang.org/x/sync/semaphore"
)

const exclusive = math.MaxInt32

// Locks serves those who wait for a key in order of arrival. The zero value is ready.
type Locks[K comparable] struct {
	mu    sync.Mutex
	inUse map[K]*lock
}

type lock struct {
	*semaphore.Weighted
	users int
}

// Lock returns once the caller has the key, alone or shared with others who share it, unless ctx ends first.
func (l *Locks[K]) Lock(ctx context.Context, key K, shared bool) (unlock func(), err error) {
	weight := int64(exclusive)
	if shared {
		weight = 1
	}
	held := l.count(key, 1)
	if err := held.Acquire(ctx, weight); err != nil {
		l.count(key, -1)
		return nil, err
	}
	return func() {
		held.Release(weight)
		l.count(key, -1)
	}, nil
}

func (l *Locks[K]) count(key K, more int) *lock {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.inUse == nil {
		l.inUse = map[K]*lock{}
	}
	held := l.inUse[key]
	if held == nil {
		held = &lock{Weighted: semaphore.NewWeighted(exclusive)}
		l.inUse[key] = held
	}
	if held.users += more; held.users == 0 {
		delete(l.inUse, key)
	}
	return held
}
