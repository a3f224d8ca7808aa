package process

import "golang.org/x/sys/unix"

// countLiving counts the processes of a group that are not zombies.
func countLiving(group int) (living int, err error) {
	const zombie = 5 // SZOMB in sys/proc.h
	members, err := unix.SysctlKinfoProcSlice("kern.proc.pgrp", group)
	for i := range members {
		if members[i].Proc.P_stat != zombie {
			living++
		}
	}
	return living, err
}
