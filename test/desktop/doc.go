// Package desktop tests the standard desktop as a real process, against a real
// server, counting the real effects of its commands.
package desktop
