package uptime

import "golang.org/x/sys/unix"

const sleepCountingClock = unix.CLOCK_BOOTTIME
