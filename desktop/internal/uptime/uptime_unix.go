//go:build unix

package uptime

import (
	"time"

	"golang.org/x/sys/unix"
)

// Now returns the time since the computer started.
func Now() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(sleepCountingClock, &now) // every supported kernel has this clock
	return time.Duration(now.Nano())
}
