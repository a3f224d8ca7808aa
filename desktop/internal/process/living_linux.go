package process

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// living returns the group of each process in a session that is not a zombie.
func living(session int) (groups []int, err error) {
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if its, err := unix.Getsid(pid); err != nil || its != session {
			continue
		}
		// The state follows the program's name, which may itself hold a bracket.
		stat, err := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if err != nil || bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z")) {
			continue
		}
		if group, err := unix.Getpgid(pid); err == nil {
			groups = append(groups, group)
		}
	}
	return groups, err
}
