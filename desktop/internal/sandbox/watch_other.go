//go:build !linux

package sandbox

// watcher cannot watch on this system, so every scan compares the stamps of all folders.
type watcher struct{}

func (watcher) mayHaveChanged() bool { return true }
func (watcher) watch(string)         {}
func (watcher) close()               {}

// boundSockets returns none: Seatbelt refuses every connection, whatever its path.
func boundSockets() []string { return nil }
