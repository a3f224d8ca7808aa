// Package uptime is a clock that all processes of this computer share, that
// nobody can set, and that counts sleep, which Go's own monotonic clock does not.
package uptime
