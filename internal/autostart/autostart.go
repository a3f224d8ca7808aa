// Package autostart has the system run the desktop whenever the user logs in: as a systemd
// user unit, a launchd agent, or an entry of the user's Run key. None needs an administrator.
package autostart

const name = "onceward-desktop"

// Program is what to run.
type Program struct {
	// Path is absolute.
	Path string
	Args []string
	// LogDir is where its output goes, on a system that keeps no log of its own.
	LogDir string
}
