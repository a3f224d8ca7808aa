package e2e

import "syscall"

// dieWithTest covers a test binary that is killed or times out, and so runs no cleanup.
func dieWithTest(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
