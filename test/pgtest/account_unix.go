//go:build unix

package pgtest

import (
	"os"
	"syscall"
	"testing"
)

// unprivileged chooses the account for programs that refuse to run as root. They
// get a process group of their own, so that Ctrl-C leaves the supervisor to tidy up.
func unprivileged(testing.TB) home {
	h := home{uid: -1, gid: -1, account: &syscall.SysProcAttr{Setpgid: true}}
	if os.Geteuid() == 0 {
		const nobody = 65534
		h.uid, h.gid, h.account.Credential = nobody, nobody, &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return h
}
