//go:build unix

package desktop

import (
	"time"

	"golang.org/x/sys/unix"
)

// sinceBoot counts sleep, which Go's own monotonic clock does not.
func sinceBoot() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(sleepCountingClock, &now) // every supported kernel has this clock
	return time.Duration(now.Nano())
}
