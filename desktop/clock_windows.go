package desktop

import (
	"time"

	"golang.org/x/sys/windows"
)

// sinceBoot counts sleep and hibernation.
func sinceBoot() time.Duration { return windows.DurationSinceBoot() }
