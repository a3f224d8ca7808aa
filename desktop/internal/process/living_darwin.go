package process

import "golang.org/x/sys/unix"

// living returns the group of each process in a session that is not a zombie.
func living(session int) (groups []int, err error) {
	const zombie = 5 // SZOMB in sys/proc.h
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		if all[i].Proc.P_pid == 0 || all[i].Proc.P_stat == zombie {
			continue
		}
		if its, err := unix.Getsid(int(all[i].Proc.P_pid)); err == nil && its == session {
			groups = append(groups, int(all[i].Eproc.Pgid))
		}
	}
	return groups, err
}
