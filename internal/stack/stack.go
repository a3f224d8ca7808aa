// Package stack grows a goroutine's stack ahead of need.
package stack

// Grow makes room for a request's work in one step. Left alone, a new goroutine
// doubles its stack several times, each from deep inside the JSON library,
// where the runtime has dozens of frames to move.
func Grow() { reserve(-1) }

// reserve has a large frame. Given an index below 0, it spends no time on clearing it.
//
//go:noinline
func reserve(index int) byte {
	if index < 0 {
		return 0
	}
	var room [12 << 10]byte
	return room[index]
}
