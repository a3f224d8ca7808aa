package cli

import "runtime"

// ballastBytes is never written, so it takes no real memory itself.
const ballastBytes = 48 << 20

// collectLessOften makes the heap look larger until the returned function is
// called. A server keeps little and allocates fast, so without this it would
// collect dozens of times a second; a higher GOGC would cost a large heap too much.
func collectLessOften() (restore func()) {
	ballast := make([]byte, ballastBytes)
	return func() { runtime.KeepAlive(ballast) }
}
