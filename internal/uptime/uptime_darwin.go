package uptime

import "golang.org/x/sys/unix"

// On macOS it is CLOCK_UPTIME_RAW that stands still in sleep.
const sleepCountingClock = unix.CLOCK_MONOTONIC_RAW

// BootID names this start of this machine, or is empty if that is not known.
func BootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}
