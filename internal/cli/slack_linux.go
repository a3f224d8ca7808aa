package cli

import (
	"syscall"
	"time"
)

// timerSlack is how late Linux may end a timed sleep of this process. Go's own timers can be twice as late.
const timerSlack = 500 * time.Microsecond

// relaxTimers lets Linux merge the short sleeps of the Go runtime. It otherwise wakes a
// thread every 70 µs while any request runs, which is a tenth of a call's time.
// Child processes would inherit the slack, so only a process that starts none may call it.
func relaxTimers() {
	_, _, _ = syscall.AllThreadsSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, uintptr(timerSlack), 0) // a build with cgo refuses, and is that much slower
}
