// Package uptime reads the machine's clock that nobody can set. Unlike Go's monotonic
// clock it counts sleep, and every process on the machine sees the same one.
package uptime
