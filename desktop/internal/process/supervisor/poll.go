//go:build !linux

package supervisor

import "time"

// waitForAll polls, because only Linux announces the end of the last descendant.
func (t *tree) waitForAll() {
	for pause := time.Millisecond; !t.isEmpty(); pause = min(2*pause, clockTick) {
		time.Sleep(pause)
	}
}
