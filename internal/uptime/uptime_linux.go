package uptime

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const sleepCountingClock = unix.CLOCK_BOOTTIME

// BootID names this start of this machine, or is empty if that is not known.
func BootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
}
