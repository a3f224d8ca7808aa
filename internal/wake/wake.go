// Package wake signals a goroutine without waiting for it.
package wake

// Up signals on c, which has a buffer of one. If a signal is already waiting
// there, that one stands for both.
func Up(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
