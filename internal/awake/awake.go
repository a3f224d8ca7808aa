// Package awake keeps the computer from idle sleep. Closing the lid still puts it to sleep.
package awake

import (
	"sync"
	"time"
)

// after spares quick work the cost of asking the system. No computer goes idle that soon.
const after = time.Second

// Keeper holds off idle sleep while any work is going on. The zero value is ready.
type Keeper struct {
	// Failed, if set, is told the first time that the system cannot be asked.
	Failed func(error)

	mu      sync.Mutex
	holders int
	release func()
	failed  bool
}

// Hold keeps the computer awake until done is called, once.
func (k *Keeper) Hold() (done func()) {
	held := make(chan struct{})
	timer := time.AfterFunc(after, func() {
		defer close(held)
		k.add(1)
	})
	return func() {
		if !timer.Stop() {
			<-held
			k.add(-1)
		}
	}
}

func (k *Keeper) add(holders int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch k.holders += holders; {
	case k.holders == 0 && k.release != nil:
		k.release()
		k.release = nil
	case k.holders > 0 && k.release == nil:
		var err error
		if k.release, err = inhibit(); err != nil && !k.failed && k.Failed != nil {
			k.failed = true
			k.Failed(err)
		}
	}
}
