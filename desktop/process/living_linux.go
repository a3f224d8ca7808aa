package process

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

// countLiving counts the processes of a group that are not zombies.
func countLiving(group int) (living int, err error) {
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if its, err := syscall.Getpgid(pid); err != nil || its != group {
			continue
		}
		// The state follows the program's name, which may itself hold a bracket.
		stat, err := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if err == nil && !bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z")) {
			living++
		}
	}
	return living, err
}
