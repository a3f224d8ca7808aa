package desktop

import "golang.org/x/sys/unix"

const sleepCountingClock = unix.CLOCK_BOOTTIME
