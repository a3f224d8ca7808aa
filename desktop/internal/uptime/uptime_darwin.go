package uptime

import "golang.org/x/sys/unix"

// On macOS it is CLOCK_UPTIME_RAW that stands still in sleep.
const sleepCountingClock = unix.CLOCK_MONOTONIC_RAW
