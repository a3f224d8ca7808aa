package uptime

import (
	"time"

	"golang.org/x/sys/windows"
)

// SinceBoot returns the time since the machine started.
func SinceBoot() time.Duration { return windows.DurationSinceBoot() }

// BootID is empty, because Windows documents no name for a start of the machine.
func BootID() string { return "" }
