//go:build darwin || linux

package sandbox

import (
	"fmt"
	"strconv"
	"strings"
)

// seatbeltBase denies all, the network included, but what any process needs in order to start.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.proc"))
(allow ipc-posix-sem pseudo-tty)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read-metadata)
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx") (subpath "/dev/fd"))
`

// seatbeltProfile returns the profile that holds a command to v, and its parameters as NAME=VALUE.
// Paths go in parameters, so that no name of a file can be read as a rule. Of two rules, the later counts.
func seatbeltProfile(v view) (profile string, parameters []string) {
	var text strings.Builder
	text.WriteString(seatbeltBase)
	rule := func(rule, filter, path string) {
		name := "P" + strconv.Itoa(len(parameters))
		parameters = append(parameters, name+"="+path)
		fmt.Fprintf(&text, "(%s (%s (param %q)))\n", rule, filter, name)
	}
	const read, write = "file-read* file-map-executable", "file-write* file-link"
	open := func(m mount) {
		switch m.access {
		case empty:
			rule("deny file-read-data "+write, "subpath", m.path)
		case readable:
			rule("allow file-read-data "+read, "subpath", m.path)
			rule("deny "+write, "subpath", m.path)
		case writable:
			rule("allow file-read-data "+read+" "+write, "subpath", m.path)
			rule("deny file-write-unlink", "literal", m.path)
		}
	}
	for _, m := range v.mounts {
		open(m)
	}
	for _, g := range v.guards {
		if rule("deny "+write, "subpath", g.path); g.Hidden {
			rule("deny file-read-data "+read, "subpath", g.path)
			for _, m := range v.mounts {
				if within(g.path, m.path) { // the private folders lie in the hidden state folder
					open(m)
				}
			}
		}
	}
	for _, folder := range v.pinned() {
		rule("deny file-write-unlink", "literal", folder)
	}
	return text.String(), parameters
}
